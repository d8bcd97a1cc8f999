import { type Command, CommanderError } from 'commander';
import { FableError, messageOf, systemCode } from '../model/errors.js';
import { safeJson } from '../render/plain-text.js';
import { createProgram } from './program.js';
import { EXIT, renderError, say, warn } from './terminal.js';

function helpCommandFor(program: Command, args: readonly string[]): string {
  const words: string[] = [];
  for (let command: Command | undefined = program; command; ) {
    command = command.commands.find((child) => child.name() === args[words.length]);
    if (command) words.push(command.name());
  }
  return ['git fable help', ...words].join(' ');
}

function describeFailure(error: unknown, helpCommand: string): { code: string; message: string; next: string } {
  if (error instanceof FableError) return { code: error.code, message: error.message, next: error.next };
  if (error instanceof CommanderError)
    return { code: 'bad-input', message: error.message.replace(/^error: /, ''), next: helpCommand };
  if (process.env.GIT_FABLE_DEBUG) console.error(error);
  if (/^E[A-Z]+$/.test(systemCode(error) ?? ''))
    return { code: 'system', message: messageOf(error), next: 'mend that, then run the command again' };
  return {
    code: 'internal',
    message: `git fable has a bug: ${messageOf(error)}`,
    next: 'run it again with GIT_FABLE_DEBUG=1, and report what that prints',
  };
}

async function main(args: string[]): Promise<void> {
  const program = createProgram();
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && /^commander\.(?:help|version)/.test(error.code)) {
      process.exitCode = error.exitCode === 0 ? EXIT.pass : EXIT.cannotJudge;
      return;
    }
    const failure = describeFailure(error, helpCommandFor(program, args));
    const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    if (ownArgs.includes('--json')) say(safeJson({ error: failure }));
    warn(renderError(failure));
    process.exitCode = EXIT.cannotJudge;
    return;
  }
  if (process.exitCode === undefined) process.exitCode = EXIT.pass;
}

// A reader that goes away (`| head`) must not stop a run from being recorded, nor change the exit code.
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});
// Should the work ever be dropped half-way, Node's own exit code, 0, would be a PASS.
process.on('exit', () => {
  process.exitCode ??= EXIT.cannotJudge;
});
void main(process.argv.slice(2));
