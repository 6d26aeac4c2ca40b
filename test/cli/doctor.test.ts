import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { setting } from '../../src/cli/client/settings.js';
import { examine } from '../../src/cli/doctor/examine.js';
import { lacuna, startLacuna } from '../support/lacuna.js';
import { unusedPort } from '../support/postgres.js';
import { startUpstream } from '../support/upstream.js';

const dataDir = mkdtempSync(join(tmpdir(), 'lacuna-doctor-'));
const flags = { dataDir, listen: '127.0.0.1:8080' };
let upstream;
let proxy;
/** A shell after `lacuna env`. */
let shell;

const through = (url) => ({ HTTPS_PROXY: url, https_proxy: url });

/** What each failed step found. */
async function failures(env, more = {}) {
  const failed = {};
  for await (const { step, found, remedy } of examine(
    { ...flags, ...more },
    { ...shell, ...env },
  )) {
    if (remedy) failed[step] = found;
  }
  return failed;
}

beforeAll(async () => {
  upstream = await startUpstream();
  const users = ['--users', join(dataDir, 'users.json')];
  const token = (await lacuna(['user', 'add', 'dana', ...users])).stdout.trim();
  const dead = ['--connect-to', `api.anthropic.com::127.0.0.1:${await unusedPort()}`];
  proxy = await startLacuna({ upstream, dataDir, args: [...users, ...dead] });
  const url = proxy.url.replace('//', `//dana:${token}@`);
  shell = (await setting({ ...flags, proxy: url }, {})).variables;
});
afterAll(async () => {
  await proxy.close();
  await upstream.close();
  rmSync(dataDir, { recursive: true, force: true });
});

it('passes a sound set-up, prints no token, and has nothing dialled', async () => {
  const { code, stdout } = await lacuna(['doctor', '--data-dir', dataDir], { env: shell });
  expect(stdout).toMatch(/^(ok {4}.*\n){7}$/);
  expect(stdout).not.toContain(new URL(shell.HTTPS_PROXY).password);
  expect(code).toBe(0);
  expect(upstream.connections).toBe(0);
});

it('exits 1 with the step and its remedy', async () => {
  const env = { ...shell, ...through(`http://127.0.0.1:${await unusedPort()}`) };
  const { code, stdout } = await lacuna(['doctor'], { env });
  expect(stdout).toMatch(
    /FAIL {2}proxy: .*nothing listens there\n +Run lacuna start.*\n\nFailed: proxy\.\n$/,
  );
  expect(code).toBe(1);
});

it.each([
  ['policy', 'no such file', () => [{}, { policy: 'missing.yaml' }]],
  ['proxy variables', 'not set', () => [through(''), { proxy: shell.HTTPS_PROXY }]],
  ['proxy variables', 'by HTTPS_PROXY', () => [{ HTTPS_PROXY: 'http://corp.example:3128' }]],
  ['NO_PROXY', ': .OpenAI.com:443$', () => [{ no_proxy: 'corp.example, .OpenAI.com:443' }]],
  ['NO_PROXY', ': \\*$', () => [{ NO_PROXY: '*' }]],
  ['proxy', 'is not Lacuna', () => [through(`127.0.0.1:${upstream.port}`)]],
  ['CA', 'which is not in', () => [{}, { caFile: upstream.caFile }]],
  ['trust variables', '^CURL_CA_BUNDLE names no', () => [{ CURL_CA_BUNDLE: upstream.caFile }]],
  ['trust variables', '^GIT_SSL_CAINFO is not set', () => [{ GIT_SSL_CAINFO: undefined }]],
  ['access', '407 .*a login is required', () => [through(proxy.url)]],
  ['inspection', 'no valid certificate from Lacuna', () => [{}, { host: 'tunnelled.example' }]],
  ['service', '502 .*cannot reach api.anthropic.com', () => [{}, { host: 'api.anthropic.com' }]],
])('names the step "%s" alone: %s', async (step, found, fault) => {
  const [env, more] = fault();
  expect(await failures(env, more)).toEqual({ [step]: expect.stringMatching(found) });
});

it('reaches a service only when it is asked to', async () => {
  expect(await failures({}, { host: 'api.openai.com' })).toEqual({});
  expect(upstream.requests.at(-1)).toMatchObject({
    method: 'GET',
    host: 'api.openai.com',
    url: '/',
  });
});

it('says that env must be told of a proxy that is not the default one', async () => {
  const env = { ...shell, ...through('') };
  const { code, stdout } = await lacuna(['doctor', '--proxy', shell.HTTPS_PROXY], { env });
  expect(code).toBe(1);
  expect(stdout).toMatch(/is not set\n {6}Run: .*\n {6}Give env .*--proxy and --ca-file/);
});
