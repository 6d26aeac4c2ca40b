import { folding } from './fold.js';
import type { Detector } from './hook.js';
import { merged } from './matches.js';

const PATTERNS: Record<string, RegExp> = {
  email: /\b[\w.+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}\b/gi,
  phone: /\+\d(?:[ -]?\d){7,14}\b|\b\d{3}-\d{3}-\d{4}\b/g,
  credit_card: /\b[3-6]\d{3}(?:[ -]?\d{4}){3}\b/g,
  iban: /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b/g,
  us_ssn: /\b\d{3}-\d\d-\d{4}\b/g,
  ip_address: /\b(?!127\.|0\.)(?:\d{1,3}\.){3}\d{1,3}\b/g,
};

export const PII_ENTITIES: readonly string[] = Object.keys(PATTERNS);
export const DEFAULT_PII_ENTITIES: readonly string[] = PII_ENTITIES.slice(0, -1);

export function piiDetector(entities: readonly string[]): Detector {
  const rules = entities.map((rule) => {
    const pattern = PATTERNS[rule];
    if (!pattern) throw new Error(`unknown entity "${rule}"`);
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
    undecided: (text) => Math.max(0, text.length - 64),
  });
}
