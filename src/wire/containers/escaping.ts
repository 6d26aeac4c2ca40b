import type { WireNode } from '../node.js';
import type { Patch } from '../patch.js';

/** A way of writing bytes in which most stand for themselves. */
export interface Escaping {
  /** The byte that begins an escape. */
  marker: number;
  /** The length of the escape at `at`, as it is written and as it is read. */
  measure(raw: Buffer, at: number): readonly [written: number, read: number];
  escape(bytes: Buffer): Buffer;
}

/** Moves patches of a node's content to its escaped form. The escapes around them stay as they are. */
export function spliceEscaped(
  node: WireNode,
  patches: readonly Patch[],
  escaping: Escaping,
): Patch[] {
  const { raw } = node;
  let written = 0;
  let read = 0;
  const advance = (to: number): number => {
    while (read < to) {
      if (raw[written] === escaping.marker) {
        const lengths = escaping.measure(raw, written);
        written += lengths[0];
        read += lengths[1];
      } else {
        written++;
        read++;
      }
    }
    return node.start + written;
  };
  return patches.map((patch) => ({
    start: advance(patch.start),
    end: advance(patch.end),
    bytes: escaping.escape(patch.bytes),
  }));
}
