import { type Command, CommanderError } from 'commander';
import { badInput } from '../core/model/errors.js';
import { FableCommand } from './command.js';
import { runAsProcess } from './run.js';
import { EXIT } from './terminal.js';

/** Set by the build, from package.json. */
declare const PACKAGE_VERSION: string;

function helpCommandFor(program: Command, args: readonly string[]): string {
  const words: string[] = [];
  for (let command: Command | undefined = program; command; ) {
    command = command.commands.find((child) => child.name() === args[words.length]);
    if (command) words.push(command.name());
  }
  return ['git fable help', ...words].join(' ');
}

export function emptyProgram(): FableCommand {
  // Usage errors are thrown, so that they are printed, and exit, like every other error.
  return new FableCommand('git fable')
    .version(PACKAGE_VERSION)
    .helpCommand(false)
    .configureOutput({ outputError: () => {} })
    .exitOverride();
}

/** Runs the command that this process's arguments name. */
export function runProgram(program: Command): Promise<void> {
  return runAsProcess(async (args) => {
    try {
      await program.parseAsync(args, { from: 'user' });
    } catch (error) {
      if (!(error instanceof CommanderError)) throw error;
      if (!/^commander\.(?:help|version)/.test(error.code))
        throw badInput(error.message.replace(/^error: /, ''), helpCommandFor(program, args));
      process.exitCode = error.exitCode === 0 ? EXIT.pass : EXIT.cannotJudge;
    }
  });
}

/** Runs a program of the commands that one file of `commands/` adds. */
export function runPart(addCommands: (program: FableCommand) => void): Promise<void> {
  const program = emptyProgram();
  addCommands(program);
  return runProgram(program.addGroupExamples());
}
