import { EDGE, SKIPPED, WORD, type Reader } from './symbols.js';

const BITS = 21;

function mix(hash: number, symbol: number): number {
  return Math.imul(hash ^ symbol, 0x9e3779b1);
}

/**
 * One bit for each word that opens a term. Nearly every word of a text is passed over by it, so a
 * long list does not cost a walk through a large automaton, which would miss the processor's cache.
 */
export class FirstWords {
  private readonly bits = new Uint8Array(1 << (BITS - 3));

  constructor(
    spellings: readonly string[],
    private readonly reader: Reader,
  ) {
    for (const spelling of spellings) {
      if (spelling.charCodeAt(0) !== EDGE) continue;
      let hash = 0;
      for (let at = 1; spelling.charCodeAt(at) !== EDGE; at++)
        hash = mix(hash, spelling.charCodeAt(at));
      const bit = hash >>> (32 - BITS);
      this.bits[bit >> 3] = (this.bits[bit >> 3] ?? 0) | (1 << (bit & 7));
    }
  }

  /** The end of the word at `start` if it is complete and opens no term; else `start`. */
  skip(text: string, start: number): number {
    let hash = 0;
    for (let at = start; at < text.length; at++) {
      const reading = this.reader.read(text.charCodeAt(at));
      if (reading & WORD) hash = mix(hash, reading & 0xffff);
      else if (!(reading & SKIPPED)) return this.has(hash >>> (32 - BITS)) ? start : at;
    }
    return start;
  }

  private has(bit: number): boolean {
    return ((this.bits[bit >> 3] ?? 0) & (1 << (bit & 7))) !== 0;
  }
}
