// A layout has bit n set if a group of digits ends after the nth digit. Comparing layouts rules out
// most forms for a number before any pattern runs.

/** No form that names its groups has more digits. */
const LONGEST = 19;

/** The layout of the groups of the given sizes, from one of them on. */
export function layoutOf(sizes: readonly number[], first = 0): number {
  let layout = 0;
  for (let index = first, digits = 0; index < sizes.length; index++) {
    digits += sizes[index] ?? 0;
    if (digits > LONGEST) break;
    layout |= 1 << digits;
  }
  return layout;
}

/** Some ways to group the digits of a value, each written as `3 2 4`. */
export class Layouts {
  readonly fewestDigits: number;
  private readonly ways: { end: number; uncut: number }[];
  private readonly ends: number;

  constructor(written: readonly string[]) {
    const layouts = written.map((groups) => layoutOf(groups.split(' ').map(Number)));
    const lengths = layouts.map((layout) => 31 - Math.clz32(layout));
    this.fewestDigits = Math.min(...lengths);
    this.ways = layouts.map((layout, index) => {
      const end = 1 << (lengths[index] ?? 0);
      return { end, uncut: (end - 1) & ~layout };
    });
    this.ends = this.ways.reduce((all, { end }) => all | end, 0);
  }

  /** A group ends where one of the ways does, and before that only where that way allows it. */
  allow(layout: number): boolean {
    if ((layout & this.ends) === 0) return false;
    for (const { end, uncut } of this.ways) {
      if ((layout & end) !== 0 && (layout & uncut) === 0) return true;
    }
    return false;
  }
}
