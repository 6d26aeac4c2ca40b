import { expect, it } from 'vitest';
import { captureJson, csvLine, eventLine } from '../../src/audit/formats.js';
import { capture, event } from './setup.js';

it.each([
  ['=1+1', "'=1+1"],
  ['+1', "'+1"],
  ['-1', "'-1"],
  ['@SUM(A1)', "'@SUM(A1)"],
  [' =1', "' =1"],
  ['＝1', "'＝1"],
  ['\t=1', `"'\t'=1"`],
  ['a;=1', `"a;'=1"`],
  ['a\n=1', `"a\n'=1"`],
  ['a","=1', `"a"",""=1"`],
  ['anne-marie@corp.example', 'anne-marie@corp.example'],
])('writes %j to CSV as text', (user, cell) => {
  expect(csvLine(event({ id: 'e', time: 't', user }))).toBe(
    `e,t,${cell},192.0.2.7,api.openai.com,POST,/v1/responses,,,,,,p1,forwarded,,0,\r\n`,
  );
});

it('leaves a terminal nothing to obey', () => {
  expect(eventLine(event({ user: '\x1b[2J\n\u202e' }))).toContain('\\u001b[2J\\u000a\\u202e');
});

it('gives a body that is not text in base64', () => {
  const binary = { ...capture(''), body: Uint8Array.of(0xff, 0) };
  expect(captureJson(binary)).toMatchObject({ encoding: 'base64', body: '/wA=' });
});
