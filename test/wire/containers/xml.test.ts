import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Budget, MESSAGE_LIMITS } from '../../../src/wire/budget.js';
import { readXml } from '../../../src/wire/containers/xml.js';
import { replacement } from '../../../src/wire/join.js';
import { WireNode } from '../../../src/wire/node.js';
import { rebuild } from '../../../src/wire/rebuild.js';
import { verifiedBytes } from '../../../src/wire/verify.js';

/** Takes every attribute, text and comment. */
function open(xml: Buffer | string) {
  const node = WireNode.of(Buffer.from(xml), new Budget(MESSAGE_LIMITS));
  readXml(node, {
    open: (tag, _, take) => tag.attributes.forEach(take),
    close() {},
    text: (_, take) => take(),
    comment() {},
  });
  return { node, leaves: node.inner?.members ?? [] };
}

const DOCUMENT = `<?xml version="1.0"?><é a = 'x>y' b="&quot;"><i/>ü&#x1F600;<![CDATA[<&>]]><!--c--></é >`;

describe('the XML container', () => {
  it('reads attributes, entities, CDATA and comments', () => {
    expect(open(DOCUMENT).leaves.map(({ text }) => text)).toEqual(['x>y', '"', 'ü😀<&>', 'c']);
  });

  it('writes any text into any leaf, and no byte outside it', () => {
    const text = fc.string({ unit: fc.constantFrom(...'<>&"\'\r\n\t\x01]a;#é😀'), minLength: 1 });
    fc.assert(
      fc.property(fc.nat(2), text, (index, value) => {
        const { node, leaves } = open(DOCUMENT);
        const { start, end } = leaves[index];
        const edited = verifiedBytes(node, rebuild([replacement(leaves[index], value)]));
        expect(open(edited).leaves[index].text).toBe(value);
        expect(edited.subarray(0, start)).toEqual(node.bytes.subarray(0, start));
        expect(edited.subarray(end - node.bytes.length)).toEqual(node.bytes.subarray(end));
      }),
      { seed: 1 },
    );
  });

  it.each(['<a>', '<a></b>', '<a b=">', '<a><![CDATA[x</a>', '<a/>text', `<${'a'.repeat(1e6)}`])(
    'refuses what is not well-formed (%#)',
    (xml) => expect(() => open(xml)).toThrow(/not well-formed/),
  );
});
