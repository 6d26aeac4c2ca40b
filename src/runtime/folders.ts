import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { packageFile } from '../package.js';

export interface FolderFlags {
  dataDir?: string;
  caDir?: string;
}

export function dataDir(flags: FolderFlags): string {
  return resolve(flags.dataDir ?? envPaths('lacuna', { suffix: '' }).data);
}

/** Every command finds the CA by this rule. Only a checkout has a `certs` folder of its own. */
export function caDir(flags: FolderFlags): string {
  if (flags.caDir !== undefined) return resolve(flags.caDir);
  const inCheckout = flags.dataDir === undefined && existsSync(packageFile('certs/README.md'));
  return inCheckout ? packageFile('certs') : join(dataDir(flags), 'certs');
}
