/** One sealed entry of the vault. The store cannot read it. */
export interface VaultRow {
  id: string;
  sealed: Uint8Array;
  /** Milliseconds since the epoch. */
  expiresAt: number;
}

/**
 * The vault's rows, grouped by scope: an opaque name for one user at one service. Every process on
 * the same database sees a write once its promise has resolved.
 */
export interface VaultRows {
  /**
   * The live rows written to a scope after `version`, and the version to ask with next. A version of
   * 0 gives all. `reset` says that rows were erased or evicted since, and that `rows` holds all that
   * is left. This runs for every request, and nearly always finds nothing.
   */
  since(
    scope: string,
    version: number,
  ): Promise<{ version: number; reset: boolean; rows: VaultRow[] }>;
  /** Adds or overwrites rows in one transaction. Past `maxRows`, those nearest to expiry go. */
  put(scope: string, owner: string, rows: readonly VaultRow[], maxRows: number): Promise<void>;
  /** Deletes the rows that have expired. */
  sweep(now: number): Promise<void>;
  /** Deletes every row of one owner, and counts them. */
  erase(owner: string): Promise<number>;
}
