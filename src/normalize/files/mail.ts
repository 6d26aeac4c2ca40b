import { join, type Part } from '../../wire/join.js';
import type { WireNode } from '../../wire/node.js';

/** How far before a part of a mail its headers may begin. */
const PART_HEADERS = 1024;

/** Whether the headers just before `start` say that base64 follows. */
export function isMailPart(text: string, start: number): boolean {
  const blocks = text.slice(Math.max(start - PART_HEADERS, 0), start).split(/\r?\n\r?\n/);
  const [headers = '', rest] = blocks.slice(-2);
  return rest === '' && /^content-transfer-encoding: *base64/im.test(headers);
}

export function isQuotedPrintable(node: WireNode): boolean {
  return /^content-transfer-encoding: *quoted-printable/im.test(node.text);
}

/** Quoted-printable breaks a long line anywhere, also inside a value. The breaks stay in the file. */
export function withoutSoftBreaks(node: WireNode): WireNode | undefined {
  const lines: Part[] = [];
  let from = 0;
  for (const { index, 0: softBreak } of node.text.matchAll(/=\r?\n/g)) {
    node.layer.budget.node();
    lines.push({ node, from, to: index });
    from = index + softBreak.length;
  }
  return from === 0 ? node : join([...lines, { node, from, to: node.text.length }]);
}
