export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
const SPACE = 0x20;

/** How far past an escaped quote a loop looks on: in JSON inside a string, they stand close together. */
const NEARBY = 48;

/**
 * A long string is decoded in pieces of about this size. One character outside ASCII makes the engine
 * several times slower, and then does so for its own piece alone.
 */
const PIECE = 8 * 1024;

/** The first quote from `from` on that is not escaped, or -1. `from` is not in the middle of an escape. */
export function closingQuote(source: Buffer, from: number): number {
  for (let at = from, quote; (quote = source.indexOf(QUOTE, at)) >= 0;) {
    // Backslashes pair up from the first of their row.
    const floor = at;
    for (at = quote; at > floor && source[at - 1] === BACKSLASH;) at--;
    for (let stop = quote + 1; at < stop && at < source.length; at++) {
      if (source[at] === QUOTE) return at;
      if (source[at] === BACKSLASH && source[++at] === QUOTE) stop = at + NEARBY;
    }
  }
  return -1;
}

export interface DecodedString {
  text: string;
  /** Whether it was written with an escape. */
  escaped: boolean;
}

/** The string between the quotes at `start - 1` and `end`, or undefined if it is not valid. */
export function decodeString(
  source: Buffer,
  start: number,
  end: number,
): DecodedString | undefined {
  let text = '';
  let written = 0;
  for (let from = start, to; from < end; from = to) {
    to = pieceEnd(source, from, end);
    const whole = from === start && to === end;
    const quoted = whole
      ? source.toString('utf8', start - 1, end + 1)
      : `"${source.toString('utf8', from, to)}"`;
    written += quoted.length - 2;
    try {
      text += JSON.parse(quoted) as string;
    } catch {
      return undefined;
    }
  }
  return { text, escaped: text.length < written };
}

/** A space is in no escape and in no longer character, so a piece may end before one. */
function pieceEnd(source: Buffer, from: number, end: number): number {
  if (end - from < 2 * PIECE) return end;
  const space = source.subarray(from + PIECE, end).indexOf(SPACE);
  return space < 0 ? end : from + PIECE + space;
}
