import type { Registry } from '../normalize/registry.js';
import type { HostAction, Policy } from './policy.js';

export function hostAction(
  { policy, registry }: { policy: Policy; registry: Registry },
  host: string,
): HostAction {
  const { hosts } = policy;
  if (hosts.deny.has(host)) return 'deny';
  if (hosts.tunnel.has(host)) return 'tunnel';
  return hosts.inspect.has(host) || registry.hosts.has(host) ? 'inspect' : hosts.default;
}
