import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { CODECS, envelope, proto } from '../contracts/reference.js';
import { MAIL, read, redacted, texts } from './redact.js';

const LIMIT = 64 * 1024 * 1024;
const TOO_LARGE = /larger than the limit of 64 MiB/;
const GRPC = { headers: { 'content-type': 'application/grpc', 'grpc-encoding': 'gzip' } };

const unreadable = async (...call: Parameters<typeof read>) => (await read(...call)).unreadable;
const coded = (coding: string) => ({ headers: { 'content-encoding': coding } });

describe('size', () => {
  it('reads a body of 64 MiB to its end, and no longer one', async () => {
    const body = Buffer.alloc(LIMIT + 1, ' ');
    body.write('[');
    body.write(`"${MAIL}"]`, LIMIT - MAIL.length - 3);
    expect(texts(await read(body.subarray(0, LIMIT)))).toEqual([MAIL]);
    expect(await unreadable(body)).toMatch(TOO_LARGE);
  });

  it.each(Object.entries(CODECS))('refuses a bomb in %s', async (coding, { encode }) => {
    expect(await unreadable(encode(Buffer.alloc(LIMIT + 1)), coded(coding))).toMatch(TOO_LARGE);
  });

  it('stops a bomb of 64 GiB at the limit', async () => {
    const member = gzipSync(Buffer.alloc(LIMIT / 4));
    const outer = gzipSync(Buffer.concat(Array(256).fill(member)), { level: 1 });
    const body = Buffer.concat(Array(16).fill(outer));
    expect(await unreadable(body, coded('gzip, gzip'))).toMatch(TOO_LARGE);
  });

  it('has one budget for all the frames and leaves of a message', async () => {
    const packed = gzipSync(proto([1, Buffer.alloc(LIMIT / 4, 'n ')]));
    const frames = Buffer.concat(Array(5).fill(envelope(packed, 1)));
    expect(await unreadable(frames, GRPC)).toMatch(TOO_LARGE);
    expect(await unreadable(JSON.stringify(Array(5).fill(packed.toString('base64'))))).toMatch(
      TOO_LARGE,
    );
  });

  it('counts each compressed frame, however little it holds', async () => {
    const frame = envelope(gzipSync(proto([1, 1])), 1);
    expect(await unreadable(Buffer.concat(Array(17_000).fill(frame)), GRPC)).toMatch(TOO_LARGE);
  });

  it('refuses a zstd frame that asks for a window of 2 GiB', async () => {
    const frame = (windowLog: number) =>
      Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3, 0x09, 0, 0, 0x61);
    expect(texts(await read(frame(20), coded('zstd')))).toEqual(['a']);
    expect(await unreadable(frame(31), coded('zstd'))).toMatch(/zstd.*memory/);
  });

  it.each(Object.entries(CODECS))(
    'calls %s unreadable when it is cut or runs on',
    async (coding, { encode }) => {
      const body = encode(Buffer.from(`Hello ${MAIL}`));
      expect(await unreadable(body.subarray(0, -2), coded(coding))).toMatch(/coding is broken/);
      expect(await unreadable(Buffer.concat([body, Buffer.from(MAIL)]), coded(coding))).toMatch(
        /coding is broken/,
      );
    },
  );

  it.each([
    ['one word', (filler: string) => JSON.stringify([filler, MAIL])],
    ['one run in binary data', (filler: string) => `a=%00${filler}+${encodeURIComponent(MAIL)}`],
  ])('reads 20 MiB as %s', async (_, around) => {
    const payload = await read(around('z'.repeat(20 * 1024 * 1024)));
    expect(texts(payload).some((text) => text.endsWith(MAIL))).toBe(true);
  });

  it('labels 200,000 credentials', async () => {
    const body = JSON.stringify({
      messages: [{ content: MAIL, files: Array(2e5).fill({ url: 'u' }) }],
    });
    const url = 'https://chat.qwen.ai/api/v2/chat/completions';
    expect(texts(await read(body, { url }))).toEqual([MAIL]);
  });

  it('refuses more than two million values', async () => {
    expect(await unreadable(`[${'0,'.repeat(2_000_000)}0]`)).toMatch(/more than 2000000 values/);
  });
});

describe('depth', () => {
  const json = (levels: number, text: string) =>
    `${'['.repeat(levels)}"${text}"${']'.repeat(levels)}`;
  const protobuf = (levels: number, text: string) =>
    Array.from({ length: levels }).reduce(
      (inner: Buffer) => proto([1, 1], [2, inner]),
      Buffer.from(text),
    );

  it('edits JSON of 512 levels, and refuses 513 or a million', async () => {
    expect(String(await redacted(json(512, MAIL)))).toBe(json(512, '[GONE]'));
    for (const levels of [513, 1e6])
      expect(await unreadable(json(levels, MAIL))).toMatch(/512 levels/);
  });

  it('edits protobuf of 200 levels, and refuses 2000', async () => {
    const options = { headers: { 'content-type': 'application/proto' } };
    expect(await redacted(protobuf(200, `to ${MAIL}`), options)).toEqual(
      protobuf(200, 'to [GONE]'),
    );
    expect(await unreadable(protobuf(2000, MAIL), options)).toMatch(/512 levels/);
  });

  it('refuses 600 content codings', async () => {
    const body = Array.from({ length: 600 }).reduce(
      (inner: Buffer) => gzipSync(inner),
      Buffer.from(MAIL),
    );
    expect(await unreadable(body, coded(Array(600).fill('gzip').join()))).toMatch(/512 levels/);
  });
});
