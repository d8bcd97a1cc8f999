// Ways to start a check's runner in less time than its own command takes.

import { foldersAbove } from '../util/source-text.js';
import { callOf } from './common/command.js';
import type { Step } from './common/shell.js';
import { stepsOf, valueOfWord } from './common/shell.js';
import { TOOLCHAINS } from './table.js';
import type { Runner } from './toolchain.js';

/** A command that starts its runner itself, and the folders that must then be on PATH. */
export interface DirectStart {
  command: string;
  /** From the root. */
  programs: string[];
}

/** A command without the package manager that only looks its runner up. `has` and `read` see what is installed too. */
export function directStart(
  command: string,
  runner: Runner,
  { has, read }: { has(path: string): boolean; read(path: string): string },
): DirectStart {
  const call = callOf(command, runner);
  const step = call && stepsOf(command).findLast(({ start }) => start < call.before.length);
  const launchers = TOOLCHAINS.find(({ runners }) => runners.includes(runner))?.launchers ?? [];
  if (!call || !step) return { command, programs: [] };
  const folders = ['', ...foldersAbove(call.folder).map((folder) => `${folder}/`)].reverse();
  const programs = new Set<string>();
  let start = call.before.slice(step.start);
  for (const launcher of launchers) {
    const own = folders.map((folder) => folder + launcher.programs).filter(has);
    const pattern = new RegExp(String.raw`(?<!\S)(?:${launcher.call.source}) +([\w.-]+)(?!\S)`, 'g');
    start = start.replace(pattern, (whole, name: string) => {
      if (!own.some((folder) => has(`${folder}/${name}`))) return whole;
      if (launcher.meansOther?.(name, (path) => read(call.folder + path))) return whole;
      for (const folder of own) programs.add(folder);
      return name;
    });
  }
  return { command: command.slice(0, step.start) + start + command.slice(call.before.length), programs: [...programs] };
}

/** A command in two: what starts a runner that stays up, and the arguments of one run. */
export interface WarmStart {
  start: string;
  args: string[];
}

/** Whether the shell gives a word to a program as it is, but for its quotes. */
const isLiteral = (word: string): boolean => /^(?:[\w@%+=:,./-]|'[^']*'|"(?:[^"\\$`]|\\.|\$(?=["|)]))*")+$/.test(word);

/** Undefined if the runner cannot stay up, or if the command does more than call it. */
export function warmStart(command: string, runner: Runner): WarmStart | undefined {
  const call = callOf(command, runner);
  if (!call || !runner.resident?.call.test(call.before) || call.after.trim() || !call.args.every(isLiteral))
    return undefined;
  const steps = stepsOf(command);
  const onlyPrepares = ({ words }: Step): boolean =>
    /^(?:cd|export|unset)$/.test(words[0] ?? '') || words.every((word) => /^\w+=/.test(word));
  const isSimple =
    !/\$\(|`/.test(call.before) &&
    steps.slice(0, -1).every(onlyPrepares) &&
    steps.every(({ joiner }) => /^(?:&&|;|\n|)$/.test(joiner));
  return isSimple ? { start: call.before, args: call.args.map(valueOfWord) } : undefined;
}
