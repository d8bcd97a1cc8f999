// The words and numbers of an edit, on both its sides, from which inputs are made.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import { unique } from '../../util/collections.js';
import { changedLines } from '../../util/source-text.js';

export interface Hints {
  words: string[];
  numbers: number[];
}

const STRINGS = /"((?:[^"\\\n]|\\.){1,40})"|'((?:[^'\\\n]|\\.){1,40})'/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const MOST = 150;

function literalsIn(code: string): Hints {
  const strings = Array.from(code.matchAll(STRINGS), ([, double, single]) =>
    (double ?? single ?? '').replace(/\\(.)/g, (_, sign: string) => ESCAPES[sign] ?? sign),
  );
  const patterns = [...(code.match(/(?<=[=(,]\s*)\/(?:[^/\\\n]|\\.)+\//g) ?? []), ...strings];
  const numbers = (code.match(/(?<![\w.])(?:0x[\da-f]+|\d[\d_]*(?:\.\d+)?(?:e[+-]?\d+)?)/gi) ?? []).map((text) =>
    Number(text.replaceAll('_', '')),
  );
  // Code that looks at a text one character at a time names them by their numbers.
  const characters = /charCodeAt|codePointAt|\bord\(/.test(code)
    ? numbers.filter((n) => n >= 9 && n < 0x10000).map((n) => String.fromCharCode(n))
    : [];
  return {
    words: [...strings, ...patterns.flatMap((text) => text.match(/\W|[a-z]{2,}/gi) ?? []), ...characters],
    numbers: numbers.filter(Number.isFinite),
  };
}

/** Those of the changed lines are listed more often than those of the code around them, and so are drawn more often. */
export function hintsOf(parts: readonly AnalysedPart[]): Hints {
  const sides = parts.flatMap(({ code, undoingEdits }): [string, string][] => {
    if (!code) return [];
    const undone = undoingEdits?.()
      .at(-1)
      ?.map(([span, old]): [string, string] => [old, code.text.slice(...span)]);
    return undone ?? [['', code.node ? code.text.slice(...code.node) : '']];
  });
  const changed = sides
    .flatMap((pair) =>
      changedLines(...pair)
        .flat()
        .map(({ text }) => text),
    )
    .join('\n');
  const [near, around] = [literalsIn(changed), literalsIn(sides.flat().join('\n'))];
  const names = changed.replace(/(?:\/\/|#) .*/g, '').match(/(?<=\.)[A-Za-z_]\w{2,}/g) ?? [];
  const weighted = <T>(first: T[], rest: T[]): T[] =>
    [first, first, rest].flatMap((some) => unique(some).slice(0, MOST));
  return { words: weighted(near.words, [...names, ...around.words]), numbers: weighted(near.numbers, around.numbers) };
}
