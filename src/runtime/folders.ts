import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';

export interface FolderFlags {
  dataDir?: string;
  caDir?: string;
}

const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve('lacuna-proxy/package.json'));

/** A file that ships with the package, such as `policies/default.yaml`. */
export function packageFile(path: string): string {
  return join(PACKAGE_ROOT, path);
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
