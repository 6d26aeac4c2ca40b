/** Bodies of encodings inside one another, each with a way to read it back without our code. */
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import * as reference from './reference.js';
import { awkwardText, proto, protoFields } from './reference.js';

export interface Nest {
  /** What it is made of, for the report of a failure. */
  shape: string;
  /** The bytes are UTF-8, so a JSON string or a form can hold them. */
  textual: boolean;
  write(value: string): Buffer;
  /** The text that was written around the value. It throws when anything else has changed. */
  readBack(bytes: Buffer): Promise<string>;
  expected(mask: string): string;
}

interface Wrapper {
  name: string;
  takesBytes?: boolean;
  givesBytes?: boolean;
  /** Every way of holding `inner`, with `sibling` beside it where there is room. */
  write(inner: Buffer, sibling: string): Buffer | string;
  readBack(bytes: Buffer): Promise<(Buffer | string)[]> | (Buffer | string)[];
}

const radix = (name: BufferEncoding): Wrapper => ({
  name,
  takesBytes: true,
  write: (inner) => inner.toString(name),
  readBack: (bytes) => [Buffer.from(String(bytes), name)],
});

const jsonWrapper = (name: string, write: (value: unknown) => string): Wrapper => ({
  name,
  write: (inner, sibling) => write({ a: [String(inner), sibling] }),
  readBack: (bytes) => JSON.parse(String(bytes)).a,
});

const protobufWrapper = (field: number): Wrapper => ({
  name: `protobuf ${field}`,
  takesBytes: true,
  givesBytes: true,
  write: (inner, sibling) =>
    sibling ? proto([field, inner], [5, sibling]) : proto([field, inner]),
  readBack: protoFields,
});

const coding = (name: keyof typeof reference.CODECS): Wrapper => ({
  name,
  takesBytes: true,
  givesBytes: true,
  write: (inner) => reference.CODECS[name].encode(inner),
  readBack: (bytes) => [reference.CODECS[name].decode(bytes)],
});

const JSON_WRAPPER = jsonWrapper('json', JSON.stringify);

const INNER: Wrapper[] = [
  JSON_WRAPPER,
  jsonWrapper('ascii json', reference.asciiJson),
  ...[1, 2, 4, 9].map(protobufWrapper),
  ...(['hex', 'base64', 'base64url'] as const).map(radix),
  coding('gzip'),
];

/** What a body can be, with the content type that says so. */
const OUTER: [string, Wrapper][] = [
  ['application/json', JSON_WRAPPER],
  ['text/plain', JSON_WRAPPER],
  ['application/proto', protobufWrapper(2)],
  [
    'application/x-ndjson',
    {
      name: 'json lines',
      write: (inner, sibling) =>
        [inner, sibling].map((a) => `${JSON.stringify([String(a)])}\n`).join(''),
      readBack: (bytes) =>
        String(bytes)
          .split('\n')
          .slice(0, -1)
          .flatMap((line) => JSON.parse(line)),
    },
  ],
  [
    'text/event-stream',
    {
      name: 'sse',
      write: (inner) => `data: ${JSON.stringify([String(inner)])}\n\n`,
      readBack: async (bytes) =>
        (await reference.sseData(bytes)).flatMap((data) => JSON.parse(data)),
    },
  ],
  [
    'application/x-www-form-urlencoded',
    {
      name: 'form',
      write: (inner, sibling) => String(new URLSearchParams({ a: String(inner), b: sibling })),
      readBack: (bytes) => [...new URLSearchParams(String(bytes)).values()],
    },
  ],
  [
    reference.MULTIPART['content-type'],
    {
      name: 'multipart',
      write: (inner, sibling) =>
        reference.multipartOf([reference.named('a'), inner], [reference.named('b'), sibling]),
      readBack: async (bytes) => [...(await reference.formDataOf(bytes)).values()].map(String),
    },
  ],
  [
    'application/connect+proto',
    {
      name: 'envelope',
      takesBytes: true,
      write: (inner) => reference.envelope(gzipSync(proto([1, inner])), 1),
      readBack: (bytes) => protoFields(gunzipSync(bytes.subarray(5, 5 + bytes.readUInt32BE(1)))),
    },
  ],
];

function wrap(inner: Nest, wrapper: Wrapper, sibling: string): Nest {
  if (!inner.textual && !wrapper.takesBytes) {
    return wrap(wrap(inner, radix('base64'), ''), wrapper, sibling);
  }
  return {
    ...inner,
    shape: `${wrapper.name} > ${inner.shape}`,
    textual: !wrapper.givesBytes,
    write: (value) => Buffer.from(wrapper.write(inner.write(value), sibling)),
    async readBack(bytes) {
      const [content, other = sibling] = await wrapper.readBack(bytes);
      if (String(other) !== sibling) throw new Error(`${wrapper.name}: a sibling changed`);
      return inner.readBack(Buffer.from(content));
    },
  };
}

const filler = fc.oneof(
  awkwardText,
  fc.nat(130).map((count) => 'word '.repeat(26).slice(0, count)),
);

const leaf = fc.tuple(filler, filler).map(([head, tail]): Nest => {
  const around = (value: string) => `${head}<${value}>${tail}`;
  return {
    shape: JSON.stringify(around('')),
    textual: true,
    write: (value) => Buffer.from(around(value)),
    readBack: async (bytes) => String(bytes),
    expected: around,
  };
});

const layers = fc.array(fc.tuple(fc.constantFrom(...INNER), filler), { maxLength: 4 });
const contentCoding = fc.option(fc.constantFrom(...(['gzip', 'deflate', 'br', 'zstd'] as const)), {
  freq: 2,
});

export const nestedBodies = fc
  .tuple(leaf, layers, fc.constantFrom(...OUTER), filler, contentCoding)
  .map(([text, inner, [type, outer], sibling, encoding]) => {
    const content = inner.reduce((nest, [wrapper, other]) => wrap(nest, wrapper, other), text);
    const plain = wrap(content, outer, sibling);
    const nest = encoding ? wrap(plain, coding(encoding), '') : plain;
    const headers = {
      'content-type': type,
      'connect-content-encoding': 'gzip',
      'content-encoding': encoding ?? 'identity',
    };
    return { nest, headers, [fc.toStringMethod]: () => nest.shape };
  });
