import { ADAPTERS } from '../adapters/index.js';
import { CODECS } from './normalize/codecs/index.js';
import { Registry } from './normalize/registry.js';
import type { Policy } from './policy/policy.js';

/** The proxy, the commands and the library all read with this, so the same bytes give one payload. */
export const registry = new Registry(CODECS, ADAPTERS);

/** The registry with the adapters that a policy declares. */
export function registryFor(policy: Pick<Policy, 'adapters'>): Registry {
  return policy.adapters.length === 0 ? registry : new Registry(CODECS, ADAPTERS);
}
