import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const ROOT = dirname(createRequire(import.meta.url).resolve('lacuna-proxy/package.json'));

/**
 * A file that ships with the package, such as `policies/default.yaml`. Threads and browsers are given
 * the built files under `dist`, also when this module was loaded from its source.
 */
export function packageFile(path: string): string {
  return join(ROOT, path);
}
