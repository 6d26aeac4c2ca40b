import { expect } from 'vitest';
import {
  applySpans,
  normalize,
  textProjection,
  type NormalizedPayload,
  type NormalizeOptions,
  type TransformSpan,
} from '../../src/index.js';

export const MAIL = 'jane.doe@corp-mail.com';
export const CARD = '4539 1488 0343 6467';

export function read(body: Buffer | string, options: Partial<NormalizeOptions> = {}) {
  return normalize(body, { direction: 'request', ...options });
}

export function texts(payload: NormalizedPayload) {
  return textProjection(payload).map(({ text }) => text);
}

/** A span for each place where a hook that looks for `value` would find it. */
export function spansOf(payload: NormalizedPayload, value: string, replacement = '[GONE]') {
  const spans: TransformSpan[] = [];
  for (const { address: contentAddress, text } of textProjection(payload)) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + 1)) {
      const end = start + value.length;
      spans.push({ action: 'redact', contentAddress, start, end, replacement });
    }
  }
  return spans;
}

/** The result of spans that have to apply. */
export async function applied(payload: NormalizedPayload, spans: TransformSpan[]) {
  const result = await applySpans(payload, spans);
  if (!result.ok) expect.fail(result.reason);
  return result;
}

/** The body with `value` taken out. It has to be found, and the edit has to apply. */
export async function redacted(
  body: Buffer | string,
  options: Partial<NormalizeOptions> = {},
  value = MAIL,
  replacement?: string,
) {
  const payload = await read(body, options);
  const spans = spansOf(payload, value, replacement);
  expect(payload.unreadable).toBeUndefined();
  expect(spans).not.toHaveLength(0);
  return (await applied(payload, spans)).body;
}
