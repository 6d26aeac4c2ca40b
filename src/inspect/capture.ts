import type { DecodedMessage } from '../normalize/decode.js';
import type { Meta } from '../normalize/format.js';
import { claim, unclaimedLeaves } from '../payload/claims.js';
import type { Reading } from '../payload/reading.js';
import { isDistinctive, LiteralSet } from '../payload/literals.js';
import { addMark, type Marks, type Writing } from '../payload/marks.js';
import type { Passage } from '../payload/passage.js';
import { rewrite } from '../payload/rewrite.js';
import type { Scope } from '../vault/scope.js';
import { UnreadableError, UnwritableError } from '../wire/errors.js';
import { replacement } from '../wire/join.js';
import type { WireNode } from '../wire/node.js';
import type { Hit } from './hits.js';
import { fixedWriting, maskWriting, RANK } from './masking.js';
import type { Rules } from './rules.js';
import type { Scanner } from './scanner.js';
import type { Capture } from './verdict.js';

/** A larger body is not stored. */
export const LARGEST_CAPTURE = 4 * 1024 * 1024;

const KEPT_HEADERS = [
  'content-type',
  'content-encoding',
  'connect-content-encoding',
  'grpc-encoding',
];
const MASK = fixedWriting('[REDACTED]', RANK.tokenize, true);
const EMPTY: Partial<Record<WireNode['kind'], string>> = {
  object: '{}',
  array: '[]',
  text: '',
  bytes: '',
};

export interface CaptureInput {
  rules: Rules;
  scanner: Scanner;
  scope: Scope;
  meta: Meta;
  /** The judges' hits, which a scan would not find again. */
  hits?: readonly (readonly [Passage, Hit])[];
  /** Values that were found elsewhere in the exchange. */
  values?: readonly string[];
  /** Whether a passage was left out of the message that was sent. */
  leftOut?: (passage: Passage) => boolean;
}

/** An opaque leaf is sent as it is, but a value that strayed into one is still not stored. */
function addOpaqueTexts(reading: Reading): void {
  const stored = {};
  for (const { node } of reading.passages) claim(node, stored);
  for (const node of [...reading.credentials, ...reading.attachments.map((file) => file.node)])
    claim(node, stored);
  const leaf = (node: WireNode): void => {
    claim(node, stored);
    if (!node.isText || node.encoding !== 'utf8' || !/[\d@]/.test(node.text)) return;
    const fixedLength = node.kind === 'bytes' ? 'bytes' : undefined;
    const address = reading.next('opaque');
    reading.passages.push({
      address,
      node,
      text: node.text,
      policy: 'residue',
      precise: true,
      fixedLength,
    });
  };
  for (const node of reading.opaques) unclaimedLeaves(node, stored, { leaf });
}

function marksOf(passages: readonly Passage[], input: CaptureInput): Marks {
  const { rules, scanner, scope } = input;
  const marks: Marks = new Map();
  const values = new LiteralSet<Writing>();
  for (const value of input.values ?? []) if (isDistinctive(value)) values.add(value, MASK);
  for (const [passage, hit] of input.hits ?? []) {
    addMark(marks, passage, { ...hit, writing: maskWriting({ ...hit, replacement: undefined }) });
  }
  for (const passage of passages) {
    const { text, key, precise, node } = passage;
    const hits = scanner.hits(rules.detectors, { text, key, precise, node });
    for (const hit of hits) addMark(marks, passage, { writing: maskWriting(hit), ...hit });
    const restored = passage.role === 'assistant' ? scope.written(text) : undefined;
    const others = [...values.find(text), ...scope.findValues(text), ...(restored ?? [])];
    if (input.leftOut?.(passage)) others.push({ start: 0, end: text.length, text });
    for (const { start, end } of others) addMark(marks, passage, { start, end, writing: MASK });
  }
  return marks;
}

/**
 * The body with all that any hook finds masked, whatever the hook's action, mode or stage, and with
 * no credential. It is undefined for a body that cannot be read whole, or cannot be masked.
 */
export function captureOf(decoded: DecodedMessage, input: CaptureInput): Capture | undefined {
  const { reading } = decoded;
  const { meta, scanner } = input;
  const { length } = reading.wire.body.bytes;
  if (length === 0 || length > LARGEST_CAPTURE || reading.unreadable.length > 0) return undefined;
  const edits = reading.credentials.flatMap((node) => {
    const empty = EMPTY[node.kind];
    return empty === undefined ? [] : replacement(node, empty);
  });
  try {
    addOpaqueTexts(reading);
    const { body } = rewrite(reading, marksOf(reading.passages, input), {
      edits,
      forStorage: true,
    });
    const headers = KEPT_HEADERS.flatMap((name): [string, string][] => {
      const value = meta.headers[name];
      return value === undefined ? [] : [[name, value]];
    });
    const url = `${meta.socket ? 'wss' : 'https'}://${meta.host}${scanner.scrubPath(meta.path)}`;
    return { direction: meta.direction, url, headers: Object.fromEntries(headers), body };
  } catch (error) {
    if (error instanceof UnwritableError || error instanceof UnreadableError) return undefined;
    throw error;
  }
}
