import { execFile, execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';

const INSTALLED = '/usr/lib/postgresql';

export interface Postgres {
  port: number;
  /** Makes an empty database and gives its URL. */
  createDatabase(): Promise<string>;
  /** An outage: drops every connection and stops listening. */
  stop(): Promise<void>;
  /** Ends the outage, on the same port. */
  start(): Promise<void>;
  /** Stops the server and deletes its files. */
  close(): Promise<void>;
}

export async function unusedPort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** PostgreSQL refuses to run as root. */
function serverAccount() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'postgres']));
  return { uid: id('-u'), gid: id('-g') };
}

/** Starts Debian's PostgreSQL on a free port of 127.0.0.1, in a temporary folder. */
export async function startPostgres(): Promise<Postgres> {
  const bin = join(INSTALLED, String(Math.max(...readdirSync(INSTALLED).map(Number))), 'bin');
  const folder = mkdtempSync(join(tmpdir(), 'lacuna-postgres-'));
  const account = serverAccount();
  if (account) chownSync(folder, account.uid, account.gid);
  const options = { ...account, cwd: folder };
  const init = ['-D', folder, '-U', 'lacuna', '-A', 'trust', '-E', 'UTF8', '--locale=C', '-N'];
  await promisify(execFile)(join(bin, 'initdb'), init, options);

  const port = await unusedPort();
  const url = (name: string) => `postgres://lacuna@127.0.0.1:${port}/${name}`;
  let server: ChildProcess | undefined;
  let databases = 0;

  async function run(statement: string) {
    const client = new pg.Client(url('postgres'));
    await client.connect();
    await client.query(statement).finally(() => client.end());
  }

  async function start() {
    const flags = ['-D', folder, '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'];
    server = spawn(join(bin, 'postgres'), flags, { ...options, stdio: 'ignore' });
    for (let attempt = 0; ; attempt++) {
      try {
        return await run('select 1');
      } catch (error) {
        if (attempt === 300 || server.exitCode !== null) throw error;
        await sleep(100);
      }
    }
  }

  async function stop() {
    if (server?.kill('SIGINT')) await once(server, 'exit');
    server = undefined;
  }

  await start();
  return {
    port,
    start,
    stop,
    async createDatabase() {
      const name = `test_${++databases}`;
      await run(`create database ${name}`);
      return url(name);
    },
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
