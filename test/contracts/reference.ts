/** Encoders and decoders that owe nothing to src/, to write inputs and to read results back. */
import zlib from 'node:zlib';
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { encodeEnvelope } from '@connectrpc/connect/protocol';
import fc from 'fast-check';
import { _iterSSEMessages } from 'openai/core/streaming';
import { compress, decompress } from 'zstd-napi';

/** A property's settings. LACUNA_FUZZ_RUNS makes every one of them that long. */
export function runs(quick: number) {
  const seed = Number(process.env.LACUNA_FUZZ_SEED ?? 20_261_225);
  return { seed, numRuns: Number(process.env.LACUNA_FUZZ_RUNS ?? quick) };
}

export const FUZZ_TIMEOUT = { timeout: process.env.LACUNA_FUZZ_RUNS ? 0 : 60_000 };

const AWKWARD = [...'"\\/%+&=;:,{}[] \t\n\r-0aZé返👋\u2028', '%41', '\\u0041', '\r\n--', 'data: '];

/** Text that is rich in what some encoding has to escape. */
export const awkwardText = fc.string({ unit: fc.constantFrom(...AWKWARD), maxLength: 12 });

export const CODECS = {
  gzip: { encode: zlib.gzipSync, decode: zlib.gunzipSync },
  deflate: { encode: zlib.deflateSync, decode: zlib.inflateSync },
  br: {
    encode: (bytes: Buffer) =>
      zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } }),
    decode: zlib.brotliDecompressSync,
  },
  zstd: {
    encode: (bytes: Buffer) => compress(bytes),
    decode: (bytes: Buffer) => decompress(bytes),
  },
};

/** A protobuf message. A number is a varint, and all else has a length. */
export function proto(...fields: [number, string | Uint8Array | number][]) {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) {
    if (typeof value === 'number') writer.tag(number, WireType.Varint).uint32(value);
    else writer.tag(number, WireType.LengthDelimited).bytes(Buffer.from(value));
  }
  return Buffer.from(writer.finish());
}

/** The fields of a protobuf message that have a length. */
export function protoFields(message: Uint8Array) {
  const reader = new BinaryReader(message);
  const fields: Buffer[] = [];
  while (reader.pos < reader.len) {
    const [, type] = reader.tag();
    if (type === WireType.LengthDelimited) fields.push(Buffer.from(reader.bytes()));
    else reader.skip(type);
  }
  return fields;
}

export function envelope(payload: Uint8Array | string, flags = 0) {
  return Buffer.from(encodeEnvelope(flags, Buffer.from(payload)));
}

export function envelopePayloads(stream: Buffer) {
  const payloads: Buffer[] = [];
  for (let at = 0; at < stream.length;) {
    const end = at + 5 + stream.readUInt32BE(at + 1);
    if (end > stream.length) throw new Error('an envelope is cut');
    const payload = stream.subarray(at + 5, end);
    payloads.push(stream[at] & 1 ? zlib.gunzipSync(payload) : payload);
    at = end;
  }
  return payloads;
}

export const BOUNDARY = 'Sample0Boundary';
export const MULTIPART = { 'content-type': `multipart/form-data; boundary=${BOUNDARY}` };

/** Each part is its header lines and its content. */
export function multipartOf(...parts: [string, string | Buffer][]) {
  const pieces = parts.flatMap(([head, body]) => [
    `--${BOUNDARY}\r\n${head}\r\n\r\n`,
    body,
    '\r\n',
  ]);
  return Buffer.concat([...pieces, `--${BOUNDARY}--\r\n`].map((piece) => Buffer.from(piece)));
}

export const named = (name: string) => `Content-Disposition: form-data; name="${name}"`;

export function formDataOf(body: Buffer) {
  return new Response(new Uint8Array(body), { headers: MULTIPART }).formData();
}

/** The data of each event, as OpenAI's client reads it. */
export async function sseData(stream: Buffer) {
  const response = new Response(new Uint8Array(stream));
  const data: string[] = [];
  for await (const event of _iterSSEMessages(response, new AbortController()))
    data.push(event.data);
  return data;
}

/** JSON with every character outside ASCII escaped, as Python and Go write it. */
export function asciiJson(value: unknown) {
  const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[^ -~]|@/g, escape);
}

/** Bytes with a few of them overwritten, inserted or cut away. */
export function mutationsOf(bytes: Buffer) {
  const change = fc.tuple(fc.nat(bytes.length), fc.nat(4), fc.uint8Array({ maxLength: 3 }));
  return fc
    .array(change, { minLength: 1, maxLength: 3 })
    .map((changes) =>
      changes.reduce(
        (result, [at, cut, added]) =>
          Buffer.concat([result.subarray(0, at), added, result.subarray(at + cut)]),
        bytes,
      ),
    );
}
