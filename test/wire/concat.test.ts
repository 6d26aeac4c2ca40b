import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { concatInSteps, COPY_STEP } from '../../src/wire/concat.js';

it.each([
  [[]],
  [[0, 3, 0]],
  [[COPY_STEP]],
  [[COPY_STEP - 1, 2, COPY_STEP - 1, 0, 7]],
  [[5, 3 * COPY_STEP]],
])('joins chunks of %j bytes, in memory that can be handed over', async (sizes) => {
  const chunks = sizes.map((size) => randomBytes(size));
  const whole = await concatInSteps(chunks);
  expect(whole.equals(Buffer.concat(chunks))).toBe(true);
  expect(whole.buffer.byteLength).toBe(whole.length);
});

it('lets other work run while it copies', async () => {
  let ran = false;
  setImmediate(() => (ran = true));
  await concatInSteps([Buffer.alloc(COPY_STEP + 1)]);
  expect(ran).toBe(true);
});
