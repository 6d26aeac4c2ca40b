import type { Direction, Segment } from '../payload/payload.js';

/** A value in a text, in UTF-16 code units of the original, half open. */
export interface Match {
  /** Lower case, such as `credit_card`. The rule of a keyword or regex hook is the hook's id. */
  rule: string;
  start: number;
  end: number;
}

export interface ScanContext {
  /** The name that the text stands under, such as a JSON key or a form field. */
  key?: string;
  /** The text is residue: only the rules that ids, hashes and timestamps cannot set off may run. */
  precise: boolean;
}

/** Finds values in one text at a time. It is pure, so its results can be cached. */
export interface Detector {
  /** The matches, ordered by start. */
  scan(text: string, context: ScanContext): Match[];
  /**
   * For a text that will go on: the offset from which more text could still make, extend or undo a
   * match. It is `text.length` when nothing is undecided.
   */
  undecided(text: string): number;
}

/** What is known of the exchange that a message belongs to. */
export interface HookMeta {
  stage: Direction;
  host: string;
  /** Without the query string. */
  path: string;
  adapter?: string;
  model?: string;
  user?: string;
  groups: readonly string[];
  /** The size of the body, with its content coding undone. */
  bytes: number;
}

/** A place that a judge wants masked. */
export interface Redaction {
  address: string;
  start: number;
  end: number;
  replacement?: string;
}

export type Judgement =
  | { decision: 'approve' }
  | { decision: 'redact'; redactions: Redaction[]; reason?: string }
  | { decision: 'block'; rule: string; reason: string }
  /** The judge failed, and the policy lets the message pass. The failure is audited. */
  | { decision: 'skip'; rule: string; reason: string };

/** Decides on a whole message. It never rejects: a failure is a judgement too. */
export type Judge = (
  projection: readonly Segment[],
  meta: HookMeta,
) => Judgement | Promise<Judgement>;
