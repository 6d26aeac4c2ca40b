import type { RE2JS } from 're2js';
import { z } from 'zod';

/** The program that re2js compiles a pattern to. Its types leave the shape open, so it is checked. */
const PROGRAM = z.object({
  start: z.number(),
  inst: z.array(
    z.object({
      op: z.number(),
      out: z.number(),
      arg: z.number(),
      runes: z.custom<Iterable<number> | null>(),
    }),
  ),
});
const OP = { alt: 1, altMatch: 2, fail: 5, match: 6, rune: 8, any: 10, anyButNewline: 11 };
const FOLD_CASE = 1;
const LAST_CODE_POINT = 0x10ffff;
const LONGEST_LITERAL = 12;

type Range = readonly [first: number, last: number];

interface Step {
  next: number[];
  /** The characters that the step reads. Assertions read none, and are taken to hold. */
  reads?: Range[];
  accepts: boolean;
}

/** What can be told of a pattern's matches without running it. The patterns never backtrack. */
export interface Outline {
  /** Finds a run of characters that every match holds. */
  required: RegExp;
  /** Finds where a match may start, also when the text ends too soon to tell. */
  opening: RegExp;
  /** Tests one code unit that a match may hold. */
  member: RegExp;
  /** Finds a character that no match holds. */
  stranger: RegExp;
  /** The length of the longest match, in code units; infinite if there is none. */
  longest: number;
}

function rangesOf(op: number, runes: number[]): Range[] {
  if (op === OP.any) return [[0, LAST_CODE_POINT]];
  if (op === OP.anyButNewline) return rangesOf(OP.rune, [0, 9, 11, LAST_CODE_POINT]);
  return runes.flatMap((rune, index) =>
    index % 2 ? [] : [[rune, runes[index + 1] ?? rune] as const],
  );
}

/** Visits the steps that can be reached, passing through those that `passes` lets by. */
function reachable(steps: Step[], from: number[], passes: (step: Step) => boolean): Step[] {
  const seen = new Set(from);
  const found: Step[] = [];
  for (const index of seen) {
    const step = steps[index];
    if (!step) continue;
    found.push(step);
    if (passes(step)) for (const next of step.next) seen.add(next);
  }
  return found;
}

/** For each place from these steps on, the characters that may stand there in every match. */
function columns(steps: Step[], from: number[]): Range[][] {
  const result: Range[][] = [];
  for (let front = from; result.length < LONGEST_LITERAL;) {
    const reached = reachable(steps, front, (step) => !step.reads);
    if (reached.some((step) => step.accepts)) break;
    result.push(reached.flatMap((step) => step.reads ?? []));
    front = reached.flatMap((step) => (step.reads ? step.next : []));
  }
  return result;
}

/** Roughly, the bits by which these columns thin out ordinary text. */
function rarity(run: Range[][]): number {
  const sizes = run.map((ranges) =>
    ranges.reduce((sum, [first, last]) => sum + last - first + 1, 1),
  );
  return sizes.reduce((bits, size) => bits + Math.max(0, Math.log2(32 / size)), 0);
}

function longestPath(steps: Step[], start: number): number {
  const live = reachable(steps, [start], () => true);
  const waiting = new Map<number, number>();
  for (const next of live.flatMap((step) => step.next))
    waiting.set(next, (waiting.get(next) ?? 0) + 1);
  // In topological order; the steps of a loop never get their turn.
  const order = waiting.has(start) ? [] : [start];
  const lengths = new Map<number, number>();
  let longest = 0;
  for (const index of order) {
    const { reads, next = [] } = steps[index] ?? {};
    const width = reads?.some(([, last]) => last > 0xffff) ? 2 : Number(reads !== undefined);
    const length = (lengths.get(index) ?? 0) + width;
    longest = Math.max(longest, length);
    for (const target of next) {
      lengths.set(target, Math.max(lengths.get(target) ?? 0, length));
      waiting.set(target, (waiting.get(target) ?? 0) - 1);
      if (waiting.get(target) === 0) order.push(target);
    }
  }
  return order.length < live.length ? Infinity : longest;
}

function listed(ranges: Range[]): string {
  const parts = ranges.map((range) => range.map((code) => `\\u{${code.toString(16)}}`).join('-'));
  return [...new Set(parts)].join('');
}

/** Undefined for a pattern that can match without reading a character. */
export function outline(pattern: RE2JS): Outline | undefined {
  const { start, inst } = PROGRAM.parse(pattern.re2().prog);
  const steps = inst.map(({ op, out, arg, runes }): Step => {
    if (op === OP.match || op === OP.fail) return { next: [], accepts: op === OP.match };
    if (op === OP.alt || op === OP.altMatch) return { next: [out, arg], accepts: false };
    const reads = op >= OP.rune ? rangesOf(op, [...(runes ?? [])]) : undefined;
    return { next: [out], reads, accepts: false };
  });
  const head = columns(steps, [start]);
  if (head.length === 0) return undefined;

  const isRequired = (avoided: Step) =>
    !reachable(steps, [start], (step) => step !== avoided).some((step) => step.accepts);
  // Testing a step costs a walk of the whole program, so a huge one is judged by its first steps.
  const runs = steps
    .slice(0, 256)
    .flatMap((step, index) => (step.reads && isRequired(step) ? [columns(steps, [index])] : []));
  const best = runs.reduce((a, b) => (rarity(b) > rarity(a) ? b : a), head);

  const flags = inst.some(({ op, arg }) => op >= OP.rune && arg & FOLD_CASE) ? 'iu' : 'u';
  const classes = (run: Range[][]) => run.map((ranges) => `[${listed(ranges)}]`);
  // Both halves of a surrogate pair count as members, so that no search starts or ends inside one.
  const alphabet = listed([
    ...steps.flatMap((step) => step.reads ?? []),
    [0xd800, 0xdfff],
    [0x10000, LAST_CODE_POINT],
  ]);
  return {
    required: new RegExp(classes(best).join(''), `g${flags}`),
    opening: new RegExp(
      classes(head)
        .map((column) => `(?:${column}|[\\ud800-\\udbff]?$)`)
        .join(''),
      `g${flags}`,
    ),
    member: new RegExp(`[${alphabet}]`, flags),
    stranger: new RegExp(`[^${alphabet}]`, `g${flags}`),
    longest: longestPath(steps, start),
  };
}
