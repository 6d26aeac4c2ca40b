import type { HookSettings } from './hook-schema.js';
import { quoted } from './nearest.js';
import type { Policy } from './policy.js';
import type { PolicySettings } from './schema.js';

const LOOPBACK_URL = /^http:\/\/(localhost|127(\.\d+){3}|\[::1\])[:/]/;

/** The note, when its condition holds. */
function when(condition: boolean | undefined, note: string): string[] {
  return condition ? [note] : [];
}

function hookNotes(hook: HookSettings, unseen: (host: string) => boolean): string[] {
  const stage = 'stage' in hook ? hook.stage : 'request';
  const roles = 'roles' in hook ? hook.roles : undefined;
  const judgesWhole = hook.type === 'webhook' || hook.type === 'size';
  const notes = [
    when(
      judgesWhole && stage !== 'request',
      'needs the whole answer, so answers are buffered and do not stream',
    ),
    when(
      hook.hosts?.every(unseen) && !hook.adapters,
      'cannot fire: all its hosts are tunnelled or denied',
    ),
    when(
      stage === 'response' && roles?.every((role) => role === 'system' || role === 'user'),
      'skips the text of answers: it reads only answers, and "roles" leaves out assistant',
    ),
    when(
      'replacement' in hook && hook.action !== 'redact',
      'has a replacement, which only "action: redact" writes',
    ),
    when(
      'restore' in hook && hook.action !== 'tokenize',
      'sets "restore", which only matters with "action: tokenize"',
    ),
    when(
      hook.type === 'webhook' && hook.url.startsWith('http:') && !LOOPBACK_URL.test(hook.url),
      'sends unredacted text over the network without TLS',
    ),
    when(
      hook.type === 'keyword' && /\.[ct]sv$/i.test(hook.keywordsFile ?? ''),
      'reads every row of its file as a term, a heading too',
    ),
  ];
  return notes.flat().map((note) => `hook "${hook.id}" ${note}`);
}

/** What is valid, and may still not be what its author expects. */
export function notesOn(settings: PolicySettings, hosts: Policy['hosts']): string[] {
  const unseen = (host: string): boolean => hosts.tunnel.has(host) || hosts.deny.has(host);
  return [
    ...when(settings.hooks.length === 0, 'the policy has no hooks, so nothing is looked for'),
    ...settings.hooks.flatMap((hook) => hookNotes(hook, unseen)),
    ...settings.hosts.inspect
      .filter(unseen)
      .map(
        (host) => `${host} is not inspected: hosts.tunnel and hosts.deny win over hosts.inspect`,
      ),
    ...settings.headers
      .flatMap((rule) => rule.hosts.filter(unseen))
      .map((host) => `no header is set for ${host}: it is tunnelled or denied`),
    ...settings.exceptions.flatMap(({ expires, reason }, index) =>
      when(expires <= Date.now(), `exception ${index + 1} (${quoted(reason)}) has expired`),
    ),
  ];
}
