import type { Command } from 'commander';
import { hostPort, type Address } from '../proxy/origin.js';
import type { Service } from '../runtime/service.js';
import type { StartFlags } from '../runtime/settings.js';
import { flag, repeated } from './options.js';
import { addServeOptions } from './serve-options.js';

/** How long open streams may take to finish after SIGTERM. */
const DRAIN_MS = 120_000;

function urlOf({ host, port }: Address): string {
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${hostPort({ host: reachable, port })}`;
}

function banner(service: Service, flags: StartFlags): string {
  const { address, gatewayAddress, admin, caFile } = service;
  const { source, mode, hooks } = service.policy();
  // A token that the operator chose is not put in the logs.
  const token = admin && flags.adminToken === undefined ? `#token=${admin.token}` : '';
  const lines = [
    `Lacuna is listening on ${hostPort(address)}.`,
    `  1. Trust its CA:    ${caFile}`,
    `  2. Set the proxy:   HTTPS_PROXY=${urlOf(address)}`,
    `     For this shell:  eval "$(lacuna env)"      For one command:  lacuna run -- COMMAND`,
    `     For a browser or the system: docs/clients.md`,
    `  Policy:   ${source.file} (${mode}; hooks: ${hooks.map(({ id }) => id).join(', ') || 'none'})`,
    admin && `  Console:  ${urlOf(admin.address)}/${token}`,
    gatewayAddress && `  Gateway:  ${urlOf(gatewayAddress)}/api.openai.com/v1`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n\n`;
}

async function start(flags: StartFlags): Promise<void> {
  const { createLog, startService } = await import('../runtime/service.js');
  const { surviveFaults } = await import('../runtime/faults.js');
  const log = createLog();
  const service = await startService(flags, log);
  surviveFaults(log);

  let stopping = false;
  const stop = (graceMs: number): void => {
    if (stopping) process.exit(1);
    stopping = true;
    void service.close(graceMs).then(() => process.exit(0));
  };
  process.on('SIGTERM', () => stop(DRAIN_MS));
  process.on('SIGINT', () => stop(2000));
  process.on('SIGHUP', () => service.reload());
  process.stderr.write(banner(service, flags));
}

export function addStartCommand(program: Command): void {
  const command = program
    .command('start')
    .description('run the proxy')
    .addOption(flag('--listen <host:port>', 'where the proxy listens').default('127.0.0.1:8080'))
    .addOption(
      flag('--admin <host:port>', 'console, health and metrics, or "off"').default(
        '127.0.0.1:8081',
      ),
    )
    .addOption(
      flag('--admin-token <token>', "the console's token (default: a new one at each start)"),
    )
    .addOption(
      flag('--admin-host <name>', 'a host name that the console answers to; repeats').argParser(
        repeated,
      ),
    )
    .addOption(flag('--gateway <host:port>', 'base-URL mode for SDKs (default: off)'))
    .addOption(flag('--users <file>', 'require a login from this file'));
  addServeOptions(command, 'standard output').action(start);
}
