import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { expect, it } from 'vitest';
import { openVaultRows } from '../../src/store/vault-table.js';
import { storeContract } from './contract.js';
import { closedAfterTest, emptyFolder, newSqlite } from './locations.js';

const ROW = { id: 'a', sealed: Buffer.from('a'), expiresAt: Date.now() + 3_600_000 };

storeContract(newSqlite);

it('keeps its folder and files private', async () => {
  const dataDir = join(emptyFolder(), 'data');
  await closedAfterTest(openVaultRows({ dataDir }));
  const modes = readdirSync(dataDir).map((name) => statSync(join(dataDir, name)).mode & 0o777);
  expect(modes).toEqual([0o600, 0o600, 0o600]);
  expect(statSync(dataDir).mode & 0o777).toBe(0o700);
});

it('waits for a lock without blocking the thread', async () => {
  const dataDir = emptyFolder();
  const vault = await closedAfterTest(openVaultRows({ dataDir }));
  const other = new Sqlite(join(dataDir, 'vault.db')).exec('begin immediate');
  await Promise.all([vault.put('s', 'o', [ROW], 10), sleep(50).then(() => other.close())]);
  expect((await vault.since('s', 0)).rows).toEqual([ROW]);
});

it('names a file that is not a database', async () => {
  const dataDir = emptyFolder();
  writeFileSync(join(dataDir, 'vault.db'), 'not a database, but long enough to be read as one');
  await expect(openVaultRows({ dataDir })).rejects.toThrow(/vault store at .*not a database/);
});

it('refuses a database that is not a PostgreSQL URL, without repeating it', async () => {
  const opening = openVaultRows({
    dataDir: emptyFolder(),
    database: 'mysql://a:hunter2@127.0.0.1',
  });
  await expect(opening).rejects.toThrow(/^the database must be a URL such as [^ ]+name$/);
});
