import { describe, expect, it } from 'vitest';
import { MAIL } from '../support/cases.js';
import { inspecting } from '../support/inspecting.js';
import { destinationOf } from './calls.js';

const { request } = inspecting(`version: 1
hooks:
  - { id: personal-data, type: pii, action: tokenize }
  - { id: credentials, type: secret, action: tokenize }`);

const encoded = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
const JWT = `${encoded({ alg: 'HS256' })}.${encoded({ sub: 'user-1' })}.Zk3vQ9xW2mB7tR5yL8nC4hJ6dF1gS0aPqUeIoXwVbNc`;
const OFFER = `v=0\r\no=- 46117314 2 IN IP4 127.0.0.1\r\ns=-\r\na=ice-pwd:x9Kq2LmW7vRt4ZpB8nYc3HdF\r\n`;

describe("a site's own traffic", () => {
  it.each([
    'https://ab.chatgpt.com/v1/initialize',
    'https://chatgpt.com/accept-invite',
    'https://chatgpt.com/backend-api/aip/connectors/links/oauth/callback',
    'https://claude.ai/api/enterprise_auth/idp_redirect_url',
    'https://claude.ai/api/organizations/0a1b/sync/github/auth/finish',
    'https://www.perplexity.ai/rest/enterprise/organization/login/details',
    'https://www.perplexity.ai/rest/billing/checkout',
    'https://grok.com/sign-in',
    'https://chat.deepseek.com/sign_in',
    'https://chat.qwen.ai/api/v1/oauth2/token',
    'https://poe.com/login',
    'https://opencode.ai/workspace/0a1b/billing',
  ])('%s passes', (url) => {
    expect(destinationOf(url).pass).toBeDefined();
  });

  it.each([
    'https://www.perplexity.ai/rest/thread/login',
    'https://www.perplexity.ai/search/how-do-i-login',
    'https://claude.ai/api/organizations/0a1b/projects/billing/docs',
    'https://router.huggingface.co/stripe/v1/chat/completions',
    'https://chatgpt.com/v1/initialize',
  ])('%s is inspected', (url) => {
    expect(destinationOf(url).pass).toBeUndefined();
  });

  it.each([
    ['https://chatgpt.com/realtime/vp', OFFER],
    ['https://api.openai.com/v1/realtime/calls', OFFER],
    ['https://www.perplexity.ai/socket.io/', `40{"perplexity_jwt":"${JWT}"}`],
  ])('keeps the credential that %s needs', async (url, body) => {
    expect((await request(url, { body })).text).toBe(body);
    expect((await request('https://api.openai.com/v1/other', { body })).text).not.toBe(body);
  });

  it('scans the instructions beside the offer of a call', async () => {
    const part = (name, text) =>
      `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${text}\r\n`;
    const { text } = await request('https://api.openai.com/v1/realtime/calls', {
      headers: { 'content-type': 'multipart/form-data; boundary=b' },
      body: `${part('sdp', OFFER)}${part('session', `{"instructions":"Call ${MAIL}"}`)}--b--\r\n`,
    });
    expect(text).toContain(OFFER);
    expect(text).not.toContain(MAIL);
  });
});
