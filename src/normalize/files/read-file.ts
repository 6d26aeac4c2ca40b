import type { Attachment } from '../../payload/passage.js';
import type { Reading } from '../../payload/reading.js';
import { utf16 } from '../../wire/containers/charset.js';
import { printableRuns } from '../residue.js';
import { fileKind, isMedia } from './signature.js';

/** Gives the texts of one attachment their addresses, or says why it cannot be read. */
export function readFile(file: Attachment, out: Reading): Promise<void> | undefined {
  const { node, message } = file;
  const kind = fileKind(node.bytes);
  const address = out.next('attachments');
  const label = { file, message, role: 'user' } as const;
  const wide = node.open(utf16);
  if (isMedia(kind)) out.media.push(kind);
  else if (wide)
    out.add(address, wide, { ...label, fixedLength: node.keepLength ? 'units' : undefined });
  else if (kind) out.unreadable.push(`it holds a ${kind} file`);
  else if (!node.bytes.includes(0)) {
    out.add(address, node, { ...label, fixedLength: node.keepLength ? 'bytes' : undefined });
  } else {
    const runs = printableRuns(node);
    if (runs)
      out.add(address, runs, { ...label, policy: 'residue', readonly: 'it is binary data' });
  }
  return undefined;
}
