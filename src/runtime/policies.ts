import { packageFile } from '../package.js';
import { loadPolicy } from '../policy/load.js';
import type { Policy } from '../policy/policy.js';
import { registry, registryFor } from '../registry.js';

export const ADAPTER_IDS = registry.adapters.map(({ id }) => id);

export function policyFile(file: string | undefined): string {
  return file ?? packageFile('policies/default.yaml');
}

/** Loads the policy that a flag names, or the shipped one. */
export function openPolicy(file: string | undefined): Policy {
  const policy = loadPolicy(policyFile(file), { adapterIds: ADAPTER_IDS });
  registryFor(policy);
  return policy;
}
