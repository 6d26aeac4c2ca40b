import type { Detector, ScanContext } from '../../../src/hooks/hook.js';

/** In a text that must be found, « and » enclose each value. */
export interface Examples {
  found: string[];
  ignored: string[];
}

export const CONTENT: ScanContext = { precise: false };
export const RESIDUE: ScanContext = { precise: true };

export function unmarked(example: string): string {
  return example.replace(/[«»]/g, '');
}

/** The text with each match replaced. */
export function rewritten(
  detector: Detector,
  text: string,
  replace: (value: string, rule: string) => string,
  context = CONTENT,
): string {
  let result = '';
  let copied = 0;
  for (const { rule, start, end } of detector.scan(text, context)) {
    result += text.slice(copied, start) + replace(text.slice(start, end), rule);
    copied = end;
  }
  return result + text.slice(copied);
}

/** Scans an example without its marks, and marks what was found. */
export function marked(detector: Detector, example: string, context = CONTENT): string {
  return rewritten(detector, unmarked(example), (value) => `«${value}»`, context);
}

/**
 * Feeds a text in pieces as a response stream does, scanning only what is held and 256 characters
 * before it, and marks what was found in the released text.
 */
export function streamed(detector: Detector, text: string, pieceLength = 1): string {
  let result = '';
  let released = 0;
  for (let arrived = pieceLength; released < text.length; arrived += pieceLength) {
    const base = Math.max(0, released - 256);
    const window = text.slice(base, arrived);
    const upTo = base + (arrived > text.length ? window.length : detector.undecided(window));
    for (const { start, end } of detector.scan(window, CONTENT)) {
      if (base + start < released || base + start >= upTo) continue;
      result += `${text.slice(released, base + start)}«${window.slice(start, end)}»`;
      released = base + end;
    }
    result += text.slice(released, upTo);
    released = Math.max(released, upTo);
  }
  return result;
}
