import type { AuditEvent, Outcome } from '../audit/event.js';
import { LARGEST_CAPTURE } from '../inspect/capture.js';
import type { Policy } from '../policy/policy.js';

const NEVER_READ: Partial<Record<Outcome, string>> = {
  tunnelled: 'This connection was relayed without being decrypted, so Lacuna never saw a body.',
  denied: 'This exchange was refused before any body was read.',
  uninspected: 'This body was not inspected, and what cannot be masked is not stored.',
};

/** Why an event has no stored body. Only the policy that handled it can say what was to be kept. */
export function whyNoBody(event: AuditEvent, policy: Policy): string {
  const { capture } = policy.audit;
  const never = NEVER_READ[event.outcome];
  if (never) return never;
  if (event.method === 'CONNECT') return 'This connection ended before it carried a request.';
  if (event.policy !== policy.hash) {
    return `An earlier policy handled this exchange, and stored no body. The one in force has "audit.capture: ${capture}".`;
  }
  if (capture === 'none') {
    return 'Capture is off: the policy has "audit.capture: none", the default. Set it to "findings" or "all" to keep masked copies from then on.';
  }
  if (capture === 'findings' && event.findings.length === 0) {
    return 'Nothing was found in this exchange, and "audit.capture: findings" keeps only the bodies that have findings.';
  }
  return `The body was empty, was larger than ${LARGEST_CAPTURE / 2 ** 20} MiB, could not be read and masked whole, or met a full audit queue.`;
}
