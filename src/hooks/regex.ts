import { RE2JS } from 're2js';
import type { Detector, Match } from './hook.js';
import { beforeMatch, merged, outsideMasks } from './matches.js';

export interface RegexOptions {
  rule: string;
  patterns: readonly string[];
  ignoreCase?: boolean;
}

export function regexDetector({ rule, patterns, ignoreCase = false }: RegexOptions): Detector {
  const compiled = patterns.map((source) => {
    const pattern = RE2JS.compile(source, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    if (pattern.matches('')) throw new Error(`the pattern ${source} matches the empty string`);
    return pattern;
  });
  function scan(text: string): Match[] {
    const matches: Match[] = [];
    for (const pattern of compiled) {
      const matcher = pattern.matcher(text);
      while (matcher.find()) matches.push({ rule, start: matcher.start(), end: matcher.end() });
    }
    return outsideMasks(text, merged(matches));
  }
  return { scan, undecided: (text) => beforeMatch(scan(text), Math.max(0, text.length - 256)) };
}
