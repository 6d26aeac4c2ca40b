import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve('lacuna-proxy/package.json'));

/** A thread and a browser need the built file, also when this module was loaded from its source. */
export function builtFile(name: string): string {
  return join(PACKAGE_ROOT, 'dist/src/console', name);
}
