import { readFileSync } from 'node:fs';
import { canonicalHost } from '../normalize/hosts.js';
import type { Address } from '../proxy/origin.js';
import { UsageError } from '../wire/errors.js';
import type { FolderFlags } from './folders.js';

/** The flags that `start` and `run` share, as the command line gives them. */
export interface ServeFlags extends FolderFlags {
  policy?: string;
  database?: string;
  keyFile?: string;
  auditLog?: string;
  upstreamCa?: string;
  connectTo?: string[];
  upstreamProxy?: string;
  upstreamBypass?: string;
  crlUrl?: string;
}

export interface StartFlags extends ServeFlags {
  listen: string;
  admin: string;
  adminToken?: string;
  adminHost?: string[];
  gateway?: string;
  users?: string;
}

/** Port 0 asks for any free port. */
export function listenAddress(flag: string, text: string): Address {
  const [, host, port] = /^(\[[\da-f:.]+\]|[^:\s/]+):(\d{1,5})$/i.exec(text.trim()) ?? [];
  if (host === undefined || Number(port) > 65535) {
    throw new UsageError(`${flag} takes HOST:PORT, such as 127.0.0.1:8080, and not "${text}"`);
  }
  return { host: canonicalHost(host), port: Number(port) };
}

/** Reads a file that a flag or an argument names. `-` is standard input. */
export function readInput(file: string): Buffer {
  try {
    return readFileSync(file === '-' ? 0 : file);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new UsageError(`cannot read ${file}: ${code === 'ENOENT' ? 'no such file' : message}`);
  }
}

export function readRoots(file: string | undefined): string[] | undefined {
  if (file === undefined) return undefined;
  const roots = readInput(file)
    .toString()
    .match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  if (!roots) throw new UsageError(`${file} holds no certificate in PEM form`);
  return roots;
}
