import type { Container } from '../container.js';
import { UnreadableError } from '../errors.js';
import { WireNode } from '../node.js';
import { toTextEdits } from '../patch.js';

const MARK = 2;

/** UTF-16 in either byte order, known by its byte-order mark, which stays. */
export const utf16: Container = {
  id: 'utf-16',
  parse(layer) {
    const { source } = layer;
    const mark = source.toString('hex', 0, MARK);
    if (mark !== 'fffe' && mark !== 'feff') return undefined;
    if (source.length % 2 === 1) throw new UnreadableError('the UTF-16 text ends in half a unit');
    layer.budget.decode(source.length);
    return WireNode.whole(layer, inOrderOf(source, source.subarray(MARK)).toString('utf16le'));
  },
  splice: (edits, { source }) =>
    edits
      .flatMap(({ node, patches }) => toTextEdits(node.bytes, patches))
      .map(({ start, end, text }) => ({
        start: MARK + 2 * start,
        end: MARK + 2 * end,
        bytes: inOrderOf(source, Buffer.from(text, 'utf16le')),
      })),
};

/** Converts between little-endian units and the byte order of `source`. */
function inOrderOf(source: Buffer, units: Buffer): Buffer {
  return source[0] === 0xff ? units : Buffer.from(units).swap16();
}
