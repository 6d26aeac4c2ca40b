const CHUNK = 1 << 14;
/** Below this length, copying a text out costs more than reading it in place. */
const SHORT = 48;
const MASK = 0x7fff;
const bytes = Buffer.alloc(CHUNK);

interface Trigger<Target> {
  literal: string;
  target: Target;
}

/** A hash of the last three characters: each shift pushes a third of the oldest one's bits out. */
function roll(hash: number, code: number): number {
  return ((hash << 5) ^ code) & MASK;
}

/** Finds hundreds of literals in one pass, at the cost of one table lookup a character. */
export class TriggerTable<Target> {
  private readonly slots = new Uint16Array(MASK + 1);
  private readonly buckets: Trigger<Target>[][] = [[]];

  add(literal: string, target: Target): void {
    const hash = Buffer.from(literal.slice(0, 3), 'latin1').reduce(roll, 0);
    this.slots[hash] ||= this.buckets.push([]) - 1;
    this.buckets[this.slots[hash]]?.push({ literal, target });
  }

  /** Calls `visit` for each place where a literal starts, from left to right. */
  search(text: string, visit: (target: Target, at: number) => void): void {
    const { slots } = this;
    let hash = 0;
    for (let base = 0; base < text.length; base += CHUNK) {
      const length = load(text, base);
      for (let index = 0; index < length; index++) {
        hash = roll(hash, bytes[index] ?? 0);
        if (slots[hash] !== 0) this.compare(hash, text, base + index - 2, visit);
      }
    }
  }

  private compare(
    hash: number,
    text: string,
    at: number,
    visit: (target: Target, at: number) => void,
  ): void {
    for (const { literal, target } of this.buckets[this.slots[hash] ?? 0] ?? []) {
      if (at >= 0 && text.startsWith(literal, at)) visit(target, at);
    }
  }
}

/** Copies the low byte of each character. What that confuses, the comparison tells apart. */
function load(text: string, base: number): number {
  if (text.length >= SHORT) return bytes.write(text.slice(base, base + CHUNK), 'latin1');
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return text.length;
}
