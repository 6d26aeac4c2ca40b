import type { Command } from 'commander';
import {
  caDirFlag,
  databaseFlag,
  dataDirFlag,
  flag,
  keyFileFlag,
  policyFlag,
  repeated,
} from './options.js';

/** The flags that `start` and `run` share. */
export function addServeOptions(command: Command, auditLogDefault: string): Command {
  const noProxy = flag(
    '--upstream-bypass <hosts>',
    'hosts that are reached without the upstream proxy, as in NO_PROXY',
  );
  return command
    .addOption(policyFlag())
    .addOption(dataDirFlag())
    .addOption(caDirFlag())
    .addOption(databaseFlag())
    .addOption(keyFileFlag())
    .addOption(
      flag(
        '--audit-log <file>',
        `audit events, a JSON object a line (default: ${auditLogDefault})`,
      ),
    )
    .addOption(flag('--upstream-ca <file>', 'more roots to trust for services, in PEM'))
    .addOption(
      flag('--connect-to <h1:p1:h2:p2>', 'dial H2:P2 for H1:P1, as in curl; repeats').argParser(
        repeated,
      ),
    )
    .addOption(flag('--upstream-proxy <url>', "the company's existing proxy"))
    .addOption(noProxy)
    .addOption(flag('--crl-url <url>', 'where clients fetch /ca.crl; written into certificates'));
}
