import { plainForm } from '../fold.js';

/** Stands between a word and what is not one. A term that holds its edges matches whole words. */
export const EDGE = 0xffff;
export const SPACE = 0x20;

/** A reading is a symbol in its low 16 bits, and these flags. */
export const WORD = 1 << 16;
export const SKIPPED = 1 << 17;
const KNOWN = 1 << 18;

const LETTER = /[\p{L}\p{N}\p{M}]/u;
/** These scripts put no space after a word, so a term may start or end anywhere in them. */
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const ACCENT = /[\u0300-\u036f]/;

function symbolOf(char: string, caseSensitive: boolean): number {
  if (/[\s\uffff]/.test(char)) return SPACE;
  if (/[‘’ʼ]/.test(char)) return "'".charCodeAt(0);
  if (caseSensitive) return char.charCodeAt(0);
  // Going through the capital joins letters that have two small forms, such as σ and ς.
  const capital = char.toUpperCase();
  return (capital.length === 1 ? capital : char).toLowerCase().charCodeAt(0);
}

/** Returns the function that says how a code unit reads, in terms and in texts alike. */
export function reader(wholeWords: boolean, caseSensitive: boolean): (code: number) => number {
  const readings = new Int32Array(0x10000);
  function learn(code: number): number {
    const char = plainForm(String.fromCharCode(code));
    const word = ACCENT.test(char) || (LETTER.test(char) && !UNSPACED.test(char));
    const flags = KNOWN | (wholeWords && word ? WORD : 0);
    return (readings[code] = char === '' ? SKIPPED : flags | symbolOf(char, caseSensitive));
  }
  return (code) => (readings[code] ?? 0) || learn(code);
}

/** The symbols of a term, one code unit each. */
export function spell(term: string, read: (code: number) => number): string {
  const symbols: number[] = [];
  let inWord = 0;
  for (let index = 0; index < term.length; index++) {
    const reading = read(term.charCodeAt(index));
    const symbol = reading & 0xffff;
    if (reading & SKIPPED || (symbol === SPACE && symbols.at(-1) === SPACE)) continue;
    if ((reading & WORD) !== inWord) symbols.push(EDGE);
    inWord = reading & WORD;
    symbols.push(symbol);
  }
  if (inWord) symbols.push(EDGE);
  return String.fromCharCode(...symbols).trim();
}
