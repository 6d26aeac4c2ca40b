import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Kysely } from 'kysely';
import { openStore } from './open.js';
import { inGroups, type Store, type StoreLocation } from './store.js';
import type { VaultRow, VaultRows } from './vault-rows.js';
import { VAULT_SCHEMA, type VaultTables } from './vault-schema.js';

type Db = Kysely<VaultTables>;

/** With `masterKey`, a store that was made with another key is refused. */
export async function openVaultRows(
  location: StoreLocation,
  masterKey?: Uint8Array,
): Promise<VaultRows & Pick<Store<VaultTables>, 'name' | 'scrub' | 'close'>> {
  const store = await openStore<VaultTables>(location, VAULT_SCHEMA, { masterKey });
  // Compiled once, because every request runs it.
  const versionQuery = scopeState(store.db, '').compile();

  return {
    async since(scope, version) {
      const query = { ...versionQuery, parameters: [scope] };
      const { rows } = await store.db.executeQuery<{ version: number }>(query);
      if ((rows[0]?.version ?? 0) === version) return { version, reset: false, rows: [] };
      return store.read((db) => changes(db, scope, version));
    },
    async put(scope, owner, rows, maxRows) {
      if (rows.length === 0) return;
      await store.write(scope, async (db) => {
        const version = await bump(db, scope);
        await upsert(db, { scope, owner, version }, rows);
        if (await evict(db, scope, maxRows)) await markReset(db, scope, version);
      });
    },
    sweep: (now) => sweep(store, now),
    erase: (owner) => erase(store, owner),
    name: store.name,
    scrub: (anySize) => store.scrub(anySize),
    close: () => store.close(),
  };
}

function scopeState(db: Db, scope: string) {
  return db.selectFrom('vault_scopes').select(['version', 'reset_at']).where('scope', '=', scope);
}

async function changes(db: Db, scope: string, known: number): ReturnType<VaultRows['since']> {
  const state = (await scopeState(db, scope).executeTakeFirst()) ?? { version: 0, reset_at: 0 };
  // A reader is ahead of the store only when the database was restored from a backup.
  const reset = known > 0 && (state.reset_at > known || state.version < known);
  const rows = await db
    .selectFrom('vault_rows')
    .select(['id', 'sealed', 'expires_at as expiresAt'])
    .where('scope', '=', scope)
    .where('version', '>', reset ? 0 : known)
    .where('expires_at', '>', Date.now())
    .orderBy('version')
    .execute();
  return { version: state.version, reset, rows };
}

/** Unlike a sequence, a counter that is bumped under the scope's lock commits in order. */
async function bump(db: Db, scope: string): Promise<number> {
  const { version } = await db
    .insertInto('vault_scopes')
    .values({ scope, version: 1, reset_at: 0 })
    .onConflict((conflict) =>
      conflict
        .column('scope')
        .doUpdateSet((eb) => ({ version: eb('vault_scopes.version', '+', 1) })),
    )
    .returning('version')
    .executeTakeFirstOrThrow();
  return version;
}

async function markReset(db: Db, scope: string, version: number): Promise<void> {
  await db
    .updateTable('vault_scopes')
    .set({ reset_at: version })
    .where('scope', '=', scope)
    .execute();
}

async function upsert(
  db: Db,
  shared: { scope: string; owner: string; version: number },
  rows: readonly VaultRow[],
): Promise<void> {
  // PostgreSQL refuses a statement that writes one row twice.
  const distinct = [...new Map(rows.map((row) => [row.id, row])).values()];
  for (const group of inGroups(distinct)) {
    const values = group.map(({ id, sealed, expiresAt }) => ({
      ...shared,
      id,
      sealed,
      expires_at: Math.ceil(expiresAt),
    }));
    await db
      .insertInto('vault_rows')
      .values(values)
      .onConflict((conflict) =>
        conflict.columns(['scope', 'id']).doUpdateSet((eb) => ({
          owner: eb.ref('excluded.owner'),
          version: eb.ref('excluded.version'),
          sealed: eb.ref('excluded.sealed'),
          expires_at: eb.ref('excluded.expires_at'),
        })),
      )
      .execute();
  }
}

async function evict(db: Db, scope: string, maxRows: number): Promise<boolean> {
  const inScope = db.selectFrom('vault_rows').where('scope', '=', scope);
  const { count } = await inScope
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  if (count <= maxRows) return false;
  const nearestToExpiry = inScope
    .select('id')
    .orderBy('expires_at')
    .orderBy('version')
    // An eviction makes every process read the scope anew, so it leaves room for more rows to come.
    .limit(count - maxRows + Math.floor(maxRows / 10));
  await db
    .deleteFrom('vault_rows')
    .where('scope', '=', scope)
    .where('id', 'in', nearestToExpiry)
    .execute();
  return true;
}

/** Goes scope by scope, so that requests are served in between. Readers know what has expired. */
async function sweep(store: Store<VaultTables>, now: number): Promise<void> {
  const time = Math.floor(now);
  const expired = store.db.selectFrom('vault_rows').select('id').where('expires_at', '<=', time);
  const scopes = await store.db
    .selectFrom('vault_scopes')
    .select('scope')
    .where((eb) => eb.exists(expired.where('scope', '=', eb.ref('vault_scopes.scope'))))
    .execute();
  for (const { scope } of scopes) {
    await store.write(scope, (db) =>
      db
        .deleteFrom('vault_rows')
        .where('scope', '=', scope)
        .where('expires_at', '<=', time)
        .execute(),
    );
    await nextTurn();
  }
}

async function erase(store: Store<VaultTables>, owner: string): Promise<number> {
  const owned = store.db.selectFrom('vault_rows').where('owner', '=', owner);
  let erased = 0;
  for (const { scope } of await owned.select('scope').distinct().execute()) {
    erased += await store.write(scope, async (db) => {
      await markReset(db, scope, await bump(db, scope));
      const { numDeletedRows } = await db
        .deleteFrom('vault_rows')
        .where('scope', '=', scope)
        .where('owner', '=', owner)
        .executeTakeFirstOrThrow();
      return Number(numDeletedRows);
    });
  }
  return erased;
}
