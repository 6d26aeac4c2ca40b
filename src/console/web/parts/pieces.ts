import { findTokens } from '../../../vault/token.js';

export interface Mark {
  start: number;
  end: number;
  kind: 'mask' | 'token' | 'value';
}

export interface Piece {
  text: string;
  kind?: Mark['kind'];
}

const MASK = String.raw`\[REDACTED(?:_[\p{L}\p{N}_]{1,100})?\]`;

const literal = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** Where a text holds our masks, our tokens, or a hook's own replacement. */
export function marksIn(text: string, replacements: readonly string[]): Mark[] {
  const masks = new RegExp([MASK, ...replacements.map(literal)].join('|'), 'gu');
  return [
    ...Array.from(text.matchAll(masks), ({ index, 0: mask }): Mark => {
      return { start: index, end: index + mask.length, kind: 'mask' };
    }),
    ...findTokens(text).map(({ start, end }): Mark => ({ start, end, kind: 'token' })),
  ];
}

/** Cuts a text at its marks. Marks may overlap, and the pieces always add up to the text. */
export function piecesOf(text: string, marks: readonly Mark[]): Piece[] {
  const pieces: Piece[] = [];
  let at = 0;
  for (const { start, end, kind } of marks.toSorted((a, b) => a.start - b.start)) {
    if (end <= at) continue;
    pieces.push(
      { text: text.slice(at, start) },
      { text: text.slice(Math.max(at, start), end), kind },
    );
    at = end;
  }
  return [...pieces, { text: text.slice(at) }].filter((piece) => piece.text !== '');
}
