import { createHmac } from 'node:crypto';
import { detached, isDistinctive, LiteralSet, type Occurrence } from '../payload/literals.js';
import { keyedHash } from '../store/keys.js';
import type { VaultRows } from '../store/vault-rows.js';
import { messageOf } from '../wire/errors.js';
import { seal, unseal, type Entry, type KnownValue } from './entries.js';
import { tokenId } from './token.js';

export interface VaultSettings {
  readonly ttlMs: number;
  readonly maxEntries: number;
}

export interface VaultKeys {
  token: Buffer;
  seal: Buffer;
  index: Buffer;
}

export type Rows = Pick<VaultRows, 'since' | 'put'>;

interface Held {
  entry: Entry;
  expiresAt: number;
}

type TextEntry<K> = Extract<Entry, { kind: K }>;

/** Use renews an entry, but only once this share of its life has gone, so most requests write nothing. */
const RENEW_AFTER = 0.1;

/** What the vault holds for one user at one service, kept in step with the store. */
export class Scope {
  private held = new Map<string, Held>();
  private ids = new Map<string, string>();
  private literals = new LiteralSet<string>();
  /** The lengths of the texts on file. Most texts are ruled out by theirs, and are never hashed. */
  private lengths = new Set<number>();
  private readonly unsaved = new Map<string, Held>();
  private saving: Promise<unknown> = Promise.resolve();
  private version = 0;
  /** Roughly how many bytes it holds. */
  weight = 1024;
  hasValues = false;

  constructor(
    private readonly rows: Rows | undefined,
    private readonly keys: VaultKeys,
    private readonly name: string,
    private readonly owner: string,
    public settings: VaultSettings,
  ) {}

  /** Takes in what other processes have written. It returns the cause when the store fails. */
  async sync(): Promise<string | undefined> {
    try {
      const update = await this.rows?.since(this.name, this.version);
      if (!update || update.version < this.version) return undefined;
      if (update.reset || (this.version === 0 && update.version > 0)) this.clear();
      for (const row of update.rows) {
        const entry = unseal(this.keys.seal, this.name, row);
        if (entry && !this.unsaved.has(row.id))
          this.hold(row.id, { entry, expiresAt: row.expiresAt });
      }
      this.version = update.version;
      return undefined;
    } catch (error) {
      return `the vault cannot be read (${messageOf(error)})`;
    }
  }

  /** Writes what is new. After a failure it is still held here, and the next call tries again. */
  save(): Promise<string | undefined> | undefined {
    if (this.unsaved.size === 0) return undefined;
    const saved = this.saving.then(() => this.write());
    this.saving = saved;
    return saved;
  }

  /** The id of a value's token. It depends on the key, the user, the service and the value alone. */
  idOf(value: string): string {
    return this.ids.get(value) ?? tokenId(keyedHash(this.keys.token, this.name, value));
  }

  value(id: string): KnownValue | undefined {
    const entry = this.use(id);
    return entry?.kind === 'value' ? entry : undefined;
  }

  keepValue(id: string, entry: KnownValue): void {
    this.keep(id, { ...entry, value: detached(entry.value) });
  }

  /** Where the distinctive values stand in a text. */
  findValues(text: string): Occurrence<KnownValue>[] {
    if (this.literals.size === 0) return [];
    return this.literals.find(text).flatMap(({ start, end, entry: id }) => {
      const entry = this.value(id);
      return entry ? { start, end, entry } : [];
    });
  }

  text<K extends 'written' | 'blocked'>(kind: K, text: string | Buffer): TextEntry<K> | undefined {
    if (!this.lengths.has(text.length)) return undefined;
    return this.use(this.textId(kind, text)) as TextEntry<K> | undefined;
  }

  keepText(text: string | Buffer, entry: TextEntry<'written' | 'blocked'>): void {
    const id = this.textId(entry.kind, text);
    if (JSON.stringify(this.use(id)) !== JSON.stringify(entry)) this.keep(id, entry);
  }

  private textId(kind: string, text: string | Buffer): string {
    const hmac = createHmac('sha256', this.keys.index).update(`${kind}/${this.name}/`).update(text);
    return hmac.digest().toString('base64url', 0, 18);
  }

  private use(id: string): Entry | undefined {
    const held = this.held.get(id);
    const left = (held?.expiresAt ?? 0) - Date.now();
    if (!held || left <= 0) return undefined;
    if (left < this.settings.ttlMs * (1 - RENEW_AFTER)) this.keep(id, held.entry);
    return held.entry;
  }

  private keep(id: string, entry: Entry): void {
    const held = { entry, expiresAt: Date.now() + this.settings.ttlMs };
    this.hold(id, held);
    if (!this.rows) return;
    this.unsaved.delete(id);
    this.unsaved.set(id, held);
  }

  private hold(id: string, held: Held): void {
    const { entry } = held;
    if (!this.held.has(id))
      this.weight += 512 + (entry.kind === 'value' ? 2 * entry.value.length : 0);
    this.held.set(id, held);
    if (entry.kind !== 'value') this.lengths.add(entry.length);
    else if (isDistinctive(entry.value)) this.literals.add(entry.value, id);
    if (entry.kind === 'value') this.ids.set(entry.value, id);
    this.hasValues ||= entry.kind === 'value';
  }

  private clear(): void {
    this.held = new Map();
    this.ids = new Map();
    this.literals = new LiteralSet();
    this.lengths = new Set();
    this.weight = 1024;
    this.hasValues = false;
    for (const [id, held] of this.unsaved) this.hold(id, held);
  }

  private async write(): Promise<string | undefined> {
    const { maxEntries } = this.settings;
    const all = [...this.unsaved];
    // The store would evict these at once.
    for (const [id] of all.slice(0, -maxEntries)) this.unsaved.delete(id);
    const batch = all.slice(-maxEntries);
    const rows = batch.map(([id, { entry, expiresAt }]) => {
      return { id, sealed: seal(this.keys.seal, this.name, id, entry), expiresAt };
    });
    try {
      if (rows.length > 0) await this.rows?.put(this.name, this.owner, rows, maxEntries);
    } catch (error) {
      return `the vault cannot be written (${messageOf(error)})`;
    }
    for (const [id, held] of batch) if (this.unsaved.get(id) === held) this.unsaved.delete(id);
    return undefined;
  }
}
