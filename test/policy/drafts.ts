import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { HookMeta } from '../../src/hooks/hook.js';
import { compilePolicy } from '../../src/policy/load.js';
import type { Hook } from '../../src/policy/policy.js';

/** A policy from the lines that follow `version: 1`. */
export function draft(text: string, files = {}) {
  return compilePolicy({ file: 'p.yaml', text: `version: 1\n${text}`, files });
}

export function meta(changes: Partial<HookMeta> = {}): HookMeta {
  return { stage: 'request', host: 'a.example', path: '/', groups: [], bytes: 1, ...changes };
}

/** The values that a hook's detector finds. */
export function found({ check }: Hook, text: string) {
  if (check.kind !== 'detector') throw new Error('not a detector');
  const matches = check.detector.scan(text, { precise: false });
  return matches.map(({ start, end }) => text.slice(start, end));
}

export function folderWith(files: Record<string, string | Buffer>) {
  const dir = mkdtempSync(join(tmpdir(), 'lacuna-policy-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return dir;
}
