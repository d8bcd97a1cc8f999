import { InvalidArgumentError } from 'commander';
import { spanOf } from '../core/util/time-span.js';
import type { FableCommand } from './command.js';

export function withBase(command: FableCommand): FableCommand {
  return command.option('--base <rev>', 'compare with this revision in place of the base branch');
}

export function withScope(command: FableCommand): FableCommand {
  return withBase(
    command
      .option('--commit <rev>', 'judge a commit, with its own plans and config')
      .option('--staged', 'judge the index'),
  );
}

export function withSigning(command: FableCommand): FableCommand {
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
