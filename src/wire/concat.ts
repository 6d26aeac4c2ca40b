import { setImmediate as nextTurn } from 'node:timers/promises';

/** Copying into fresh memory is slow enough that streams would notice more than this at a time. */
export const COPY_STEP = 2 * 1024 * 1024;

/** As `Buffer.concat`, leaving the thread to others between steps. The result has its memory to itself. */
export async function concatInSteps(chunks: readonly Uint8Array[]): Promise<Buffer<ArrayBuffer>> {
  const whole = Buffer.allocUnsafeSlow(chunks.reduce((sum, { length }) => sum + length, 0));
  let written = 0;
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length;) {
      const piece = chunk.subarray(at, at + COPY_STEP - (written % COPY_STEP));
      whole.set(piece, written);
      at += piece.length;
      written += piece.length;
      if (written % COPY_STEP === 0) await nextTurn();
    }
  }
  return whole;
}
