import { type Command, CommanderError } from 'commander';
import { FableError } from '../model/errors.js';
import { createProgram } from './program.js';
import { runAsProcess } from './run.js';
import { EXIT } from './terminal.js';

function helpCommandFor(program: Command, args: readonly string[]): string {
  const words: string[] = [];
  for (let command: Command | undefined = program; command; ) {
    command = command.commands.find((child) => child.name() === args[words.length]);
    if (command) words.push(command.name());
  }
  return ['git fable help', ...words].join(' ');
}

process.stderr.on('error', () => {});
void runAsProcess(async (args) => {
  const program = createProgram();
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (!/^commander\.(?:help|version)/.test(error.code)) {
      throw new FableError('bad-input', error.message.replace(/^error: /, ''), helpCommandFor(program, args));
    }
    process.exitCode = error.exitCode === 0 ? EXIT.pass : EXIT.cannotJudge;
  }
});
