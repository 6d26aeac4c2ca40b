import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, describe, expect, it } from 'vitest';
import { lacuna, MAIN } from '../support/lacuna.js';

const folder = mkdtempSync(join(tmpdir(), 'lacuna-env-'));
const dataDir = join(folder, 'Zoë’s "it\'s" $(echo no) `echo no` \n 😀');
const show = join(folder, 'show.cjs');
writeFileSync(show, 'console.log(encodeURIComponent(JSON.stringify(process.env)))');
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const BEFORE = { HTTPS_PROXY: "http://dana:it's@corp.example:3128", NO_PROXY: '.openai.com' };

/** Each shows its variables, sets ours twice, shows them, undoes that, and shows them again. */
const SHELLS = [
  {
    program: 'sh',
    args: ['-c'],
    show: '"$NODE" "$SHOW"',
    apply: (more) => `eval "$("$NODE" "$MAIN" env ${more})"`,
  },
  {
    program: 'pwsh',
    args: ['-NoProfile', '-Command'],
    show: '& $env:NODE $env:SHOW',
    apply: (more) => `& $env:NODE $env:MAIN env --shell powershell ${more} | Invoke-Expression`,
  },
];

describe.each(SHELLS)('lacuna env in $program', ({ program, args, show: print, apply }) => {
  const offline = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  const absent = spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0;

  it.skipIf(absent)('sets the variables as text, and puts the earlier ones back', async () => {
    const steps = [print, apply(''), apply('--direct wiki.corp'), print, apply('--undo'), print];
    const env = {
      ...{ PATH: process.env.PATH, HOME: folder, NODE: process.execPath, MAIN, SHOW: show },
      ...{ LACUNA_DATA_DIR: dataDir, LACUNA_LISTEN: '0.0.0.0:9090', ...BEFORE, ...offline },
    };
    const { stdout, stderr } = await promisify(execFile)(program, [...args, steps.join('\n')], {
      env,
    });
    const [before, during, after] = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(decodeURIComponent(line)));
    expect(during).toMatchObject({
      HTTPS_PROXY: 'http://127.0.0.1:9090',
      https_proxy: 'http://127.0.0.1:9090',
      NO_PROXY: 'localhost,127.0.0.1,::1,wiki.corp',
    });
    expect(during.SSL_CERT_FILE.startsWith(dataDir)).toBe(true);
    const root = readFileSync(join(dataDir, 'certs/ca.pem'), 'utf8').replace(/\s/g, '');
    expect(readFileSync(during.SSL_CERT_FILE, 'utf8').replace(/\s/g, '')).toContain(root);
    expect(before).toMatchObject(BEFORE);
    expect(after).toEqual(before);
    expect(stderr).toContain('this replaces the proxy corp.example:3128');
    expect(stderr).toContain('NO_PROXY no longer lists .openai.com');
    expect(stderr).not.toContain('dana');
  });
});

it('makes no CA of its own for a proxy elsewhere, and prints nothing without the root', async () => {
  const unused = join(folder, 'unused');
  const result = await lacuna(['env', '--proxy', 'lacuna.corp.example:8080', '--data-dir', unused]);
  expect(result).toMatchObject({ code: 2, stdout: '' });
  expect(result.stderr).toMatch(/ca\.pem: no such file/);
  expect(existsSync(unused)).toBe(false);
});
