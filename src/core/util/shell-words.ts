import { parse } from 'shell-quote';

const ENDS_COMMAND = /^(?:&&?|\|[|&]?|;+)$/;

/**
 * The words of each simple command of a script, without their quotes. Variables and globs stay as they are written.
 * A quoted argument can be a script too, as after `sh -c`, so its commands follow the one that has it.
 */
export function commandWords(script: string, takesScripts = (_words: string[]): boolean => true): string[][] {
  const commands: string[][] = [];
  // The parser reads one line, and would take `${…}` for a variable that it must know.
  for (const line of script
    .replace(/\\\r?\n/g, ' ')
    .replaceAll('${', '$')
    .split('\n')) {
    commands.push([]);
    for (const token of parse(line, (name) => `$${name}`)) {
      if (typeof token === 'string') commands.at(-1)?.push(token);
      else if ('pattern' in token) commands.at(-1)?.push(token.pattern);
      else if ('op' in token && ENDS_COMMAND.test(token.op)) commands.push([]);
    }
  }
  const nested = (word: string): string[][] =>
    /\s/.test(word) && word.length < script.length ? commandWords(word, takesScripts) : [];
  return commands.flatMap((words) =>
    words.length > 0 ? [words, ...(takesScripts(words) ? words.flatMap(nested) : [])] : [],
  );
}
