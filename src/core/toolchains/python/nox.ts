import { shellWord } from '../../util/phrases.js';
import { groupEnd } from '../../util/source-text.js';
import { assignment, type Entry } from '../entries/entry.js';
import type { Project } from '../project.js';

const SESSION =
  /^@(?:nox\.)?session\b[\s\S]{0,500}?^def (tests?|unit(?:_?tests?)?|pytest)\((\w+).*\n((?:(?:[ \t].*)?\n)*)/m;
const STRING = /"([^"\\]*)"|'([^'\\]*)'/g;

const stringsIn = (code: string): string[] => Array.from(code.matchAll(STRING), (match) => match.slice(1).join(''));
const isLiteral = (code: string): boolean => /^[\s,:*()[\]{}]*$/.test(code.replace(STRING, ''));

/** A session is a program, so only one that lists its commands word for word is taken apart. */
export function noxEntry({ read }: Project): Entry | undefined {
  const [, name, session = '', whole = ''] =
    SESSION.exec(`${read('noxfile.py').replace(/\r|(?:^|[ \t])#.*/gm, '')}\n`) ?? [];
  if (!name) return undefined;
  const body = whole
    .replace(/"""[\s\S]*?"""/g, '')
    .replace(new RegExp(String.raw`\b${session}\.posargs(?: or)?`, 'g'), '');
  const lists = new Map(
    Array.from(body.matchAll(/^\s*(\w+) = (\s*\[[^\]]*\]|\s*$)/gm), ([, each = '', value = '']) => [each, value]),
  );
  const indent = /^[ \t]+(?=\S)/m.exec(body)?.[0] ?? '';
  const variables = Array.from(body.matchAll(/\.env\[(.*?)\] = (.*)/g), ([, key = '', value = '']) => ({ key, value }));
  const statements = body.match(new RegExp(String.raw`^${indent}[^\s)\]}].*`, 'gm')) ?? [];
  const known = new RegExp(String.raw`^\s*(?:${session}\.(?:(?:run|install|log)\(|env\[.*\] = )|\w+ = \s*(?:\[|$))`);
  const entry: Entry = {
    source: 'noxfile.py',
    whole: `nox -s ${name}`,
    lines: [],
    isExact:
      variables.every(({ key, value }) => isLiteral(key + value)) && statements.every((line) => known.test(line)),
    variables: variables.map(({ key, value }) => assignment(stringsIn(key).join(), stringsIn(value).join())),
    installs: [],
  };
  for (const { 0: head, 1: start, 2: method, index } of body.matchAll(
    new RegExp(String.raw`^(.*)\b${session}\.(run|install)\(`, 'gm'),
  )) {
    const open = index + head.length - 1;
    const [args = '', ...keywords] = body
      .slice(open + 1, groupEnd(body, open) - 1)
      .replace(/\*(\w+)/g, (all, list: string) => lists.get(list) ?? all)
      .split(/,\s*(?=\w+=)/);
    const words = stringsIn(args);
    if (method === 'install') {
      if (start === indent && isLiteral(args))
        entry.installs?.push(
          ...words.flatMap((word, at) =>
            /^-[rec]$/.test(words[at - 1] ?? '') ? [`${words[at - 1]} ${word}`] : word.startsWith('-') ? [] : [word],
          ),
        );
      continue;
    }
    const env = keywords.find((each) => each.startsWith('env='))?.slice(4) ?? '';
    const pairs = stringsIn(env).flatMap((key, at, all) => (at % 2 === 0 ? [assignment(key, all[at + 1] ?? '')] : []));
    entry.isExact &&= start === indent && isLiteral(args + env);
    entry.lines.push([...pairs, ...words.map(shellWord)].join(' '));
  }
  return { ...entry, isExact: entry.isExact && entry.lines.length > 0 };
}
