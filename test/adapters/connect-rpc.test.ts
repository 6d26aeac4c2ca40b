import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { normalize } from '../../src/index.js';
import { MAIL } from '../support/cases.js';
import { unenvelope } from '../support/peel.js';
import { envelope, proto, redact, redacted } from './wire.js';

const url = 'https://rpc.corp.example/echo.v1.Echo/Say';
const call = (type: string, more = {}) =>
  ({ url, direction: 'request', headers: { 'content-type': type, ...more } }) as const;
const message = (text: string) => proto({ 1: 7, '2.3': text });

describe('a call with no schema', () => {
  it.each([
    ['application/connect+proto', message],
    ['application/grpc-web+proto', message],
    ['application/connect+json', (text: string) => JSON.stringify({ text })],
    ['application/connect+json', (text: string) => JSON.stringify(text)],
    ['application/grpc+json', (text: string) => JSON.stringify([text])],
    ['application/grpc+text', (text: string) => `~ ${text}`],
  ])('is edited inside the envelopes of %s', async (type, write) => {
    const body = (value: string) => envelope(Buffer.from(write(`To ${value}`)));
    expect(await redacted(body(MAIL), call(type), [MAIL])).toEqual(body('[REDACTED]'));
  });

  it('keeps a compressed envelope compressed', async () => {
    const options = call('application/grpc', { 'grpc-encoding': 'gzip' });
    const body = await redacted(envelope(gzipSync(message(MAIL)), 1), options, [MAIL]);
    expect([body[0], unenvelope(body)]).toEqual([1, [message('[REDACTED]')]]);
  });

  it("is edited in gRPC-Web's text form", async () => {
    const body = (value: string) => envelope(message(value)).toString('base64');
    const sent = await redacted(body(MAIL), call('application/grpc-web-text'), [MAIL]);
    expect(String(sent)).toBe(body('[REDACTED]'));
  });

  it('is edited in the query of a GET', async () => {
    const get = (value: string) =>
      `${url}?connect=v1&encoding=proto&base64=1&message=${message(value).toString('base64url')}`;
    const { result } = await redact('', { url: get(MAIL), direction: 'request' }, [MAIL]);
    expect(result).toMatchObject({ ok: true, url: get('[REDACTED]') });
  });

  it('is unreadable when an envelope is cut', async () => {
    const cut = envelope(message(MAIL)).subarray(0, -3);
    expect((await normalize(cut, call('application/grpc'))).unreadable).toContain('envelope');
  });
});
