import { entered } from '../../util/source-text.js';
import { stepsOf, unquoted } from './shell.js';

/** Where a command starts its runner. */
export interface Call {
  /** All of the command up to the runner's arguments, and all that follows them. */
  before: string;
  after: string;
  args: string[];
  /** The folder that it starts in, from the root. It is empty, or ends in a slash. */
  folder: string;
}

/** The last step of a command that starts a runner or, with no runner, any program. */
export function callOf(command: string, { call }: { call: RegExp } = { call: /./ }): Call | undefined {
  const steps = stepsOf(command);
  const calls = steps.flatMap(({ words, start, end }, at) => {
    const match = words[0] === 'cd' || words.includes('install') ? null : call.exec(command.slice(start, end));
    if (!match) return [];
    const from = start + match.index + match[0].length;
    const folders = steps.slice(0, at).filter((step) => step.words[0] === 'cd' && step.scopeEnd > start);
    return {
      before: command.slice(0, from),
      after: command.slice(end),
      args: stepsOf(`x ${command.slice(from, end)}`)[0]?.words.slice(1) ?? [],
      folder: folders.reduce((folder, step) => entered(folder, unquoted(step.words[1] ?? '')), ''),
    };
  });
  return calls.at(-1);
}

/** Matches a program's name as a whole word of a command, also at the end of a path. */
export const program = (name: string): RegExp => new RegExp(`(?<![^\\s/])(?:${name})(?=\\s|$)`);
