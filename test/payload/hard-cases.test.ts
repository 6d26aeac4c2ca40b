import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applySpans, textProjection } from '../../src/index.js';
import {
  formDataOf,
  MULTIPART,
  multipartOf,
  named,
  proto,
  protoFields,
  runs,
} from '../contracts/reference.js';
import { fixtureCase } from '../support/cases.js';
import { MAIL, read, redacted, spansOf, texts } from './redact.js';

const PROTO = { headers: { 'content-type': 'application/proto' } };

describe('protobuf with no schema', () => {
  it('loses every number in the shape of an SSN, also those that parse as a message', async () => {
    const numbers = fc.stringMatching(/^[0-9]{3}-[0-9]{2}-[0-9]{4}$/);
    const masks = new Set<string>();
    const property = fc.asyncProperty(numbers, async (value) => {
      masks.add(String(protoFields(await redacted(proto([1, value]), PROTO, value))[0]));
    });
    await fc.assert(property, runs(300));
    expect([...masks].sort()).toEqual(['[GONE]', '[GONE]     ']);
  });

  it('keeps the length where a message also reads as text', async () => {
    const message = (text: string) => proto([2, proto([4, `Please write to ${text} today`])]);
    expect(await redacted(message(MAIL), PROTO)).toEqual(message('[GONE]'.padEnd(MAIL.length)));
  });

  it('does not take a message for JSON because its tag and length are white space', async () => {
    const json = JSON.stringify({ to: `${MAIL} ` });
    expect(proto([1, json]).toString()).toBe(`\n ${json}`);
    const [inner] = protoFields(await redacted(proto([2, proto([1, json])]), PROTO));
    expect(JSON.parse(String(protoFields(inner)[0])).to.trim()).toBe('[GONE]');
  });

  it('fixes the lengths of a message that is compressed inside a field', async () => {
    const message = (text: string) => proto([1, 1], [2, `to ${text}`]);
    const [packed] = protoFields(await redacted(proto([1, gzipSync(message(MAIL))]), PROTO));
    expect(gunzipSync(packed)).toEqual(message('[GONE]'));
  });

  it('does not break a message that travels as a part', async () => {
    const body = multipartOf([named('a'), proto([1, 1], [2, `to ${MAIL}`], [3, 'end'])]);
    const part = (await formDataOf(await redacted(body, { headers: MULTIPART }))).get('a');
    expect(protoFields(Buffer.from(String(part))).map((text) => String(text).trim())).toEqual([
      'to [GONE]',
      'end',
    ]);
  });

  it('sees a text that has a control character and happens to parse as a message', async () => {
    // Read as a message, it has one field that ends inside the address, and numbers after it.
    const text = `* \x0c${'page two '.repeat(3)}jane@hh.xx`;
    expect(String(protoFields(Buffer.from(text))[0])).toMatch(/jane$/);
    const [field] = protoFields(await redacted(proto([1, text]), PROTO, 'jane@hh.xx'));
    expect(String(field).trim()).toBe(text.replace('jane@hh.xx', '[GONE]'));
  });

  it('sees a value in such a text where it reads as numbers', async () => {
    const text = 'my 078-05-1120 \f';
    expect(protoFields(Buffer.from(text))).toEqual([]);
    const body = await redacted(proto([1, text]), PROTO, '078-05-1120');
    expect(body).toEqual(proto([1, 'my [GONE]      \f']));
  });

  it('masks a value in binary data at its own length', async () => {
    const blob = (text: string) => proto([1, Buffer.from(`\xfd\0${text}\0`, 'latin1')]);
    expect(await redacted(blob(MAIL), PROTO)).toEqual(blob('[GONE]'.padEnd(MAIL.length)));
  });
});

describe('numbers and keys', () => {
  const call = (input: object) => ({
    url: 'https://api.anthropic.com/v1/messages',
    body: JSON.stringify({
      model: 'claude-sonnet-4-5',
      max_tokens: 10,
      metadata: { [MAIL]: 'owner' },
      messages: [{ role: 'assistant', content: [{ type: 'tool_use', id: 't', name: 'f', input }] }],
    }),
  });

  it("in a tool's input are leaves, and a key is context for its value", async () => {
    const { body, url } = call({ token: ['abc'], card: 4539148803436467 });
    const segments = textProjection(await read(body, { url }));
    expect(segments).toContainEqual(
      expect.objectContaining({ text: 'abc', key: 'token', policy: 'content' }),
    );
    expect(segments).toContainEqual(
      expect.objectContaining({ text: '4539148803436467', key: 'card' }),
    );
  });

  it('a key is redacted', async () => {
    const { body, url } = call({ [MAIL]: 'admin' });
    expect(String(await redacted(body, { url }))).toBe(body.replaceAll(MAIL, '[GONE]'));
  });

  it('a key is redacted where an adapter labelled what is under it', async () => {
    const url = 'https://grok.com/rest/app-chat/conversations/new';
    const body = JSON.stringify({
      message: 'Hi',
      customInstructions: { [MAIL]: { note: 'boss' } },
    });
    expect(String(await redacted(body, { url }))).toBe(body.replace(MAIL, '[GONE]'));
  });

  it('a number cannot hold a mask, nor stay when its value was found in a text', async () => {
    const { body, url } = call({ note: 'card 4539148803436467', card: 4539148803436467 });
    const payload = await read(body, { url });
    const inText = spansOf(payload, '4539148803436467').filter(({ start }) => start > 0);
    expect(await applySpans(payload, inText)).toEqual({
      ok: false,
      reason: expect.stringContaining('JSON number'),
    });
  });
});

describe('a declared size', () => {
  const upload = fixtureCase('qwen-upload-request');

  it.each([
    ['a short mask is padded', MAIL, '[GONE]', '[GONE]'.padEnd(MAIL.length)],
    ['a long mask gives way to stars', 'a@b.co', '[REDACTED_EMAIL]', '******'],
    ['is counted in bytes', 'zoë@bü.example', '[é]', '[é]'.padEnd(15)],
  ])('%s', async (_, value, replacement, written) => {
    const body = await redacted(`é ${value} é`, upload, value, replacement);
    expect(String(body)).toBe(`é ${written} é`);
  });
});

describe('text that is easy to miss', () => {
  it.each([
    ['in a header line of a part that has no headers', `Write to ${MAIL}: today`],
    ["in a part's length", `${named('a')}\r\nContent-Length: ${MAIL}`],
    [
      'in both spellings of a file name',
      `${named('a')}; filename="${MAIL}.txt"; filename*=utf-8''${encodeURIComponent(MAIL)}.txt`,
    ],
  ])('%s', async (_, head) => {
    const body = await redacted(multipartOf([head, 'Hello']), { headers: MULTIPART });
    const masked = head.replace(MAIL, '[GONE]').replace(encodeURIComponent(MAIL), '%5BGONE%5D');
    expect(String(body)).toBe(String(multipartOf([masked, 'Hello'])));
  });

  it('in a body that is one JSON string', async () => {
    const headers = { 'content-type': 'application/json' };
    const body = await redacted('"Hi\\njane.doe\\u0040corp-mail.com"', { headers }, MAIL, '"x"');
    expect(JSON.parse(String(body))).toBe('Hi\n"x"');
  });

  it('after a leaf that cannot be read', async () => {
    const cut = gzipSync('Hello, and more of it').subarray(0, 21).toString('base64');
    const payload = await read(JSON.stringify({ cut, text: MAIL }));
    expect(payload.unreadable).toMatch(/gzip/);
    expect(texts(payload)).toContain(MAIL);
  });
});
