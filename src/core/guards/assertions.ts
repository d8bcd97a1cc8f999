import { isWithin, type Source } from '../toolchains/syntax/language.js';
import { callEnd, lineFinder } from '../util/source-text.js';
import { CONSTANT, isVacuous, isWeak, swallowedRanges } from './strength.js';

export interface Assertion {
  file: string;
  line: number;
  /** The test that it is in. */
  test: string;
  /** Without spaces, and with one kind of quotes. */
  text: string;
  /** The value that it checks. */
  subject: string;
  /** Almost any value passes it. */
  isWeak: boolean;
  /** It cannot fail. */
  isVacuous: boolean;
}

/** A call with all that is chained to it, or the rest of an `assert` statement. */
function statementEnd(code: string, from: number, isCall: boolean): number {
  const chain = /\s*\??\.\s*[\w$]+\s*\(?/y;
  let at = isCall ? callEnd(code, from - 1) : from;
  if (!isCall) {
    while (at < code.length && at < from + 20_000 && code[at] !== '\n' && code[at] !== ';')
      at = '([{'.includes(code[at] ?? '') ? callEnd(code, at) : at + 1;
    return at;
  }
  for (chain.lastIndex = at; chain.test(code); chain.lastIndex = at)
    at = code[chain.lastIndex - 1] === '(' ? callEnd(code, chain.lastIndex - 1) : chain.lastIndex;
  return at;
}

const normal = (text: string): string =>
  text
    .replace(/\s+/g, '')
    .replace(/['`]/g, '"')
    .replace(/,(?=[)\]}])/g, '');

/** The arguments of a call, or the sides of a comparison. */
function operands({ code, text }: Source, from: number, to: number): string[] {
  const parts: string[] = [];
  let [start, at] = [from, from];
  while (at < to && !')]}'.includes(code[at] ?? '')) {
    const separator = /^(?:,|[=!]==?| [<>]=? | is (?:not )?| in )/.exec(code.slice(at, at + 8))?.[0];
    if (separator) {
      parts.push(text.slice(start, at));
      start = at + separator.length;
    }
    at = separator ? start : '([{'.includes(code[at] ?? '') ? callEnd(code, at) : at + 1;
  }
  return [...parts, text.slice(start, Math.min(at, to))].map(normal).filter((part) => part !== '' && part !== 't');
}

function subjectOf(text: string, parts: readonly string[]): string {
  // These name only what they expect, so all of them in one test count as checking the same value.
  const kind = /^(?:pytest\.raises|assertRaises|assertThrows|assert_called|#\[should_panic)/.exec(text)?.[0];
  return (
    kind ??
    (parts.find((part) => !CONSTANT.test(part)) ?? '').replace(
      /^typeof|^(?:Array\.isArray|isinstance)\(([^,]*).*\)$/,
      '$1',
    )
  );
}

export function assertionsOf(file: string, source: Source, testAt: (offset: number) => string): Assertion[] {
  const { language, code, testSpans } = source;
  // The assertions outside a program's own tests are the program's.
  const isOfTests = (at: number): boolean =>
    !testSpans || /(?:^|\/)tests(?:\/|\.\w+$)/.test(file) || testSpans.some((span) => isWithin(at, span));
  const lineOf = lineFinder(code);
  const swallowed = swallowedRanges(source);
  return [...code.matchAll(language.assertions)].flatMap(({ 0: opening, index }) => {
    const from = index + opening.length;
    const end = statementEnd(code, from, /[({]$/.test(opening));
    const text = normal(source.text.slice(index, index + code.slice(index, end).trimEnd().length));
    const parts = operands(source, from, end);
    // An `expect` with no matcher checks nothing.
    const isUnfinished = /^expect\s*\($/.test(opening) && end === callEnd(code, from - 1);
    if (isUnfinished || !isOfTests(index) || swallowed.some(([start, stop]) => start < index && index < stop))
      return [];
    const subject = subjectOf(text, parts);
    const weak = isWeak(text, opening === 'assert', code.slice(from, end), parts);
    return [
      {
        file,
        line: lineOf(index),
        test: testAt(index),
        text,
        subject,
        isWeak: weak,
        isVacuous: isVacuous(text, parts),
      },
    ];
  });
}
