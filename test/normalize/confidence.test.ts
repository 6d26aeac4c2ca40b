import { expect, it } from 'vitest';
import { normalize } from '../../src/index.js';
import { scoreDocument, scoreSignals } from '../../src/normalize/confidence.js';
import { Budget, MESSAGE_LIMITS } from '../../src/wire/budget.js';
import { json } from '../../src/wire/containers/json.js';
import { WireNode } from '../../src/wire/node.js';

it.each([
  ['a b', 0.9],
  ['a c', 0.9],
  ['a', 0.7],
  ['a b o1 o2', 0.95],
  ['a b o1 o2 o3 o4 o5', 1],
  ['a b x y', 0.85],
  ['x', 0.4],
])('scores a document with the keys %s as %s', (keys, score) => {
  const text = JSON.stringify(Object.fromEntries(keys.split(' ').map((key) => [key, 1])));
  const document = WireNode.of(Buffer.from(text), new Budget(MESSAGE_LIMITS)).open(json);
  const shape = { required: ['a', 'b|c'], optional: ['o1', 'o2', 'o3', 'o4', 'o5'] };
  expect(scoreDocument(document, shape)).toBeCloseTo(score, 9);
});

it.each([
  [{ required: [true, true] }, 0.9],
  [{ required: [true, false], bonus: [true, false] }, 0.775],
  [{ required: [true], bonus: Array(9).fill(true) }, 1],
  [{ required: [true], unknown: 1, observed: 4 }, 0.875],
  [{ required: [false], unknown: 4, observed: 4 }, 0.5],
])('scores the signals %j as %s', (signals, score) => {
  expect(scoreSignals(signals)).toBeCloseTo(score, 9);
});

const TEXT = '{"choices":[{"delta":{"content":"a"}}]}';

it.each([
  ['sentinels count for neither', [TEXT, '', '[DONE]'], 'openai-chat', 1],
  [
    'an envelope with no values is known',
    ['{"id":"","choices":[]}', '{"id":""}', TEXT],
    'openai-chat',
    1,
  ],
  ['an alien frame counts in the total', [TEXT, TEXT, TEXT, '{"a":1}'], 'openai-chat', 0.75],
  ['a broken frame counts in the total', [TEXT, TEXT, TEXT, TEXT, '{"cho'], 'openai-chat', 0.8],
  ['too few known frames fall through', [TEXT, '{"a":1}'], 'generic-http', 1],
])('in a stream, %s', async (_, frames, detectedSpec, confidence) => {
  const body = frames.map((frame) => `data: ${frame}\n\n`).join('');
  const payload = await normalize(body, { adapter: 'openai', direction: 'response' });
  expect(payload).toMatchObject({ detectedSpec, confidence });
});
