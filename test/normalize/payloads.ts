import {
  applySpans,
  normalize,
  textProjection,
  type NormalizedPayload,
  type TransformSpan,
} from '../../src/index.js';
import type { Case } from '../support/cases.js';

export function payloadOf({ wire, url, headers, direction }: Case, body = wire) {
  return normalize(body, { url, headers, direction });
}

export function ask(url: string, body: unknown, headers?: Record<string, string>) {
  return normalize(JSON.stringify(body), { url, headers, direction: 'request' });
}

export function blocksOf(payload: NormalizedPayload) {
  return (payload.messages ?? []).flatMap((message) => message.content);
}

/** All that a payload shows of one kind of block, or of all kinds. */
export function shown(payload: NormalizedPayload, type?: string): string {
  const blocks = blocksOf(payload).filter((block) => type === undefined || block.type === type);
  const texts = blocks.map((block) => {
    if ('text' in block) return block.text;
    return block.type === 'tool_result' ? block.toolResult.output : JSON.stringify(block);
  });
  const others = type ? [] : [...(payload.inputs ?? []), JSON.stringify(payload.http) ?? ''];
  return [...texts, ...others].join('\n');
}

/** A span for each place where one of the values stands in a text that may be edited. */
export function spansFor(payload: NormalizedPayload, values: string[]): TransformSpan[] {
  return textProjection(payload)
    .filter(({ policy }) => policy !== 'signed')
    .flatMap(({ address, text }) =>
      values.flatMap((value) =>
        [...text.matchAll(new RegExp(value.replace(/\W/g, '\\$&'), 'g'))].map(({ index }) => ({
          action: 'replace' as const,
          contentAddress: address,
          start: index,
          end: index + value.length,
          replacement: '[GONE]',
        })),
      ),
    );
}

/** The body with the values taken out. */
export async function rewritten(payload: NormalizedPayload, ...values: string[]) {
  const result = await applySpans(payload, spansFor(payload, values));
  if (!result.ok) throw new Error(result.reason);
  return result;
}
