import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import protobufjs from 'protobufjs';

const MAX_DEPTH = 24;

function jsonStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (value === null || typeof value !== 'object') return [];
  return Object.values(value).flatMap(jsonStrings);
}

/** The payloads of Connect or gRPC envelopes, inflated. It throws unless the lengths add up. */
export function unenvelope(bytes: Buffer): Buffer[] {
  const payloads = [];
  for (let at = 0; at < bytes.length;) {
    const end = at + 5 + bytes.readUInt32BE(at + 1);
    if (end > bytes.length) throw new Error('an envelope is cut');
    const payload = bytes.subarray(at + 5, end);
    payloads.push(bytes[at] & 1 ? gunzipSync(payload) : payload);
    at = end;
  }
  return payloads;
}

function protobufFields(bytes: Buffer): Buffer[] {
  const reader = protobufjs.Reader.create(bytes);
  const fields = [];
  while (reader.pos < reader.len) {
    const type = reader.uint32() & 7;
    if (type === 2) fields.push(Buffer.from(reader.bytes()));
    else reader.skipType(type);
  }
  return fields;
}

const DECODERS: ((bytes: Buffer, text: string) => (Buffer | string)[])[] = [
  (bytes) => [gunzipSync(bytes)],
  (bytes) => [brotliDecompressSync(bytes)],
  unenvelope,
  protobufFields,
  (_, text) => jsonStrings(JSON.parse(text)),
  // Events, JSON lines, counted frames, SignalR's records, and the parts of a multipart body.
  // eslint-disable-next-line no-control-regex
  (_, text) => text.split(/[\r\n\x1e]+/).flatMap((line) => /[[{].*[\]}]/.exec(line) ?? []),
  (_, text) => (/^\S+=\S*$/.test(text) ? [...new URLSearchParams(text).values()] : []),
  (_, text) => (/^(?:[\da-f]{2})+$/i.test(text) ? [Buffer.from(text, 'hex')] : []),
  (_, text) => {
    const encoded = /^(?:data:[^,]*,)?([\w+/-]{8,}={0,2})$/.exec(text);
    return encoded ? [Buffer.from(encoded[1], 'base64')] : [];
  },
];

/** Every text that a body holds in any layer. It shares no code with the proxy's containers. */
export function peel(body: Buffer): string[] {
  const texts = new Set<string>();
  const visit = (bytes: Buffer, depth: number) => {
    const text = bytes.toString();
    if (texts.has(text) || depth > MAX_DEPTH) return;
    texts.add(text);
    for (const decoder of DECODERS) {
      let parts: (Buffer | string)[];
      try {
        parts = decoder(bytes, text);
      } catch {
        continue;
      }
      for (const part of parts) visit(Buffer.from(part), depth + 1);
    }
  };
  visit(body, 0);
  return [...texts];
}

export function holds(body: Buffer, value: string): boolean {
  return peel(body).some((text) => text.includes(value));
}
