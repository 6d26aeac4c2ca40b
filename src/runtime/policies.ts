import { packageFile } from '../package.js';
import { loadPolicy } from '../policy/load.js';
import type { Policy } from '../policy/policy.js';
import { registry, registryFor } from '../registry.js';

/** What a policy is checked against: the built-in adapters. */
export const BUILT_IN = {
  adapterIds: registry.adapters.map(({ id }) => id),
  adapterHosts: registry.hosts,
};

export function policyFile(file: string | undefined): string {
  return file ?? packageFile('policies/default.yaml');
}

/** Loads the policy that a flag names, or the shipped one. */
export function openPolicy(file: string | undefined): Policy {
  const policy = loadPolicy(policyFile(file), BUILT_IN);
  registryFor(policy);
  return policy;
}
