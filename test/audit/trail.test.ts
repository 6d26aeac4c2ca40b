import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { newSqlite } from '../store/locations.js';
import { openDirect } from './setup.js';
import { trailContract } from './trail-contract.js';

trailContract(newSqlite);

it('outlives files that cannot grow, says what it could not store, and still verifies', async () => {
  const location = await newSqlite();
  const recorder = [process.execPath, join(import.meta.dirname, 'recorder.mjs')];
  const args = [JSON.stringify(location), join(location.dataDir, 'audit.jsonl'), 'a', '200'];
  const limited = ['-c', 'ulimit -f 1000 && exec "$@"', 'sh', ...recorder, ...args];
  const { status, stderr } = spawnSync('sh', limited, { encoding: 'utf8' });
  expect(status).toBe(0);
  expect(stderr).toContain('the audit store cannot be written');
  expect(stderr).toContain('the audit log cannot be written');
  expect(stderr).toMatch(/"queued":[1-9].*closed with records that are not stored/);
  expect(await (await openDirect(location)).problems()).toEqual([]);
});
