import { LimitError } from './errors.js';

export interface Limits {
  /** The size of a body, and the sum of all that is inflated from it. */
  readonly bytes: number;
  readonly depth: number;
  readonly nodes: number;
}

const MIB = 1024 * 1024;

export const MESSAGE_LIMITS: Limits = { bytes: 64 * MIB, depth: 512, nodes: 2_000_000 };

/** Layers inside layers decode the same bytes again. This bounds how often, on average. */
const DECODE_PASSES = 8;

export function tooLarge(limit: number): LimitError {
  const size = limit >= MIB ? `${limit / MIB} MiB` : `${limit} bytes`;
  return new LimitError(`it is larger than the limit of ${size} when decoded`);
}

/** What one message may cost. Past it the message is unreadable, and never cut short. */
export class Budget {
  private inflated = 0;
  private decoded = 0;
  private nodes = 0;

  constructor(readonly limits: Limits) {}

  /** How many more bytes may be inflated. */
  get room(): number {
    return this.limits.bytes - this.inflated;
  }

  inflate(bytes: number): void {
    this.inflated += bytes;
    if (this.room < 0) throw tooLarge(this.limits.bytes);
  }

  decode(bytes: number): void {
    this.decoded += bytes;
    if (this.decoded > this.limits.bytes * DECODE_PASSES) throw tooLarge(this.limits.bytes);
  }

  node(): void {
    if (++this.nodes > this.limits.nodes) {
      throw new LimitError(`it has more than ${this.limits.nodes} values`);
    }
  }

  nest(depth: number): void {
    if (depth > this.limits.depth) {
      throw new LimitError(`it is nested more than ${this.limits.depth} levels deep`);
    }
  }
}
