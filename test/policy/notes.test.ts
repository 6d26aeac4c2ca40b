import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openPolicy } from '../../src/runtime/policies.js';
import { folderWith } from './drafts.js';

const UNLISTED = 'it is not inspected, so add it to hosts.inspect';

/** The notes on a policy whose one hook and one header are limited to these hosts. */
function notesFor(hosts: string[], rest = ''): readonly string[] {
  const list = JSON.stringify(hosts);
  const text = `version: 1
hooks: [{ id: h, type: pii, hosts: ${list} }]
headers: [{ hosts: ${list}, set: { a: b } }]
${rest}`;
  return openPolicy(join(folderWith({ p: text }), 'p')).notes;
}

describe('a hook or a header for one host', () => {
  it.each([
    ['llm.corp.example', ''],
    ['llm.corp.example', 'hosts: { default: deny }'],
    ['corp.example', 'hosts: { inspect: ["*.corp.example"] }'],
    ['*.claude.ai', ''],
    ['api.openai.org', ''],
  ])('gets a note when %s is not inspected: %s', (host, rest) => {
    expect(notesFor(['chatgpt.com', host], rest)).toEqual([
      `hook "h" cannot fire on ${host}: ${UNLISTED}`,
      `no header is set for ${host}: ${UNLISTED}`,
    ]);
  });

  it.each([
    ['API.OpenAI.com', ''],
    ['*.openai.com', ''],
    ['*.eu-west-1.amazonaws.com', ''],
    ['llm.corp.example', 'hosts: { default: inspect }'],
    ['eu.llm.corp.example', 'hosts: { inspect: ["*.corp.example"] }'],
    ['*.corp.example', 'hosts: { inspect: [eu.llm.corp.example] }'],
    [
      'llm.corp.example',
      'adapters: [{ id: own, hosts: [llm.corp.example], routes: [{ path: /ask, prompt: [q] }] }]',
    ],
  ])('gets none when %s is: %s', (host, rest) => {
    expect(notesFor([host], rest)).toEqual([]);
  });
});
