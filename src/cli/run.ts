import type { Command } from 'commander';
import type { ServeFlags } from '../runtime/settings.js';
import { serveOptions, serverOptions } from './serve-options.js';

export function addRunCommand(program: Command): void {
  const command = program
    .command('run')
    .description('run one command behind a private proxy')
    .usage('[options] -- COMMAND...')
    .argument('<command>')
    .argument('[arguments...]')
    .passThroughOptions();
  const unused = serverOptions().map((option) => option.hideHelp());
  for (const option of [...serveOptions('none'), ...unused]) command.addOption(option);

  command.action(async (file: string, args: string[], flags: ServeFlags) => {
    for (const option of unused) {
      if (command.getOptionValueSource(option.attributeName()) !== 'cli') continue;
      process.stderr.write(`lacuna: --${option.name()} has no effect on run\n`);
    }
    const { runBehindProxy } = await import('./run/run.js');
    process.exit(await runBehindProxy(file, args, flags));
  });
}
