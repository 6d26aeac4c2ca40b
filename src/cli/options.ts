import { Option } from 'commander';

/** A flag that can also be set by its `LACUNA_*` variable: `--data-dir` by `LACUNA_DATA_DIR`. */
export function flag(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`LACUNA_${option.name().replaceAll('-', '_').toUpperCase()}`);
}

/** Collects a flag that repeats. Its variable holds the values separated by commas. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((item) => item.trim())];
}

export const policyFlag = (): Option =>
  flag('--policy <file>', 'the policy (default: the shipped one)');

export const dataDirFlag = (): Option =>
  flag('--data-dir <dir>', "audit store, vault and keys (default: the user's data folder)");

export const caDirFlag = (): Option =>
  flag('--ca-dir <dir>', 'the certificate authority (default: certs in the data folder)');

export const databaseFlag = (): Option =>
  flag('--database <url>', 'postgres://… for several nodes (default: SQLite in the data folder)');

export const keyFileFlag = (): Option =>
  flag(
    '--key-file <file>',
    'the master key, unless LACUNA_KEY holds it (default: in the data folder)',
  );
