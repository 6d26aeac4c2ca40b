import type { Policy } from '../../policy/policy.js';
import { Addresses } from '../../vault/addresses.js';
import type { KnownValue } from '../../vault/entries.js';
import type { Scope } from '../../vault/scope.js';
import { findTokens, unfinishedToken } from '../../vault/token.js';
import type { Strand } from './strand.js';

/** A token that gives way to its value, in the offsets of its strand. */
export interface Restore {
  start: number;
  end: number;
  known: KnownValue;
}

export function isToolCall({ options }: Strand): boolean {
  return options.channel.type === 'tool_use';
}

/** The tokens in a strand's undecided text that may be restored, and the offset from which to wait. */
export function findRestores(
  strand: Strand,
  scope: Scope,
  policy: Policy,
): { restores: Restore[]; undecided: number } {
  const text = strand.lead + strand.window;
  const shift = strand.windowAt - strand.lead.length;
  const open = strand.state === 'open' || strand.state === 'continued';
  const restores: Restore[] = [];
  let addresses: Addresses | undefined;
  for (const { start, end, id } of findTokens(text)) {
    const known = start + shift >= strand.decided ? scope.value(id) : undefined;
    if (!known) continue;
    // A hook that has left the policy allows no more than the default would.
    const allowed = policy.hooks.find((hook) => hook.id === known.hook)?.restore ?? 'text';
    if (allowed === 'none' || (allowed === 'text' && isToolCall(strand))) continue;
    const place = (addresses ??= new Addresses(text)).placeOf(start, end);
    if (place.open && open) return { restores, undecided: start + shift };
    const foreign = place.origins.some((origin) => !known.origins.includes(origin));
    if (!place.inHost && !foreign) restores.push({ start: start + shift, end: end + shift, known });
  }
  return { restores, undecided: open ? unfinishedToken(text) + shift : strand.length };
}
