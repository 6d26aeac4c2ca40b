import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { SinkSettings } from '../../policy/audit.js';
import type { AuditEvent } from '../event.js';
import type { Note } from '../record.js';

/** A record on its way to a sink. Captures never leave the store. */
export interface Outgoing {
  seq: number;
  kind: string;
  mac: string;
  content: AuditEvent | Note;
}

/** Read for each connection, so that a renewed certificate needs no reload. */
export async function tlsFiles(sink: SinkSettings, folder: string) {
  const read = (file?: string) =>
    file === undefined ? undefined : readFile(resolve(folder, file));
  return {
    ca: await read(sink.caFile),
    cert: await read(sink.certFile),
    key: await read(sink.keyFile),
  };
}
