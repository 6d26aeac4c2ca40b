export type SpanAction = 'redact' | 'strip' | 'inject' | 'replace';

/** One change to the text at `contentAddress`, in UTF-16 code units, half open. */
export interface TransformSpan {
  source?: string;
  sourceId?: string;
  /**
   * `redact` and `strip` remove a value, and with it every copy of it in the message. `replace`
   * changes this place alone. `inject` adds text, and its `start` equals its `end`.
   */
  action: SpanAction;
  contentAddress: string;
  start: number;
  end: number;
  replacement?: string;
  reason?: string;
}

/** The address of a span that is recorded and never applied. */
export const AUDIT_ONLY_ADDRESS = 'webhook.flat';

export function isAuditOnlySentinelAddress(address: string): boolean {
  return address === AUDIT_ONLY_ADDRESS;
}

/** Whether any span asks for a change of bytes. An address that nobody knows counts. */
export function carriesRedaction(spans: readonly Pick<TransformSpan, 'contentAddress'>[]): boolean {
  return spans.some((span) => !isAuditOnlySentinelAddress(span.contentAddress));
}
