import type { Container } from '../container.js';
import { WireNode } from '../node.js';
import { quotedPatch, unquote } from './quoted.js';

/** A string, a quoted sheet name, a bracketed column name, or a number too long to be a row's. */
const TOKEN = /"([^"]*(?:""[^"]*)*)"|'[^']*'|\[[^[\]]*\]|(?<![\w.$\x80-\xff])(\d{8,})(?![\w.%])/g;

/** The constants of a spreadsheet formula. A number that is edited becomes a string. */
export const formula: Container = {
  id: 'formula',
  parse(layer) {
    const { source } = layer;
    const root = new WireNode(layer, undefined, 'array', 0, source.length);
    for (const { index, 1: string, 2: number } of source.toString('latin1').matchAll(TOKEN)) {
      if (number !== undefined) root.add('', 'bytes', index, index + number.length);
      if (string === undefined) continue;
      root.add('', 'bytes', index + 1, index + 1 + string.length).escaped = true;
    }
    return root;
  },
  unescape: unquote,
  splice: (edits) => edits.map((edit) => quotedPatch(edit, /^/)),
};
