import type { Command } from 'commander';
import { addTargetOptions } from './client/target.js';
import type { DoctorFlags } from './doctor/examine.js';
import { policyFlag } from './options.js';

async function doctor(flags: DoctorFlags): Promise<void> {
  const { examine } = await import('./doctor/examine.js');
  const failed = [];
  for await (const { step, found, remedy } of examine(flags, process.env)) {
    process.stdout.write(`${remedy === undefined ? 'ok  ' : 'FAIL'}  ${step}: ${found}\n`);
    if (remedy === undefined) continue;
    process.stdout.write(`${remedy.replace(/^/gm, '      ')}\n`);
    failed.push(step);
  }
  if (failed.length === 0) return;
  process.stdout.write(`\nFailed: ${failed.join(', ')}.\n`);
  process.exitCode = 1;
}

export function addDoctorCommand(program: Command): void {
  const command = program
    .command('doctor')
    .description("find the step of this shell's set-up that fails")
    .addOption(policyFlag())
    .option('--host <name>', 'also send GET / to this inspected host, through the proxy');
  addTargetOptions(command).action(doctor);
}
