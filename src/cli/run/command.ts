import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import type { Environment } from '../client/variables.js';

const PASSED_ON = ['SIGTERM', 'SIGHUP', 'SIGUSR2'] as const;
/** A terminal sends these to the command by itself, and many agents take a second Ctrl-C for "quit". */
const FROM_KEYS = ['SIGINT', 'SIGQUIT'] as const;

/** The exit codes and words of a shell. */
const CANNOT_START: Partial<Record<string, [code: number, cause: string]>> = {
  ENOENT: [127, 'command not found'],
  EACCES: [126, 'permission denied'],
};

export interface Ending {
  code: number;
  /** Why the command never started. */
  failure?: string;
}

/**
 * Runs a command on our terminal, to its end. The signal handlers stay afterwards, so that a late
 * Ctrl-C does not cost the last audit events.
 */
export async function runCommand(file: string, args: string[], env: Environment): Promise<Ending> {
  try {
    const child = spawn(file, args, { env, stdio: 'inherit' });
    const onTerminal = [0, 1, 2].some((fd) => isatty(fd));
    for (const signal of PASSED_ON) process.on(signal, () => child.kill(signal));
    for (const signal of FROM_KEYS) process.on(signal, () => onTerminal || child.kill(signal));
    const [code] = (await once(child, 'exit')) as [number | null];
    return { code: code ?? 128 + constants.signals[child.signalCode ?? 'SIGTERM'] };
  } catch (error) {
    const { code: name = '', message } = error as NodeJS.ErrnoException;
    const [code, cause] = CANNOT_START[name] ?? [126, message];
    return { code, failure: `${file}: ${cause}` };
  }
}
