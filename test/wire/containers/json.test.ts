import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Budget, MESSAGE_LIMITS } from '../../../src/wire/budget.js';
import { json } from '../../../src/wire/containers/json.js';
import { textEdit } from '../../../src/wire/join.js';
import { WireNode } from '../../../src/wire/node.js';
import { rebuild } from '../../../src/wire/rebuild.js';
import { verifiedBytes } from '../../../src/wire/verify.js';

const nodeOf = (bytes) => WireNode.of(Buffer.from(bytes), new Budget(MESSAGE_LIMITS));

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

describe('long JSON strings', () => {
  const valid = ['\\"', '\\\\', '\\n', '\\u00e9', '\\ud83d\\ude00', '\\/', ' ', 'é', '😀', 'word'];
  const broken = ['"', '\\', '\\ ', '\\u00 9', '\n'];
  const fill = fc.constantFrom(1, 23, 47, 48, 49, 8190, 8192, 17_000).map((n) => 'x'.repeat(n));
  const written = fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...valid), weight: 30 },
        { arbitrary: fill, weight: 8 },
        { arbitrary: fc.constantFrom(...broken), weight: 1 },
      ),
      { maxLength: 40, size: 'max' },
    )
    .map((parts) => parts.join(''));

  it('are read and refused as JSON.parse does, as values and as keys', () => {
    const seen = { read: 0, refused: 0 };
    fc.assert(
      fc.property(written, (string) => {
        const text = `{"${string}":"${string}","next":1}`;
        const expected = parsed(text);
        const root = nodeOf(text).open(json);
        seen[expected ? 'read' : 'refused']++;
        expect(root === undefined).toBe(expected === undefined);
        if (!expected) return;
        const [value] = Object.keys(expected);
        expect(root.members.map(({ key, text }) => [key, text])).toEqual([
          [value, value],
          ['next', '1'],
        ]);
        expect(root.members[0].bytes.equals(Buffer.from(value))).toBe(true);
      }),
      { seed: 1, numRuns: 600 },
    );
    expect(Math.min(seen.read, seen.refused)).toBeGreaterThan(100);
  });

  it('keep bytes that are not UTF-8', () => {
    const content = Buffer.from(`${'caf\xe9 '.repeat(5000)}`, 'latin1');
    const root = nodeOf(Buffer.concat([Buffer.from('["'), content, Buffer.from('"]')])).open(json);
    expect(root.members[0].bytes.equals(content)).toBe(true);
  });

  it('are refused when they do not end', () => {
    expect(nodeOf(`["${'\\"'.repeat(100)}`).open(json)).toBeUndefined();
    expect(nodeOf(`["${'x'.repeat(100)}\\`).open(json)).toBeUndefined();
  });
});

describe('reading an edit back', () => {
  const long = 'A sentence that is long enough to be passed over, if it is the same. ';
  const text = JSON.stringify({ before: { text: long }, edited: `${long}\nsecret`, after: [long] });

  /** Masks the secret, with `fault` as one more patch of the body. */
  function edited(fault?: { at: number; length: number; bytes: string }) {
    const body = nodeOf(text);
    const leaf = body.open(json).member('edited');
    const start = leaf.text.indexOf('secret');
    const rebuilt = rebuild([textEdit(leaf, [{ start, end: start + 6, text: '[mask]!' }])]);
    const patches = [...rebuilt.patches.get(body)];
    if (fault) {
      const { at, length, bytes } = fault;
      patches.push({ start: at, end: at + length, bytes: Buffer.from(bytes) });
    }
    patches.sort((a, b) => a.start - b.start);
    const faulty = { ...rebuilt, patches: new Map([...rebuilt.patches, [body, patches]]) };
    return verifiedBytes(body, faulty).toString();
  }

  it('takes an edit that changed its leaf alone', () => {
    expect(edited()).toBe(text.replace('secret', '[mask]!'));
  });

  it('notices a change to any other byte', () => {
    const secret = text.indexOf('secret');
    for (let at = 0; at < text.length; at++) {
      if (at >= secret && at < secret + 6) continue;
      for (const bytes of ['', '#', `${text[at]}#`]) {
        expect(() => edited({ at, length: 1, bytes }), `${bytes} at ${at}`).toThrow(/read back/);
      }
    }
  });
});
