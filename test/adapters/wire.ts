import protobufjs from 'protobufjs';
import { applySpans, normalize, textProjection, type NormalizeOptions } from '../../src/index.js';

type Value = string | number | Buffer | Fields | Value[];
export interface Fields {
  [field: string]: Value;
}

/** A protobuf message. A key may be a path, such as `2.9.1`, and a list is a repeated field. */
export function proto(fields: Fields): Buffer {
  const writer = protobufjs.Writer.create();
  for (const [path, given] of Object.entries(fields)) {
    const [field, ...rest] = path.split('.');
    for (const value of rest.length > 0 ? [{ [rest.join('.')]: given }] : [given].flat()) {
      if (typeof value === 'number') writer.uint32(Number(field) << 3).uint64(value);
      else {
        const plain = typeof value === 'string' || Buffer.isBuffer(value);
        writer.uint32((Number(field) << 3) | 2);
        writer.bytes(plain ? Buffer.from(value) : proto(value as Fields));
      }
    }
  }
  return Buffer.from(writer.finish());
}

export function envelope(payload: Buffer, flags = 0): Buffer {
  const header = Buffer.of(flags, 0, 0, 0, 0);
  header.writeUInt32BE(payload.length, 1);
  return Buffer.concat([header, payload]);
}

export function protoStream(...messages: Fields[]): Buffer {
  return Buffer.concat(messages.map((message) => envelope(proto(message))));
}

export function events(...frames: unknown[]): string {
  return frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join('');
}

/** Redacts each value wherever the projection shows it. */
export async function redact(body: Buffer | string, options: NormalizeOptions, values: string[]) {
  const payload = await normalize(body, options);
  const spans = textProjection(payload).flatMap(({ address, text }) =>
    values.flatMap((value) =>
      [...text.matchAll(new RegExp(value.replace(/\W/g, '\\$&'), 'g'))].map(({ index }) => ({
        action: 'redact' as const,
        contentAddress: address,
        start: index,
        end: index + value.length,
      })),
    ),
  );
  return { payload, spans, result: await applySpans(payload, spans) };
}

/** The body with the values redacted. It throws where that is refused. */
export async function redacted(...call: Parameters<typeof redact>): Promise<Buffer> {
  const { result } = await redact(...call);
  if (!result.ok) throw new Error(result.reason);
  return result.body;
}
