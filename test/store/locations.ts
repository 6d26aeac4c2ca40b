import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { StoreLocation } from '../../src/store/store.js';

/** Gives a place with no store in it yet. */
export type NewLocation = () => Promise<StoreLocation>;

export function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'lacuna-store-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const newSqlite: NewLocation = async () => ({ dataDir: emptyFolder() });

export async function closedAfterTest<Open extends { close(): Promise<void> }>(
  opening: Promise<Open>,
) {
  const opened = await opening;
  onTestFinished(() => opened.close());
  return opened;
}
