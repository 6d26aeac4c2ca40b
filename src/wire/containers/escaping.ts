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
  const cursor = { written: 0, read: 0 };
  return patches.map((patch) => ({
    start: node.start + advance(cursor, patch.start, raw, escaping),
    end: node.start + advance(cursor, patch.end, raw, escaping),
    bytes: escaping.escape(patch.bytes),
  }));
}

/** Moves the cursor on to an offset of the content, and returns where that is written. */
function advance(
  cursor: { written: number; read: number },
  to: number,
  raw: Buffer,
  escaping: Escaping,
): number {
  const { marker } = escaping;
  let { written, read } = cursor;
  while (read < to) {
    const from = written;
    const stop = written + to - read;
    while (written < stop && raw[written] !== marker) written++;
    read += written - from;
    if (read === to) break;
    const lengths = escaping.measure(raw, written);
    written += lengths[0];
    read += lengths[1];
  }
  cursor.written = written;
  cursor.read = read;
  return written;
}
