/** The most cells of the table that gives the states nearest the root their moves in one step. */
const TABLE_CELLS = 1 << 20;

/**
 * An Aho-Corasick automaton in typed arrays. States are numbered level by level from the root, 0,
 * so the children of a state lie side by side, in the order of their symbols.
 */
export class Automaton {
  /** How many symbols lead to each state. */
  readonly depth: Uint16Array;
  /** The length of the longest word that ends at each state, or 0. */
  readonly found: Uint16Array;
  /** The column of each symbol; 0 for those that no word has. */
  private readonly columns = new Uint16Array(0x10000);
  private readonly width: number;
  private readonly label: Uint16Array;
  private readonly firstChild: Int32Array;
  private readonly fallback: Int32Array;
  private readonly table: Int32Array;
  private tabled = 0;

  constructor(unsorted: Iterable<string>) {
    const words = [...new Set(unsorted)].sort();
    let states = 1;
    let width = 1;
    words.forEach((word, index) => {
      const shared = sharedLength(word, words[index - 1] ?? '');
      states += word.length - shared;
      for (let at = shared; at < word.length; at++) this.columns[word.charCodeAt(at)] ||= width++;
    });
    this.width = width;
    this.depth = new Uint16Array(states);
    this.found = new Uint16Array(states);
    this.label = new Uint16Array(states);
    this.firstChild = new Int32Array(states + 1);
    this.fallback = new Int32Array(states);
    this.table = new Int32Array(Math.min(states, Math.floor(TABLE_CELLS / width)) * width);
    this.grow(words, states);
  }

  next(from: number, symbol: number): number {
    let state = from;
    while (state >= this.tabled) {
      const child = this.child(state, symbol);
      if (child !== 0) return child;
      state = this.fallback[state] ?? 0;
    }
    return this.table[state * this.width + (this.columns[symbol] ?? 0)] ?? 0;
  }

  private child(state: number, symbol: number): number {
    let low = this.firstChild[state] ?? 0;
    let high = this.firstChild[state + 1] ?? 0;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const label = this.label[middle] ?? 0;
      if (label === symbol) return middle;
      if (label < symbol) low = middle + 1;
      else high = middle;
    }
    return 0;
  }

  private grow(words: readonly string[], states: number): void {
    // The words that pass through a state are a range of the sorted list.
    const firstWord = new Int32Array(states);
    const endWord = new Int32Array(states);
    endWord[0] = words.length;
    let count = 1;
    for (let state = 0; state < states; state++) {
      const depth = this.depth[state] ?? 0;
      const fallback = this.fallback[state] ?? 0;
      let previous = -1;
      this.found[state] = this.found[fallback] ?? 0;
      for (let index = firstWord[state] ?? 0; index < (endWord[state] ?? 0); index++) {
        const symbol = words[index]?.charCodeAt(depth) ?? NaN;
        if (Number.isNaN(symbol)) {
          this.found[state] = depth;
          continue;
        }
        if (symbol !== previous) {
          this.label[count] = previous = symbol;
          this.depth[count] = depth + 1;
          this.fallback[count] = state === 0 ? 0 : this.next(fallback, symbol);
          firstWord[count++] = index;
        }
        endWord[count - 1] = index + 1;
      }
      if (state === 0) this.firstChild[0] = 1;
      this.firstChild[state + 1] = count;
      if (state * this.width < this.table.length) this.tabulate(state);
    }
  }

  private tabulate(state: number): void {
    const row = state * this.width;
    const inherited = (this.fallback[state] ?? 0) * this.width;
    this.table.copyWithin(row, inherited, inherited + this.width);
    const end = this.firstChild[state + 1] ?? 0;
    for (let child = this.firstChild[state] ?? 0; child < end; child++) {
      this.table[row + (this.columns[this.label[child] ?? 0] ?? 0)] = child;
    }
    this.tabled = state + 1;
  }
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
