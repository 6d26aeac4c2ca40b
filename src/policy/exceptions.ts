import { RE2JS } from 're2js';
import { z } from 'zod';
import { blaming } from './document.js';
import type { Candidate } from './policy.js';
import { name, pattern, readAs } from './values.js';

const DAY_MS = 86_400_000;
const day = z.iso.date();
const moment = z.iso.datetime({ offset: true });

/** The first moment at which the exception no longer holds. A day counts whole, in UTC. */
const expiry = readAs((text) => {
  if (text.toLowerCase() === 'never') return Infinity;
  if (day.safeParse(text).success) return Date.parse(text) + DAY_MS;
  if (moment.safeParse(text).success) return Date.parse(text);
  throw new Error(
    'expected a day such as 2030-03-31, a time such as 2030-03-31T17:00:00Z, or never',
  );
});

export const exceptionSchema = z
  .strictObject({
    value: name.optional().describe('The whole value, in any letter case.'),
    pattern: pattern.optional().describe('An RE2 pattern that matches the whole value.'),
    fingerprint: name.optional().describe("A finding's fingerprint, from an audit event."),
    hooks: z.array(name).min(1).optional().describe('Only for the findings of these hooks.'),
    rules: z.array(name).min(1).optional().describe('Only for the findings of these rules.'),
    reason: name,
    expires: expiry.describe('The last day (UTC), an ISO 8601 time with its zone, or never.'),
  })
  .refine(
    ({ value, pattern, fingerprint }) => [value, pattern, fingerprint].filter(Boolean).length === 1,
    'give exactly one of value, pattern and fingerprint',
  );

type Exception = z.output<typeof exceptionSchema>;

function among(names: readonly string[] | undefined, given: string): boolean {
  return names?.some((name) => name.toLowerCase() === given.toLowerCase()) ?? true;
}

export function compileExceptions(
  exceptions: readonly Exception[],
): (candidate: Candidate) => boolean {
  if (exceptions.length === 0) return () => false;
  const byValue = new Map<string, Exception[]>();
  const byFingerprint = new Map<string, Exception[]>();
  const byPattern: [RE2JS, Exception][] = [];
  const file = (map: Map<string, Exception[]>, key: string, exception: Exception): void => {
    map.set(key, [...(map.get(key) ?? []), exception]);
  };
  for (const [index, exception] of exceptions.entries()) {
    const { value, pattern, fingerprint } = exception;
    if (value) file(byValue, value.toLowerCase(), exception);
    if (fingerprint) file(byFingerprint, fingerprint, exception);
    if (pattern) {
      const compiled = blaming(['exceptions', index, 'pattern'], () => RE2JS.compile(pattern));
      byPattern.push([compiled, exception]);
    }
  }

  return ({ hook, rule, value, fingerprint }) => {
    const holds = (exception: Exception): boolean =>
      Date.now() < exception.expires &&
      among(exception.hooks, hook) &&
      among(exception.rules, rule);
    return (
      (byValue.get(value.toLowerCase()) ?? []).some(holds) ||
      (byFingerprint.get(fingerprint) ?? []).some(holds) ||
      byPattern.some(([compiled, exception]) => holds(exception) && compiled.matches(value))
    );
  };
}
