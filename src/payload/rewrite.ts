import type { Edit } from '../wire/container.js';
import { SizeError, UnwritableError } from '../wire/errors.js';
import { textEdit } from '../wire/join.js';
import type { WireNode } from '../wire/node.js';
import { applyTextEdits, byPosition, type TextEdit } from '../wire/patch.js';
import { rebuild } from '../wire/rebuild.js';
import type { LiteralSet } from './literals.js';
import { addMark, merged, removedValues, type Mark, type Marks, type Writing } from './marks.js';
import { mirrored, textEditsOf, tiedEdits } from './passage-edits.js';
import type { Passage } from './passage.js';
import type { Reading } from './reading.js';
import type { Outgoing } from './wire-message.js';

export interface RewriteOptions {
  /** Passages that get their own marks and no others: text that the vendor wrote. */
  exempt?: ReadonlySet<Passage>;
  /** Edits of whole nodes. */
  edits?: readonly Edit[];
  /** The result is stored and never sent, so signatures do not matter, and a number can be zeros. */
  forStorage?: boolean;
}

/**
 * The one place where the bytes of a message change. It removes every copy of a distinctive value,
 * makes the edits, and reads the result back. It throws an UnwritableError when any of that fails.
 */
export function rewrite(reading: Reading, marks: Marks, options: RewriteOptions = {}): Outgoing {
  try {
    return write(reading, marks, options);
  } catch (error) {
    if (!(error instanceof SizeError)) throw error;
    // A compressed file has no room that could be measured beforehand, so it gets a second try.
    for (const [passage, list] of marks) {
      if (passage.file?.node.keepLength && !passage.fixedLength)
        marks.set(passage, list.map(terse));
    }
    return write(reading, marks, options);
  }
}

function terse(mark: Mark): Mark {
  const { rank, removes } = mark.writing;
  return removes ? { ...mark, writing: { rank, removes, texts: () => ['***'] } } : mark;
}

function write(reading: Reading, marks: Marks, options: RewriteOptions): Outgoing {
  const { exempt, forStorage = false } = options;
  const values = removedValues(marks);
  const open = (passage: Passage): boolean =>
    !exempt?.has(passage) && (forStorage || passage.policy !== 'signed');
  const byNode = spread(reading.passages.filter(open), marks, values);

  const edits = [...(options.edits ?? [])];
  for (const [passage, list] of marks) {
    const textEdits = writable(passage, textEditsOf(passage, merged(list)), forStorage);
    const own = textEdit(passage.node, textEdits);
    const checked = open(passage) && values.size > 0;
    if (checked && values.find(own.text ?? applyTextEdits(passage.text, textEdits)).length > 0) {
      throw new UnwritableError('a value would still be there after the edit');
    }
    edits.push(own);
    for (const edit of tiedEdits(passage, textEdits, own)) edits.push(edit);
    for (const copy of passage.copies ?? []) {
      const inCopy = byNode.has(copy) ? [] : mirrored(textEdits, passage.text, copy);
      if (inCopy.length > 0) edits.push(textEdit(copy, inCopy));
    }
  }
  if (edits.length > 0 && reading.sealed !== undefined && !forStorage) {
    throw new UnwritableError(reading.sealed);
  }
  return reading.wire.outgoing(rebuild(edits));
}

/** Marks the values wherever else they stand, and returns the passages by their nodes. */
function spread(
  passages: readonly Passage[],
  marks: Marks,
  values: LiteralSet<Writing>,
): Map<WireNode, Passage> {
  const copies = new Set<WireNode>();
  for (const passage of passages) passage.copies?.forEach((copy) => copies.add(copy));
  const byNode = new Map<WireNode, Passage>();
  for (const passage of passages) {
    if (copies.size > 0 && copies.has(passage.node)) byNode.set(passage.node, passage);
    if (values.size === 0) continue;
    for (const { start, end, entry } of values.find(passage.text)) {
      addMark(marks, passage, { start, end, writing: entry });
    }
  }
  for (const passage of copies.size > 0 ? passages : []) {
    const own = passage.copies && marks.get(passage)?.toSorted(byPosition);
    for (const copy of passage.copies ?? []) {
      const scanned = byNode.get(copy);
      if (!scanned) continue;
      const shared = mirrored(own ?? [], passage.text, copy);
      for (const mark of shared) addMark(marks, scanned, mark);
    }
  }
  return byNode;
}

function writable(passage: Passage, edits: TextEdit[], forStorage: boolean): TextEdit[] {
  const where = passage.place ?? passage.address;
  if (passage.readonly !== undefined) throw new UnwritableError(`${where}: ${passage.readonly}`);
  if (passage.node.kind === 'number') {
    if (forStorage) return [{ start: 0, end: passage.text.length, text: '0' }];
    if (/^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(applyTextEdits(passage.text, edits))) return edits;
    throw new UnwritableError(`${where}: the value is a JSON number, which cannot hold a mask`);
  }
  if (passage.policy === 'signed' && !forStorage) {
    throw new UnwritableError(`${where}: the service signed this text, so it cannot be edited`);
  }
  return edits;
}
