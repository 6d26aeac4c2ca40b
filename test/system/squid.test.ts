import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { proxyClient } from '../support/client.js';
import { eventually, MAIL, piiPolicy, startLacuna } from '../support/lacuna.js';
import { unusedPort } from '../support/postgres.js';
import { startUpstream } from '../support/upstream.js';
import { startDaemon } from './daemon.js';

const CHAT = 'https://api.openai.com/v1/chat/completions';
const PROMPT = {
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ model: 'gpt-4.1', messages: [{ role: 'user', content: MAIL }] }),
};
const PASSWORD = 'p@ss/word';

const folder = mkdtempSync(join(tmpdir(), 'lacuna-squid-'));
const accessLog = join(folder, 'access.log');
let upstream;
let port;
let squid;

/** It may dial the mock and nothing else. The port is judged first, so no name is looked up. */
const configuration = () => `
http_port 127.0.0.1:${port}
visible_hostname squid.test
auth_param basic program /usr/lib/squid/basic_ncsa_auth ${join(folder, 'logins')}
acl mock_port port ${upstream.port}
acl mock_address dst -n 127.0.0.1
acl staff proxy_auth REQUIRED
http_access deny !mock_port
http_access deny !mock_address
http_access allow staff
http_access deny all
logformat brief %un %rm %>Hs
access_log stdio:${accessLog} brief
cache deny all
cache_log /dev/null
pid_filename none
netdb_filename none
pinger_enable off
shutdown_lifetime 0 seconds
`;

async function behindSquid(password, ...args) {
  const url = `http://lacuna:${encodeURIComponent(password)}@127.0.0.1:${port}`;
  const policy = piiPolicy();
  const proxy = await startLacuna({ upstream, policy, args: ['--upstream-proxy', url, ...args] });
  onTestFinished(() => proxy.close());
  return proxy;
}

beforeAll(async () => {
  upstream = await startUpstream(undefined, {
    onSocket: (socket) => socket.on('message', (data) => socket.send(`saw ${data}`)),
  });
  port = await unusedPort();
  // Started by root, Squid becomes another user.
  chmodSync(folder, 0o755);
  writeFileSync(accessLog, '');
  chmodSync(accessLog, 0o666);
  const hash = execFileSync('openssl', ['passwd', '-apr1', PASSWORD]);
  writeFileSync(join(folder, 'logins'), `lacuna:${hash}`);
  writeFileSync(join(folder, 'squid.conf'), configuration());
  const args = ['-N', '-d1', '-n', `lacuna${port}`, '-f', join(folder, 'squid.conf')];
  squid = await startDaemon('squid', args, port);
});
afterAll(async () => {
  await squid?.close();
  await upstream.close();
  rmSync(folder, { recursive: true, force: true });
});

it('carries inspected, tunnelled, WebSocket and plain traffic, under its login', async () => {
  const proxy = await behindSquid(PASSWORD);
  expect((await proxy.client.request(CHAT, PROMPT)).status).toBe(200);
  expect(upstream.requests.at(-1).body.toString()).toContain('[REDACTED_EMAIL]');

  const trustsMock = proxyClient({ proxy: proxy.address, ca: upstream.caPem });
  expect((await trustsMock.request('https://git.example/')).text).toBe('ok');
  expect((await trustsMock.request('http://mirror.example/')).text).toBe('ok');
  await trustsMock.close();

  const socket = await proxy.client.webSocket('wss://api.openai.com/v1/responses');
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'response.create', model: 'gpt-4.1', input: MAIL }));
  expect(String(await once(socket, 'message'))).toMatch(/^saw .*"input":"\[REDACTED_EMAIL\]"/);
  socket.close();

  await proxy.close();
  // Squid logs a tunnel when it ends. Each connection that the mock took must be in its log.
  const carried = () => readFileSync(accessLog, 'utf8').match(/^lacuna .*/gm) ?? [];
  await eventually(() => carried().length === upstream.connections, "Squid's log");
  expect(carried().sort()).toEqual([...Array(3).fill('lacuna CONNECT 200'), 'lacuna GET 200']);
  for (const { headers } of upstream.requests)
    expect(headers['proxy-authorization']).toBeUndefined();
});

it('reports a refused login, and goes direct only for the hosts on the no-proxy list', async () => {
  const proxy = await behindSquid('wrong-password', '--upstream-bypass', 'anthropic.com');
  const before = upstream.connections;
  const { answer, event } = await proxy.exchange(CHAT, PROMPT);
  expect(answer.status).toBe(502);
  expect(event).toMatchObject({ outcome: 'failed', reason: expect.stringContaining('407') });
  expect(upstream.connections).toBe(before);
  expect((await proxy.client.request('https://api.anthropic.com/v1/models')).status).toBe(200);
  expect(answer.text + proxy.log()).not.toContain('wrong-password');
});
