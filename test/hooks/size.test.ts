import { expect, it } from 'vitest';
import { draft, meta } from '../policy/drafts.js';

it.each([
  ['100B', 100],
  ['1.5 kb', 1500],
  ['2MiB', 2_097_152],
])('max: %s lets %i bytes pass, and no more', (max, bytes) => {
  const [{ check }] = draft(`hooks: [{ id: s, type: size, max: ${max} }]`).hooks;
  const judged = (bytes: number) => check.kind === 'judge' && check.judge([], meta({ bytes }));
  expect(judged(bytes)).toEqual({ decision: 'approve' });
  expect(judged(bytes + 1)).toMatchObject({ decision: 'block', rule: 'size' });
});
