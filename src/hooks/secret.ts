import { folding } from './fold.js';
import type { Detector } from './hook.js';
import { merged } from './matches.js';

const PATTERNS: Record<string, RegExp> = {
  aws_access_key: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  github_token: /\bgh[pousr]_[A-Za-z0-9]{36,255}/g,
  anthropic_key: /\bsk-ant-[\w-]{32,255}/g,
  openai_key: /\bsk-proj-[\w-]{32,255}/g,
};

export const SECRET_RULES: readonly string[] = Object.keys(PATTERNS);

export function secretDetector(names: readonly string[] = SECRET_RULES): Detector {
  const rules = names.map((rule) => {
    const pattern = PATTERNS[rule];
    if (!pattern) throw new Error(`unknown secret rule "${rule}"`);
    return { rule, pattern };
  });
  return folding({
    scan: (text) =>
      merged(
        rules.flatMap(({ rule, pattern }) =>
          [...text.matchAll(pattern)].map((m) => ({
            rule,
            start: m.index,
            end: m.index + m[0].length,
          })),
        ),
      ),
    undecided: (text) => Math.max(0, text.length - 256),
  });
}
