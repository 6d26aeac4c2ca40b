import { DEFAULT_PII_ENTITIES, PII_ENTITIES, piiDetector } from '../../src/hooks/pii.js';
import type { CorpusFile } from './corpus.js';
import { CONTENT, DEFAULTS, megabytes, rounded } from './measure.js';

/** Nothing in the corpus is labelled, so every finding counts, the authors' real addresses too. */
export function printFalseAlarms(corpus: CorpusFile[]): void {
  const findings = corpus.flatMap(({ path, kind, text }) =>
    DEFAULTS.flatMap((detector) => detector.scan(text, CONTENT)).map(({ rule }) => ({
      path,
      kind,
      rule,
    })),
  );
  const row = (kind?: string) => {
    const size = megabytes(
      corpus.filter((file) => !kind || file.kind === kind).map(({ text }) => text),
    );
    const found = findings.filter((finding) => !kind || finding.kind === kind);
    const others = found.filter(({ rule }) => rule !== 'email');
    return {
      MB: rounded(size, 1),
      findings: found.length,
      'per MB': rounded(found.length / size, 2),
      'per MB without emails': rounded(others.length / size, 2),
    };
  };
  const kinds = [...new Set(corpus.map(({ kind }) => kind))].sort();
  console.log(
    '\nFalse alarms of the default rules in node_modules and logs, counting every finding as one',
  );
  console.table({ ...Object.fromEntries(kinds.map((kind) => [kind, row(kind)])), all: row() });

  const counts = new Map<string, number>();
  for (const { rule } of findings) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  console.log([...counts].map(([rule, count]) => `${rule} ${count}`).join(', '));

  const inPhoneLibrary = findings.filter(
    ({ path, rule }) => rule === 'phone' && path.includes('libphonenumber'),
  );
  console.log(`${inPhoneLibrary.length} of the phone numbers are in the phone library itself`);

  const sample = corpus
    .filter(({ kind }, index) => kind !== 'logs' && index % 5 === 0)
    .map(({ text }) => text);
  console.log(`\nFindings per MB of the other entities, in ${rounded(megabytes(sample), 0)} MB`);
  for (const entity of PII_ENTITIES.filter((name) => !DEFAULT_PII_ENTITIES.includes(name))) {
    const detector = piiDetector([entity]);
    const count = sample.reduce((sum, text) => sum + detector.scan(text, CONTENT).length, 0);
    console.log(`${entity} ${rounded(count / megabytes(sample), 2)}`);
  }
}
