/** One simple command of a shell command. */
export interface Step {
  /** As they are written, with their quotes. */
  words: string[];
  /** The operator in front of it. */
  joiner: string;
  start: number;
  end: number;
}

const TOKEN = /(&&|\|\||[;|\n]|&(?!>))|(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|>&|&>|[^\s;&|])+/g;

export function stepsOf(command: string): Step[] {
  const steps: Step[] = [];
  let joiner: string | undefined = '';
  for (const { 0: word, 1: operator, index } of command.matchAll(TOKEN)) {
    if (operator === undefined && joiner !== undefined) steps.push({ words: [], joiner, start: index, end: index });
    joiner = operator;
    const step = steps.at(-1);
    if (operator !== undefined || !step) continue;
    step.words.push(word);
    step.end = index + word.length;
  }
  return steps;
}

export const unquoted = (word: string): string => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');

/** Where a command starts its runner. */
export interface Call {
  /** All of the command up to the runner's arguments, and all that follows them. */
  before: string;
  after: string;
  args: string[];
  /** The folder that it starts in, from the root. It is empty, or ends in a slash. */
  folder: string;
}

function entered(folder: string, path: string): string {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  return parts.reduce((at, part) => (part === '..' ? at.replace(/[^/]+\/$/, '') : `${at}${part}/`), folder);
}

export function callOf(command: string, { call }: { call: RegExp }): Call | undefined {
  let folder = '';
  let found: Call | undefined;
  for (const { words, start, end } of stepsOf(command)) {
    if (words[0] === 'cd') folder = entered(folder, unquoted(words[1] ?? ''));
    const match = words[0] === 'cd' || words.includes('install') ? null : call.exec(command.slice(start, end));
    if (!match) continue;
    const from = start + match.index + match[0].length;
    found = {
      before: command.slice(0, from),
      after: command.slice(end),
      args: stepsOf(command.slice(from, end))[0]?.words ?? [],
      folder,
    };
  }
  return found;
}

/** Matches a program's name as a whole word of a command, also at the end of a path. */
export const program = (name: string): RegExp => new RegExp(`(?<![^\\s/])(?:${name})(?=\\s|$)`);
