import { type Command, InvalidArgumentError } from 'commander';
import { spanOf } from '../core/util/time-span.js';

/** Each command's examples, for its help, the command reference and the man page. */
export const EXAMPLES = new Map<Command, string[]>();

export function withExamples(command: Command, examples: string[]): Command {
  EXAMPLES.set(command, examples);
  return command.addHelpText('after', () => `\nExample:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

/** A command that only groups others shows the first example of each. */
export function addGroupExamples({ commands }: Command): void {
  for (const group of commands.filter((command) => !EXAMPLES.has(command))) {
    addGroupExamples(group);
    withExamples(
      group,
      group.commands.flatMap((child) => EXAMPLES.get(child)?.[0] ?? []),
    );
  }
}

/** Starts a command that reports. */
export function define(parent: Command, usage: string, description: string, examples: string[]): Command {
  return withExamples(
    parent.command(usage).description(description).option('--json', 'print the result as JSON'),
    examples,
  );
}

export function withBase(command: Command): Command {
  return command.option('--base <rev>', 'compare with this revision in place of the base branch');
}

export function withScope(command: Command): Command {
  return withBase(
    command
      .option('--commit <rev>', 'judge a commit, with its own plans and config')
      .option('--staged', 'judge the index'),
  );
}

export function withSigning(command: Command): Command {
  return command
    .option('--sign', 'sign with your SSH key (default: where policy names signers and a key is set up)')
    .option('--no-sign', 'do not sign');
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(value: string): number {
  if (!/^-?\d{1,10}$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

export function seconds(value: string): number {
  const span = spanOf(value, ['ms', 's', 'm', 'h'], 's');
  if (span === undefined) throw new InvalidArgumentError('It must be a number of seconds, or end in ms, s, m or h.');
  return span / 1000;
}
