import { afterAll, beforeAll } from 'vitest';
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
