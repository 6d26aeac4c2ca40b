import fc from 'fast-check';
import { Budget, MESSAGE_LIMITS } from '../../src/wire/budget.js';
import { textEdit } from '../../src/wire/join.js';
import { WireNode } from '../../src/wire/node.js';
import { rebuild } from '../../src/wire/rebuild.js';
import { verifiedBytes } from '../../src/wire/verify.js';
import { awkwardText } from './reference.js';

export const nodeOf = (bytes: Buffer) => WireNode.of(bytes, new Budget(MESSAGE_LIMITS));

/** Long enough to take a length prefix over 127 at times. */
const stretch = fc.oneof(
  awkwardText,
  awkwardText,
  fc.nat(200).map((n) => 'x'.repeat(n)),
);

/** Texts in three stretches each. Where there is a fourth, it takes the place of the middle one. */
export const editedTexts = fc.array(
  fc.tuple(awkwardText, stretch, awkwardText, fc.option(stretch)),
  { minLength: 1, maxLength: 4 },
);

export type EditedText = [head: string, old: string, tail: string, fresh: string | null];

export const before = ([head, old, tail]: EditedText) => head + old + tail;
export const after = ([head, old, tail, fresh]: EditedText) => head + (fresh ?? old) + tail;

/** The bytes of `root` once each leaf has had its edit. */
export function edited(root: WireNode, leaves: readonly WireNode[], texts: EditedText[]) {
  const edits = texts.flatMap(([{ length: start }, old, , text], index) =>
    text === null ? [] : textEdit(leaves[index], [{ start, end: start + old.length, text }]),
  );
  return verifiedBytes(root, rebuild(edits));
}

/** What the modules of a folder export that has this method, so that a new one is tested at once. */
export function exported<T extends { id: string }>(modules: Record<string, unknown>, key: keyof T) {
  const values = Object.values(modules).flatMap((module) => Object.values(module as object));
  return values.filter((value): value is T => typeof value?.[key] === 'function');
}
