import { afterAll, beforeAll } from 'vitest';
import { chainContract } from '../audit/chain-contract.js';
import { readerContract } from '../audit/reader-contract.js';
import { trailContract } from '../audit/trail-contract.js';
import { storeContract } from '../store/contract.js';
import { emptyFolder } from '../store/locations.js';
import { startPostgres, type Postgres } from '../support/postgres.js';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

async function newPostgres() {
  return { dataDir: emptyFolder(), database: await postgres.createDatabase() };
}

storeContract(newPostgres);
chainContract(newPostgres);
readerContract(newPostgres);
trailContract(newPostgres);
