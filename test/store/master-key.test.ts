import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { findMasterKey, loadMasterKey, requireMasterKey } from '../../src/store/master-key.js';
import { emptyFolder } from './locations.js';

afterEach(() => vi.unstubAllEnvs());

it('makes one private, versioned file and keeps to it', () => {
  const dataDir = emptyFolder();
  const key = loadMasterKey({ dataDir });
  const file = join(dataDir, 'master.key');
  expect(key).toHaveLength(32);
  expect(loadMasterKey({ dataDir })).toEqual(key);
  expect(readdirSync(dataDir)).toEqual(['master.key']);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, 'utf8')).toBe(`lacuna-key-1:${key.toString('base64url')}\n`);
});

it('creates nothing for a command that only reads', () => {
  const dataDir = emptyFolder();
  expect(findMasterKey({ dataDir })).toBeUndefined();
  expect(() => requireMasterKey({ dataDir })).toThrow(/no master key at .*LACUNA_KEY/);
  expect(readdirSync(dataDir)).toEqual([]);
});

it.each(['hex', 'base64', 'base64url'] as const)('reads %s as an editor saves it', (encoding) => {
  const dataDir = emptyFolder();
  const keyFile = join(dataDir, 'key');
  const key = randomBytes(32);
  writeFileSync(keyFile, `\uFEFF${key.toString(encoding)}\r\n`);
  expect(loadMasterKey({ dataDir, keyFile })).toEqual(key);
});

it('prefers the variable, and makes no file in place of a named one', () => {
  const location = { dataDir: emptyFolder(), keyFile: join(emptyFolder(), 'absent') };
  expect(() => loadMasterKey(location)).toThrow(/cannot read the master key.*absent/);
  vi.stubEnv('LACUNA_KEY', 'ab'.repeat(32));
  expect(loadMasterKey(location)).toEqual(Buffer.alloc(32, 0xab));
});

it.each(['', 'hunter2', `lacuna-key-2:${'a'.repeat(43)}`])('refuses the key %j', (text) => {
  vi.stubEnv('LACUNA_KEY', text);
  expect(() => loadMasterKey({ dataDir: emptyFolder() })).toThrow(/^LACUNA_KEY does not hold/);
});
