import { describe, expect, it } from 'vitest';
import { normalize, textProjection } from '../../src/index.js';
import { fixtureCase, fixtureCases, MAIL } from '../support/cases.js';
import { destinationOf } from './calls.js';

const SERVICES = /^(?:chatgpt-web|claude-web|gemini-web|cursor)$/;
const ORGANIZATION = 'https://claude.ai/api/organizations/0a1b';

describe('routes', () => {
  it.each([
    'https://chatgpt.com/api/auth/signin/openai',
    'https://chatgpt.com/backend-api/sentinel/chat-requirements',
    'https://chatgpt.com/backend-api/accounts/0a1b/invites',
    'https://chatgpt.com/backend-api/payments/checkout',
    'https://chatgpt.com/cdn-cgi/challenge-platform/h/b',
    'https://chatgpt.com/ces/v1/t',
    'https://claude.ai/api/auth/send_magic_link',
    'https://claude.ai/api/account',
    `${ORGANIZATION}/invites`,
    `${ORGANIZATION}/payment_method`,
    'https://claude.ai/api/event_logging/batch',
    'https://gemini.google.com/u/1/_/BardChatUi/browserinfo',
    'https://push.clients6.google.com/upload/',
    'https://api2.cursor.sh/auth/poll',
    'https://api2.cursor.sh/aiserver.v1.DashboardService/SendTeamInvite',
  ])('%s passes', (url) => {
    expect(destinationOf(url).pass).toBeDefined();
  });

  it.each([
    'https://chatgpt.com/backend-api/memories',
    'https://chatgpt.com/backend-api/conversations/search',
    'https://chatgpt.com/api/auth/../../backend-api/f/conversation',
    'https://claude.ai/api/account_profile',
    `${ORGANIZATION}/chat_conversations/billing/completion`,
    'https://gemini.google.com/_/BardChatUi/jserror',
    'https://api2.cursor.sh/aiserver.v1.DashboardService/CreateTeamRule',
  ])('%s is inspected', (url) => {
    const { adapter, pass } = destinationOf(url);
    expect(adapter?.id).toMatch(SERVICES);
    expect(pass).toBeUndefined();
  });

  it.each(['https', 'wss'])('leaves Codex over %s to the API codecs', (scheme) => {
    const { route } = destinationOf(`${scheme}://chatgpt.com/backend-api/codex/responses`);
    expect(route?.format?.id).not.toBe('chatgpt-web');
    expect(route?.pass).toBeUndefined();
  });
});

describe('a body of another shape', () => {
  it.each([
    'chatgpt-conversation-request',
    'chatgpt-guest-form-request',
    'claude-completion-request',
    'claude-rpc-request',
    'gemini-streamgenerate-request',
    'gemini-webchannel-request',
    'cursor-agent-run-req',
  ])('is still scanned on the route of %s', async (name) => {
    const { url } = fixtureCase(name);
    const body = JSON.stringify({ model: MAIL, turn: { said: MAIL } });
    const payload = await normalize(body, { url, direction: 'request' });
    expect(payload.detectedSpec).toBe('generic-http');
    expect(textProjection(payload).filter(({ text }) => text === MAIL)).toHaveLength(2);
  });

  it("is no chat when it is the service's error", async () => {
    const { url } = fixtureCase('chatgpt-conversation-request');
    const payload = await normalize('{"detail":"Too long"}', { url, direction: 'response' });
    expect(payload.kind).toBe('http-json');
  });
});

describe('with an adapter and no URL', () => {
  it('finds the same conversation', async () => {
    let compared = 0;
    for (const { name, wire, url, headers, direction } of fixtureCases('samples', 'web')) {
      const routed = await normalize(wire, { url, headers, direction });
      if (!SERVICES.test(routed.detectedSpec) || !routed.messages) continue;
      const named = await normalize(wire, { adapter: routed.detectedSpec, headers, direction });
      expect(named.messages, name).toEqual(routed.messages);
      compared++;
    }
    expect(compared).toBeGreaterThan(30);
  });
});

describe('on an unknown host', () => {
  it.each([
    ['chatgpt-conversation-request', 'chatgpt-web'],
    ['chatgpt-delta-response', 'chatgpt-web'],
    ['claude-completion-request', 'claude-web'],
    ['gemini-streamgenerate-request', 'gemini-web'],
    ['gemini-batchexecute-request', 'gemini-web'],
    ['gemini-streamgenerate-response', 'gemini-web'],
    ['cursor-agent-run-req', 'connect-rpc'],
  ])('%s is known by its shape', async (name, spec) => {
    const { wire, direction } = fixtureCase(name);
    const payload = await normalize(wire, { url: 'https://mirror.example/x', direction });
    expect(payload.detectedSpec).toBe(spec);
    expect(payload.selectionEvidence).toBeUndefined();
  });
});
