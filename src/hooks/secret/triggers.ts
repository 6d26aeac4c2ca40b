const CHUNK = 1 << 14;
/** Below this length, copying a text out costs more than reading it in place. */
const SHORT = 40;
/** The letters from the most to the least frequent. Any other character is rarer. */
const BY_FREQUENCY = ' etrnaoisclpdumfhgbyvwkxjqz';

const bytes = Buffer.alloc(CHUNK + 8);
const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
const hits = new Uint16Array(CHUNK);

interface Trigger<Target> {
  literal: string;
  /** The low byte of its first character. */
  first: number;
  /** Where the three characters stand by which the literal is found. */
  offset: number;
  target: Target;
}

/** Hashes the three low bytes: the factor's last byte is zero, which shifts the fourth out. */
function slotOf(word: number): number {
  return Math.imul(word, 0x85ebcb00) >>> 16;
}

/** Copies the low byte of each character. What that confuses, the comparison tells apart. */
function load(text: string, base: number): number {
  if (text.length >= SHORT) return bytes.write(text.slice(base, base + CHUNK + 2), 'latin1');
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return text.length;
}

/** The hot loop: notes the places whose slot is marked, testing four of them at a time. */
function sift(marks: Uint16Array, length: number): number {
  let count = 0;
  for (let index = 0; index < length; index += 4) {
    const low = view.getInt32(index, true);
    const high = view.getInt32(index + 2, true);
    const first = marks[slotOf(low)] ?? 0;
    const second = marks[slotOf(low >> 8)] ?? 0;
    const third = marks[slotOf(high)] ?? 0;
    const fourth = marks[slotOf(high >> 8)] ?? 0;
    if ((first | second | third | fourth) === 0) continue;
    if (first) hits[count++] = index;
    if (second) hits[count++] = index + 1;
    if (third) hits[count++] = index + 2;
    if (fourth) hits[count++] = index + 3;
  }
  return count;
}

function rarestOffset(literal: string): number {
  const ranks = Array.from(literal, (char) => (BY_FREQUENCY.indexOf(char.toLowerCase()) + 32) % 32);
  const sums = ranks.slice(2).map((rank, at) => rank + (ranks[at] ?? 0) + (ranks[at + 1] ?? 0));
  return sums.indexOf(Math.max(...sums));
}

/** Finds hundreds of literals in one pass, at the cost of one table lookup a character. */
export class TriggerTable<Target> {
  private readonly marks = new Uint16Array(1 << 16);
  /** A slot's mark is its place in this list. */
  private readonly buckets: Trigger<Target>[][] = [[]];

  add(literal: string, target: Target): void {
    const offset = rarestOffset(literal);
    const slot = slotOf(Buffer.from(literal, 'latin1').readUIntLE(offset, 3));
    const mark = (this.marks[slot] ||= this.buckets.push([]) - 1);
    this.buckets[mark]?.push({ literal, first: literal.charCodeAt(0) & 0xff, offset, target });
  }

  /** Calls `visit`, which must start no other search, for each place where a literal starts. */
  search(text: string, visit: (target: Target, at: number) => void): void {
    for (let base = 0; base < text.length; base += CHUNK) {
      const count = sift(this.marks, load(text, base) - 2);
      for (let hit = 0; hit < count; hit++) {
        const index = hits[hit] ?? 0;
        const mark = this.marks[slotOf(view.getInt32(index, true))] ?? 0;
        for (const { literal, first, offset, target } of this.buckets[mark] ?? []) {
          const at = base + index - offset;
          // The copy is quicker to read than the text, and settles most cases.
          if (index >= offset && bytes[index - offset] !== first) continue;
          if (at >= 0 && text.startsWith(literal, at)) visit(target, at);
        }
      }
    }
  }
}
