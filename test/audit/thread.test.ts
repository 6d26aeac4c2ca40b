import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { startThread } from '../../src/audit/thread.js';

const WORKING = `export default ({ name }) => {
  if (name === 'die') setTimeout(() => { throw new Error('died'); }, 20);
  return { value: name };
};`;
const BROKEN = `throw new Error('cannot load');`;

function moduleOf(source: string) {
  const folder = mkdtempSync(join(tmpdir(), 'lacuna-thread-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'thread.mjs');
  writeFileSync(file, source);
  return file;
}

it('fails to start when its module does not load', async () => {
  await expect(startThread(moduleOf(BROKEN), {})).rejects.toThrow('cannot load');
});

it('outlives a death between calls, and fails each call until its module loads again', async () => {
  const file = moduleOf(WORKING);
  const thread = await startThread<Record<string, () => Promise<string>>>(file, {});
  onTestFinished(() => thread.stop());
  writeFileSync(file, BROKEN);
  await thread.call('die');
  await sleep(300);
  for (let tries = 0; tries < 3; tries++) await expect(thread.call('ping')).rejects.toThrow();
  writeFileSync(file, WORKING);
  await expect.poll(() => thread.call('ping'), { timeout: 20_000 }).toBe('ping');
});
