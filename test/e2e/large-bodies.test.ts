import { createCipheriv } from 'node:crypto';
import zlib from 'node:zlib';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { compress, decompress } from 'zstd-napi';
import { COPY_STEP } from '../../src/wire/concat.js';
import { MAIL, piiPolicy, startLacuna } from '../support/lacuna.js';
import { startUpstream } from '../support/upstream.js';

const same = (bytes) => bytes;
const quickBrotli = (bytes) =>
  zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } });

/** Words that hardly compress, so that a coded body is large too. */
const FILL = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16))
  .update(Buffer.alloc(2 * COPY_STEP))
  .map((byte) => (byte % 27 === 26 ? 0x20 : 0x61 + (byte % 27)))
  .toString();

const chat = (to: string) =>
  Buffer.from(
    JSON.stringify({ model: 'm', messages: [{ role: 'user', content: `${FILL} ${to}` }] }),
  );

let upstream, proxy;
beforeAll(async () => {
  upstream = await startUpstream();
  proxy = await startLacuna({ upstream, policy: piiPolicy() });
});
afterAll(async () => {
  await proxy.close();
  await upstream.close();
});

it.for([
  ['identity', same, same],
  ['gzip', zlib.gzipSync, zlib.gunzipSync],
  ['br', quickBrotli, zlib.brotliDecompressSync],
  ['zstd', compress, decompress],
])('takes a large %s body to a thread and back whole', async ([coding, encode, decode]) => {
  const headers = { 'content-type': 'application/json', 'content-encoding': coding };
  async function send(body) {
    const url = 'https://api.openai.com/v1/chat/completions';
    const { event } = await proxy.exchange(url, { headers, body });
    return { outcome: event.outcome, arrived: upstream.requests.at(-1).body };
  }

  const edited = await send(encode(chat(MAIL)));
  expect(edited.outcome).toBe('redacted');
  expect(edited.arrived.length).toBeGreaterThan(COPY_STEP);
  expect(decode(edited.arrived).equals(chat('[REDACTED_EMAIL]'))).toBe(true);

  const clean = encode(chat('nobody'));
  const passed = await send(clean);
  expect([passed.outcome, passed.arrived.equals(clean)]).toEqual(['forwarded', true]);
});
