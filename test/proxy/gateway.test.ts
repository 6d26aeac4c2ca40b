import { once } from 'node:events';
import OpenAI from 'openai';
import { expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { usersFile } from './logins.js';
import { LOOPBACK, rig, type RigOptions } from './rig.js';

async function gateway(options: RigOptions = {}) {
  const setup = await rig({ ...options, proxy: { gateway: LOOPBACK, ...options.proxy } });
  return { ...setup, base: `http://127.0.0.1:${setup.proxy.gatewayAddress.port}` };
}

it("takes an SDK's login from its base URL, and leaves its key alone", async () => {
  const { file, login } = await usersFile();
  const { base, seen, upstream } = await gateway({
    proxy: { usersFile: file },
    serve: (_request, response) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end('{"id":"m"}'),
  });
  const sdk = (prefix) => new OpenAI({ apiKey: 'key', baseURL: `${base}${prefix}/ai.example/v1` });
  await expect(sdk('').models.retrieve('m')).rejects.toMatchObject({ status: 401 });
  await expect(sdk('/~dana:guess').models.retrieve('m')).rejects.toMatchObject({ status: 401 });
  expect(await sdk(`/~${login}`).models.retrieve('m')).toEqual({ id: 'm' });
  expect(seen).toMatchObject([
    { peer: { user: 'dana' }, origin: { secure: true, port: 443 }, target: '/v1/models/m' },
  ]);
  expect(upstream.requests).toMatchObject([
    { host: 'ai.example', url: '/v1/models/m', headers: { authorization: 'Bearer key' } },
  ]);

  const headers = { 'proxy-authorization': `Basic ${btoa(login)}` };
  expect((await fetch(`${base}/ai.example/`, { headers })).status).toBe(200);
});

it('reaches inspected hosts only, and is no proxy', async () => {
  const { base, events, upstream, clientWith, proxy } = await gateway();
  expect((await fetch(`${base}/tunnel.example/`)).status).toBe(403);
  expect((await fetch(`${base}/deny.example/`)).status).toBe(403);
  expect((await fetch(`${base}/`)).status).toBe(400);
  const client = clientWith({ proxy: proxy.gatewayAddress });
  await expect(client.connect('ai.example:443')).rejects.toMatchObject({ status: 405 });
  expect((await client.request('http://ai.example/')).status).toBe(400);
  expect(events).toHaveLength(5);
  expect(upstream.connections).toBe(0);
});

it.each(['/new?a=1', 'https://other.example/new?a=1'])(
  'keeps a redirect to %s inside the gateway',
  async (location) => {
    const { base, seen } = await gateway({
      serve: ({ url, body }, response) =>
        url === '/old' ? response.writeHead(307, { location }).end() : response.end(body),
    });
    const options = { method: 'POST', body: 'text', redirect: 'manual' } as const;
    const next = (await fetch(`${base}/ai.example/old`, options)).headers.get('location');
    expect(next).toMatch(/^\/\w+\.example\/new\?a=1$/);
    expect(await (await fetch(base + next, options)).text()).toBe('text');
    expect(seen.map(({ target }) => target)).toEqual(['/old', '/new?a=1']);
  },
);

it('carries a WebSocket', async () => {
  const { base, upstream } = await gateway({ upstream: { onSocket: (ws) => ws.send('hi') } });
  const socket = new WebSocket(`${base}/ai.example/v1/responses`).on('error', () => {});
  expect(String((await once(socket, 'message'))[0])).toBe('hi');
  expect(upstream.requests).toMatchObject([{ host: 'ai.example', url: '/v1/responses' }]);
});
