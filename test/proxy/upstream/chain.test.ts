import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { expect, it } from 'vitest';
import { parseNextProxy } from '../../../src/proxy/upstream/chain.js';
import { destinationOf, parseConnectTo } from '../../../src/proxy/upstream/connect-to.js';
import { listening, rig } from '../rig.js';

const LOGIN = `Basic ${Buffer.from('lacuna:p@ss').toString('base64')}`;

/** The transport behind a mock of the company's proxy, which sends everything to the mock service. */
async function chained(password = 'p%40ss', noProxy = '') {
  const asked: string[] = [];
  const next = http.createServer((request, response) => {
    asked.push(`${request.method} ${request.url}`);
    response.writeHead(request.headers['proxy-authorization'] === LOGIN ? 200 : 407).end('next');
  });
  next.on('connect', (request, socket) => {
    asked.push(`CONNECT ${request.url}`);
    if (request.headers['proxy-authorization'] !== LOGIN)
      return socket.end('HTTP/1.1 407 No\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const service = net.connect(setup.upstream.port, '127.0.0.1').on('error', () => {});
    socket.pipe(service).pipe(socket);
  });
  const upstreamProxy = `http://lacuna:${password}@127.0.0.1:${await listening(next)}`;
  const setup = await rig({
    upstream: { onSocket: (socket) => socket.send('hi') },
    proxy: (port) => ({ upstreamProxy, noProxy, connectTo: [`near.example::127.0.0.1:${port}`] }),
  });
  return { ...setup, asked };
}

it('chains inspected, tunnelled, plain and WebSocket traffic', async () => {
  const { client, asked, upstream } = await chained(undefined, 'near.example');
  expect((await client.request('https://one.example/')).text).toBe('ok');
  expect((await client.request('https://two.example/', { h2: true })).text).toBe('ok');
  expect((await client.request('https://tunnel.example/')).text).toBe('ok');
  expect(String((await once(await client.webSocket('wss://ws.example/'), 'message'))[0])).toBe(
    'hi',
  );
  expect((await client.request('http://plain.example/a?b')).text).toBe('next');
  expect((await client.request('https://near.example/')).text).toBe('ok');
  expect(asked).toEqual([
    'CONNECT one.example:443',
    'CONNECT two.example:443',
    'CONNECT tunnel.example:443',
    'CONNECT ws.example:443',
    'GET http://plain.example:80/a?b',
  ]);
  expect(upstream.requests.flatMap(({ rawHeaders }) => rawHeaders)).not.toContain(LOGIN);
});

it("turns the next proxy's 407 into a 502 that says so", async () => {
  const { client } = await chained('wrong');
  for (const url of ['https://ai.example/', 'http://ai.example/']) {
    const answer = await client.request(url);
    expect(answer).toMatchObject({
      status: 502,
      text: expect.stringMatching(/upstream proxy.*407/),
    });
  }
});

it.each([
  ['*', 'a.example', true],
  ['corp.example', 'corp.example', true],
  ['x.example, .Corp.Example', 'llm.corp.example', true],
  ['*.corp.example', 'llm.corp.example', true],
  ['corp.example', 'notcorp.example', false],
  ['corp.example:443', 'corp.example', true],
  ['corp.example:8443', 'corp.example', false],
  ['10.0.0.0/8,::1', '10.2.3.4', true],
  ['10.0.0.0/8', 'a.example', false],
])('with the no-proxy list %j, %s goes direct: %s', (list, host, direct) => {
  expect(parseNextProxy('proxy.example:3128', list).skips({ host, port: 443 })).toBe(direct);
});

it('follows the first --connect-to that matches, as curl does', () => {
  const rules = ['A.example:443:[::1]:', ':80::8080', '::c.example:1'].map(parseConnectTo);
  const to = (host, port) => Object.values(destinationOf({ host, port }, rules));
  expect(to('a.example', 443)).toEqual(['::1', 443, true]);
  expect(to('b.example', 80)).toEqual(['b.example', 8080, false]);
  expect(to('b.example', 443)).toEqual(['c.example', 1, true]);
});
