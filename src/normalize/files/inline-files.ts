import { claim } from '../../payload/claims.js';
import type { Label } from '../../payload/reading.js';
import { spliceInPlace, type Container } from '../../wire/container.js';
import { looseBase64 } from '../../wire/containers/radix.js';
import { WireNode } from '../../wire/node.js';
import type { FileReading } from './file-reading.js';
import { isMailPart, isQuotedPrintable, withoutSoftBreaks } from './mail.js';
import { fileKind } from './signature.js';

const START =
  /(?<=;base64,)[A-Za-z\d+/]{16}|(?<=\n\r?\n)[A-Za-z\d+/]{12}|(?<![A-Za-z\d+/])[A-Za-z\d+/]{60}/g;
const RUN = /[A-Za-z\d+/]*={0,2}/y;
const NEXT_LINE = /\r?\n([A-Za-z\d+/]{1,76}={0,2})(?=[\r\n"'<)]|$)/y;
/** MIME and the `base64` command wrap at 76 characters, and PEM at 64. */
const WIDTHS = [64, 72, 76];

function runEnd(text: string, start: number): number {
  RUN.lastIndex = start;
  const width = RUN.exec(text)?.[0].length ?? 0;
  let end = start + width;
  for (let full = WIDTHS.includes(width); full && text[end - 1] !== '=';) {
    NEXT_LINE.lastIndex = end;
    const line = NEXT_LINE.exec(text)?.[1];
    if (line === undefined || line.length % 4 !== 0) break;
    end = NEXT_LINE.lastIndex;
    full = line.length === width;
  }
  return end;
}

/** A text cut at the files that stand in it in base64, as in Markdown, HTML, a notebook or a mail. */
const inlineFiles: Container = {
  id: 'inline-files',
  parse(layer) {
    const text = layer.source.toString('latin1');
    let root: WireNode | undefined;
    let from = 0;
    START.lastIndex = 0;
    for (let match; (match = START.exec(text));) {
      const start = match.index;
      const end = runEnd(text, start);
      START.lastIndex = end;
      const head = Buffer.from(text.slice(start, Math.min(end, start + 400)), 'base64');
      if (!text.endsWith(';base64,', start) && !fileKind(head) && !isMailPart(text, start))
        continue;
      root ??= new WireNode(layer, undefined, 'array', 0, text.length);
      root.add('text', 'bytes', from, start);
      from = root.add('file', 'bytes', start, end).end;
    }
    root?.add('text', 'bytes', from, text.length);
    return root;
  },
  splice: spliceInPlace,
};

/** Reads a text that holds files, so that no rule is tried on their base64. False if it holds none. */
export function readInlineFiles(file: FileReading, node: WireNode, label: Label): boolean {
  const root = node.end - node.start < 24 ? undefined : node.open(inlineFiles);
  const mail = root !== undefined && isQuotedPrintable(node);
  for (const part of root?.members ?? []) {
    const inner = part.key === 'file' ? part.open(looseBase64) : undefined;
    if (inner) {
      inner.keepLength = label.fixedLength !== undefined;
      file.attach({ node: inner });
    } else {
      claim(part, file.out);
      file.add(mail ? withoutSoftBreaks(part) : part, label);
    }
  }
  return root !== undefined;
}
