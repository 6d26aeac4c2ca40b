import { move, Piscina, transferableSymbol, valueSymbol } from 'piscina';
import { Inspector } from '../inspect/inspector.js';
import type { Verdict } from '../inspect/verdict.js';
import { compilePolicy } from '../policy/load.js';
import { registryFor } from '../registry.js';
import type { VaultRows } from '../store/vault-rows.js';
import { openVaultRows } from '../store/vault-table.js';
import { Vault } from '../vault/vault.js';
import { COPY_STEP } from '../wire/concat.js';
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

/** A large new body is handed over, which spares the other thread a copy in one go. */
function handedOver(verdict: Verdict): object {
  if (verdict.action !== 'rewrite') return verdict;
  const { buffer, length } = verdict.outgoing.body;
  if (length < COPY_STEP || length !== buffer.byteLength) return verdict;
  return move({ [transferableSymbol]: [buffer], [valueSymbol]: verdict });
}

export default async function run({
  hash,
  source,
  job,
  values,
}: Task): Promise<object | typeof NEEDS_POLICY | undefined> {
  if (inspector?.policy.hash !== hash) {
    if (!source) return NEEDS_POLICY;
    const policy = compilePolicy(source);
    inspector = new Inspector(policy, registryFor(policy), vault, masterKey);
  }
  return values ? inspector.capture(job, values) : handedOver(await inspector.inspect(job));
}
