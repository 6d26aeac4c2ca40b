import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { normalize, textProjection } from '../../src/index.js';
import { MAIL } from '../support/cases.js';
import { rewritten } from './payloads.js';

const FORM = 'application/x-www-form-urlencoded';
const PARTS = [
  `--b\r\nContent-Disposition: form-data; name="to"\r\n\r\n${MAIL}`,
  '--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nHello',
  '--b--\r\n',
].join('\r\n');

function read(body: string | Buffer, type?: string) {
  return normalize(body, { direction: 'request', headers: type ? { 'content-type': type } : {} });
}

describe.each([
  [
    'events under a wrong type',
    `: hi\n\nevent: a\ndata: {"to":"${MAIL}"}\n\ndata: plain\n\ndata:\n\n`,
    'application/json',
    'http-sse',
    { sseFrames: [{ event: 'a', data: { to: MAIL } }, { dataText: 'plain' }, {}] },
  ],
  [
    'events after a long preamble',
    `: ${'.'.repeat(300)}\n\ndata: ${MAIL}\n\n`,
    'text/event-stream',
    'http-sse',
    { sseFrames: [{ dataText: MAIL }] },
  ],
  [
    'JSON lines',
    `{"a":1}\n{"to":"${MAIL}"}\n`,
    undefined,
    'http-json',
    { json: [{ a: 1 }, { to: MAIL }] },
  ],
  [
    'JSON lines with a bad one',
    `{"a":1}\n${MAIL}\n`,
    undefined,
    'http-text',
    { text: `{"a":1}\n${MAIL}\n` },
  ],
  ['JSON under a wrong type', ` ["${MAIL}"]`, 'image/png', 'http-json', { json: [MAIL] }],
  ['prose declared as JSON', `To ${MAIL}`, 'application/json', 'http-text', { text: `To ${MAIL}` }],
  [
    'a form',
    `to=a&to=${encodeURIComponent(MAIL)}&n=1`,
    FORM,
    'http-form',
    { form: { to: `a\n${MAIL}`, n: '1' } },
  ],
  [
    'parts',
    PARTS,
    'multipart/form-data; boundary=b',
    'http-multipart',
    { form: { to: MAIL, file: '<file len=5>' } },
  ],
  ['text', `Zoë: ${MAIL}`, 'text/plain', 'http-text', { text: `Zoë: ${MAIL}` }],
  ['text with no type', MAIL, undefined, 'http-text', { text: MAIL }],
])('%s', (_, body, type, kind, bodyView) => {
  it(`is ${kind}`, async () => {
    expect(await read(body, type)).toEqual({
      kind,
      protocol: 'generic-http',
      detectedSpec: 'generic-http',
      confidence: 1,
      http: { bodyView },
    });
  });

  it('is rewritten', async () => {
    const result = await rewritten(await read(body, type), MAIL);
    const expected = JSON.stringify(bodyView).replace(MAIL, '[GONE]');
    expect(JSON.stringify((await read(result.body, type)).http.bodyView)).toBe(expected);
  });
});

it.each([
  ['bytes', Buffer.from(`\0\x01\x02${MAIL}\0`), 'application/octet-stream'],
  ['bytes declared as JSON', Buffer.from(`\0\xff${MAIL}\0`, 'latin1'), 'application/json'],
  ['parts with no boundary', Buffer.from(PARTS), 'multipart/form-data'],
])('shows %s as a digest, and still scans them', async (_, body, type) => {
  const payload = await read(body, type);
  const sha256 = createHash('sha256').update(body).digest('hex');
  expect(payload.kind).toBe('http-binary');
  expect(payload.http.bodyView).toEqual({
    binaryRef: { size: body.length, contentType: type, sha256 },
  });
  expect(textProjection(payload).some(({ text }) => text.includes(MAIL))).toBe(true);
});

it.each([
  ['2,000 frames', 'data: a\n\n'.repeat(2000), 2000],
  ['1 MiB', `data: ${'a '.repeat(200_000)}\n\n`.repeat(3), 2],
])('cuts the view of events at %s, and scans past it', async (_, start, frames) => {
  const payload = await read(`${start}data: ${MAIL}\n\n`);
  expect(payload.http.bodyView.sseFrames).toHaveLength(frames);
  expect(payload.http.bodyView.sseTruncated).toBe(true);
  expect((await rewritten(payload, MAIL)).body.toString()).toBe(`${start}data: [GONE]\n\n`);
});

it.each([
  ['a data URL', (text: string) => `data:text/plain;base64,${btoa(text)}`],
  ['base64', btoa],
  ['hex', (text: string) => Buffer.from(text).toString('hex')],
])('opens each value of a repeated name that is %s', async (_, encode) => {
  const fields = ['Nothing to see', `To ${MAIL}`].map((text) => ['file', encode(text)]);
  const payload = await read(new URLSearchParams(fields).toString(), FORM);
  const sent = new URLSearchParams((await rewritten(payload, MAIL)).body.toString());
  expect(sent.getAll('file')).toEqual(['Nothing to see', 'To [GONE]'].map(encode));
});
