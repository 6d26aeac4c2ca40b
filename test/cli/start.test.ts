import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { MAIN, startLacuna } from '../support/lacuna.js';
import { startUpstream } from '../support/upstream.js';

const folder = mkdtempSync(join(tmpdir(), 'lacuna-start-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

it.each([
  ['its data folder', []],
  ['a folder of its own', ['--ca-dir', join(folder, "it's $(here)")]],
])('prints a line that puts a shell behind this proxy, with the CA in %s', async (_, args) => {
  const upstream = await startUpstream();
  onTestFinished(() => upstream.close());
  const proxy = await startLacuna({ upstream, args });
  onTestFinished(() => proxy.close());

  const script = [
    'lacuna() { "$NODE" "$MAIN" "$@"; }',
    /eval ".*"/.exec(proxy.log())[0],
    'lacuna doctor --ca-file "$CA" --host api.openai.com',
  ];
  const env = { HOME: folder, NODE: process.execPath, MAIN, CA: proxy.caFile };
  const { stdout } = await promisify(execFile)('/bin/sh', ['-c', script.join('\n')], { env });
  expect(stdout).toContain(`HTTPS_PROXY names 127.0.0.1:${proxy.address.port}`);
  expect(stdout).toContain('api.openai.com answered 200');
  expect(existsSync(/one command: (.*)/.exec(proxy.log())[1])).toBe(true);
});
