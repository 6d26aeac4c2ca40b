import type { WireNode } from '../wire/node.js';

/** A result below this is not taken, unless the host picked its decoder. */
export const CLAIM_THRESHOLD = 0.7;

/** The top-level keys of a document. A required entry may be a choice, as in `input|prompt`. */
export interface Shape {
  required: readonly string[];
  optional: readonly string[];
}

/** What a detector of a wire that is not JSON saw. */
export interface Signals {
  required: readonly boolean[];
  bonus?: readonly boolean[];
  /** Of the `observed` fields or frames, `unknown` were not understood. */
  unknown?: number;
  observed?: number;
}

function score(base: number, weight: number, floor: number, signals: Signals): number {
  const { required, bonus = [], unknown = 0, observed = 0 } = signals;
  const seen = (list: readonly boolean[]): number => list.filter(Boolean).length;
  const sum =
    base +
    weight * (required.length > 0 ? seen(required) / required.length : 1) +
    Math.min(0.1, 0.025 * seen(bonus)) -
    (observed > 0 ? (0.1 * unknown) / observed : 0);
  return Math.min(Math.max(sum, floor), 1);
}

/** The confidence of one JSON document, by its top-level keys. */
export function scoreDocument(document: WireNode, shape: Shape): number {
  const keys = new Set(document.members.map((member) => member.key));
  const required = shape.required.map((entry) => entry.split('|'));
  const bonus = shape.optional.map((key) => keys.has(key));
  const isKnown = (key: string): boolean =>
    shape.optional.includes(key) || required.some((choice) => choice.includes(key));
  return score(0.5, 0.4, 0.4, {
    required: required.map((choice) => choice.some((key) => keys.has(key))),
    bonus,
    unknown: [...keys].filter((key) => !isKnown(key)).length,
    observed: keys.size,
  });
}

export function scoreSignals(signals: Signals): number {
  return score(0.6, 0.3, 0.5, signals);
}
