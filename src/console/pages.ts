import { readFile } from 'node:fs/promises';
import { Hono } from 'hono';
import { packageFile } from '../package.js';

const FILES = [
  ['/', 'index.html', 'text/html'],
  ['/main.js', 'main.js', 'text/javascript'],
  ['/main.css', 'main.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

/** The console's own files. They hold no data, and the sign-in form is among them. */
export function pages(): Hono {
  const app = new Hono();
  for (const [path, name, type] of FILES) {
    app.get(path, async (c) => {
      const text = await readFile(packageFile(`dist/src/console/web/${name}`), 'utf8');
      return c.body(text, 200, { 'content-type': `${type}; charset=utf-8` });
    });
  }
  return app;
}
