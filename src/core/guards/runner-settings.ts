import { TOOLCHAINS } from '../toolchains/table.js';
import { blanked, fileNameOf, groupEnd, lineFinder, uncommented } from '../util/source-text.js';
import { jsonOf } from './check-reach.js';
import { withoutThresholds } from './thresholds.js';

const RUNNERS = TOOLCHAINS.flatMap(({ settings = [] }) => settings);

export interface Setting {
  key: string;
  value: string;
  line: number;
}

export function isRunnerConfig(path: string): boolean {
  return RUNNERS.some(({ files }) => files.test(fileNameOf(path)) && !path.endsWith('package.json'));
}

/** The text with all but the runner's own part blank. */
function ownPart(runner: string, name: string, text: string): string {
  const blockAt = (key: string): [number, number] | undefined => {
    const match = new RegExp(`\\b${key}["']?\\s*:\\s*\\{`).exec(text);
    return match ? [match.index, groupEnd(text, match.index + match[0].length - 1)] : undefined;
  };
  const isShared = name === 'package.json' || name.startsWith('vite.');
  if (name === 'package.json' && typeof jsonOf(text)[runner] !== 'object') return '';
  const [start, end] = isShared ? (blockAt(runner === 'vitest' ? 'test' : runner) ?? [0, 0]) : [0, text.length];
  const own = blanked(text.slice(0, start)) + text.slice(start, end);
  // These have an `include` and a `reporter` of their own, which choose no test.
  return [blockAt('coverage'), blockAt('optimizeDeps'), blockAt('deps')].reduce(
    (rest: string, block) =>
      block ? rest.slice(0, block[0]) + blanked(rest.slice(...block)) + rest.slice(block[1]) : rest,
    own,
  );
}

/** From a key's separator to the end of its value: a comma in JavaScript and JSON, else the next line that is not deeper. */
function valueAt(text: string, from: number, isBraced: boolean): string {
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', from - 1) + 1, from))?.[0] ?? '';
  const token = isBraced
    ? /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[^,;}]/y
    : new RegExp(`"[^"\\n]*"|'[^'\\n]*'|[^\\n]|\\n(?=${indent}[ \\t-])`, 'y');
  let at = from;
  for (token.lastIndex = at; at < from + 20_000 && token.test(text); token.lastIndex = at)
    at = '([{'.includes(text[at] ?? '') ? groupEnd(text, at) : token.lastIndex;
  return text.slice(from, at);
}

const normal = (value: string): string =>
  withoutThresholds(value)
    .replace(/[\s"'`]+/g, '')
    .replace(/,(?=[)\]}]|$)/g, '');

/** The settings in a file that bear on which tests some commands run. */
export function runnerSettings(path: string, source: string | undefined, commands: string): Setting[] {
  const name = fileNameOf(path);
  const text = uncommented(path, source ?? '');
  const lineOf = lineFinder(text);
  const isBraced = /\.(?:[cm]?[jt]s|jsonc?)$/.test(name);
  const used = RUNNERS.filter(
    ({ command, files }) =>
      command.test(commands) && (files.test(name) || (name !== 'package.json' && isBraced && commands.includes(name))),
  );
  // A value can be a constant from further up.
  const withConstants = (value: string): string =>
    [
      value,
      ...(isBraced ? (value.replace(/"[^"]*"|'[^']*'/g, '').match(/[\w$]+/g) ?? []) : []).flatMap((word) => {
        const definition = new RegExp(
          `\\b(?:const|let|var) ${word.slice(0, 500).replaceAll('$', '\\$')}\\b[^=]{0,80}=`,
        ).exec(text);
        return definition ? [valueAt(text, definition.index + definition[0].length, true).split(/\n(?=\w)/)[0]] : [];
      }),
    ].join('');
  const keyed = used.flatMap(({ name: runner, keys }) => {
    const own = keys ? ownPart(runner, name, text) : '';
    const pattern = new RegExp(
      `(?<![\\w-])(${keys})(?:["']?[ \\t]*(?::|\\+?=|\\.(?:append|extend))|(?=\\s*[,}])(?<=[{,]\\s*\\w+))`,
      'g',
    );
    return Array.from(own.matchAll(pattern), ({ 0: all, 1: key = '', index }) => ({
      key,
      value: normal(withConstants(valueAt(own, index + all.length, isBraced) || key)),
      line: lineOf(index),
    }));
  });
  const pattern = used.find(({ freeForm }) => freeForm?.[0].test(name))?.freeForm?.[1];
  const free = Array.from(pattern ? text.matchAll(pattern) : [], ({ 0: all, index }) => ({
    key: /[\w.]+/.exec(all.replace(/^def /, ''))?.[0] ?? '',
    value: normal(all),
    line: lineOf(index),
  }));
  return [...keyed, ...free];
}
