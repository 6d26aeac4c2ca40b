import type { BodyInput, NormalizeOptions } from './normalize/describe.js';
import { normalizeWith } from './normalize/normalize.js';
import type { NormalizedPayload, Usage } from './payload/payload.js';
import { registry } from './registry.js';

export type { NormalizeOptions } from './normalize/describe.js';
export { applySpans, type ApplyResult } from './payload/apply-spans.js';
export { textProjection } from './payload/link.js';
export type {
  ContentBlock,
  Message,
  NormalizedPayload,
  Segment,
  Usage,
} from './payload/payload.js';
export {
  carriesRedaction,
  isAuditOnlySentinelAddress,
  type TransformSpan,
} from './payload/span.js';

/**
 * Reads a request or an answer of any service into one shape. A body that cannot be read gives a
 * payload whose `unreadable` says why.
 *
 * @example
 * const payload = await normalize(body, { url: 'https://api.openai.com/v1/responses', direction: 'request' });
 */
export function normalize(body: BodyInput, options: NormalizeOptions): Promise<NormalizedPayload> {
  return normalizeWith(registry, body, options);
}

/**
 * The token counts of an answer, whole or streamed, or undefined when it has none.
 *
 * @example
 * const usage = await extractUsage(answer, { adapter: 'anthropic' });
 */
export async function extractUsage(
  body: BodyInput,
  options: Omit<NormalizeOptions, 'direction'> = {},
): Promise<Usage | undefined> {
  return (await normalize(body, { ...options, direction: 'response' })).usage;
}
