import { Piscina } from 'piscina';
import { Inspector } from '../inspect/inspector.js';
import type { Capture, Verdict } from '../inspect/verdict.js';
import { compilePolicy } from '../policy/load.js';
import { registryFor } from '../registry.js';
import type { VaultRows } from '../store/vault-rows.js';
import { openVaultRows } from '../store/vault-table.js';
import { Vault } from '../vault/vault.js';
import { NEEDS_POLICY, type Task, type ThreadSetup } from './inspection.js';

const { location, masterKey } = Piscina.workerData as ThreadSetup;

let opening: Promise<VaultRows> | undefined;

/** A thread may start during a database outage, so it connects when it is first asked, and again after a failure. */
function rows(): Promise<VaultRows> {
  return (opening ??= openVaultRows(location).catch((error: unknown) => {
    opening = undefined;
    throw error;
  }));
}

const vault = new Vault(masterKey, {
  since: async (...args) => (await rows()).since(...args),
  put: async (...args) => (await rows()).put(...args),
});

let inspector: Inspector | undefined;

export default async function run({
  hash,
  source,
  job,
  values,
}: Task): Promise<Verdict | Capture | typeof NEEDS_POLICY | undefined> {
  if (inspector?.policy.hash !== hash) {
    if (!source) return NEEDS_POLICY;
    const policy = compilePolicy(source);
    inspector = new Inspector(policy, registryFor(policy), vault, masterKey);
  }
  return values ? inspector.capture(job, values) : inspector.inspect(job);
}
