import type { Node } from 'web-tree-sitter';
import type { Language, Source } from '../toolchains/syntax/language.js';
import type { Span } from '../toolchains/syntax/nodes.js';
import { isWithin, nodesOf, spanOf } from '../toolchains/syntax/nodes.js';
import { lineFinder } from '../util/source-text.js';

export interface Assertion {
  /** The call of a helper that it stands for. */
  via?: { helper: string };
  file: string;
  line: number;
  /** The test that it is in. */
  test: string;
  /** Without spaces, and with one kind of quotes. */
  text: string;
  /** As its author wrote it, for a message. */
  written: string;
  /** The value that it checks. */
  subject: string;
  /** Almost any value passes it. */
  isWeak: boolean;
  /** It cannot fail. */
  isVacuous: boolean;
}

const LONGEST = 20_000;
const CONSTANT = /^(?:true|True|false|False|\d+|"[^"]*")$/;
/** The grammars' words for a call, and for a member of its result. */
const CHAINED = /call|invocation|member|attribute$|selector|field_(?:access|expression)/;
const SEPARATOR = /^(?:,|[=!]==?|[<>]=?|is|is not|in)$/;
const PASSES_IT_ON =
  /\b(?:throw|raise|assert\w*|expect|fail|reject|done|next|callback|cb|end|push|append)\b|\bt\.\w+\(|=/;

const normal = (text: string): string =>
  text
    .replace(/\s+/g, '')
    .replace(/['`]/g, '"')
    .replace(/,(?=[)\]}])|;$/g, '');

/** The commas and comparisons of a list of arguments, or of a statement, outside any further brackets. */
function separatorsIn(list: Node): Node[] {
  const found: Node[] = [];
  for (const stack = list.children.toReversed(); stack.length > 0; ) {
    const node = stack.pop() as Node;
    if (!node.isNamed && SEPARATOR.test(node.type)) found.push(node);
    else if (!/[([{<]$/.test(node.firstChild?.type ?? '(')) stack.push(...node.children.toReversed());
  }
  return found;
}

/** Where an assertion's arguments end and are split, and where all that is chained to it ends. */
function extentOf(
  root: Node | undefined,
  { code }: Source,
  from: number,
): { end: number; last: number; separators: Span[] } {
  const opening = root?.descendantForIndex(from - 1, from);
  let list = opening?.parent;
  while (list && list.endIndex <= from) list = list.parent;
  // A doctest is a comment to the grammar, and Kotlin has none. There an assertion is one line.
  if (!list || /comment/.test(`${opening?.type}`)) {
    const line =
      code
        .slice(from, from + 2000)
        .split('\n', 1)[0]
        ?.trimEnd() ?? '';
    const separators = Array.from(
      line.matchAll(/,|[=!]=/g),
      ({ 0: sign, index }): Span => [from + index, from + index + sign.length],
    );
    return { end: from + line.length, last: from + line.replace(/\);?$/, '').length, separators };
  }
  let whole = list;
  while (
    whole.parent &&
    CHAINED.test(whole.parent.type) &&
    (whole === list || whole.parent.startIndex === whole.startIndex)
  )
    whole = whole.parent;
  const isBracketed = /[({]/.test(code[from - 1] ?? '');
  return {
    end: whole.endIndex,
    last: list.endIndex - Number(isBracketed),
    separators: separatorsIn(list)
      .map(spanOf)
      .filter(([start]) => start >= from),
  };
}

/** Whether almost any value passes. `condition` is the code of its arguments, and `parts` are those, split. */
function isWeak(
  { weakAssertion, truthAssertion }: Language,
  text: string,
  isStatement: boolean,
  condition: string,
  parts: readonly string[],
): boolean {
  if (weakAssertion?.test(text)) return true;
  if (/^[\w.]+\.(?:throws|rejects)\(/.test(text)) return parts.length < 2;
  const asksForTruth = isStatement || truthAssertion?.test(text) === true;
  return asksForTruth && (!/==| is | in (?![([])/.test(condition) || /!==/.test(condition));
}

/** `assert True`, `a || true` and `expect(1).toBe(1)` cannot fail. */
function isVacuous(text: string, parts: readonly string[]): boolean {
  if (/^\w+\.(?:Error|Fatal|Fail)|^\.|^#|fail/i.test(text.slice(0, 14))) return false;
  if (/(?:\|\|true|orTrue)(?:[,)]|$)/.test(text)) return true;
  const [first = '', second] = parts;
  const expected = /^expect\(.*\)\.to(?:Be|Equal|StrictEqual)\((.*)\)$/.exec(text.slice(0, 500))?.[1];
  if (expected !== undefined) return expected === first;
  return first === second || (/^(?:true|True|1)$/.test(first) && parts.every((part) => CONSTANT.test(part)));
}

/** The stretches of a file in which a failed assertion is caught and dropped. */
function swallowedSpans(root: Node | undefined, { code, language }: Source): Span[] {
  const handlers = root && code.includes('try') ? nodesOf(root, 'catch_clause', 'except_clause') : [];
  return handlers.flatMap((handler) => {
    const [start, body] = [handler.lastNamedChild?.startIndex ?? 0, handler.parent?.childForFieldName('body')];
    const catches = language.catchesAssertion?.test(code.slice(handler.startIndex, start)) ?? true;
    return body && catches && !PASSES_IT_ON.test(code.slice(start, handler.endIndex)) ? [spanOf(body)] : [];
  });
}

export function assertionsOf(
  file: string,
  source: Source,
  root: Node | undefined,
  testAt: (offset: number) => string,
): Assertion[] {
  const { language, code, testSpans } = source;
  // The assertions outside a program's own tests are the program's.
  const isOfTests = (at: number): boolean =>
    !testSpans || /(?:^|\/)tests(?:\/|\.\w+$)/.test(file) || testSpans.some((span) => isWithin(at, span));
  const [lineOf, swallowed] = [lineFinder(code), swallowedSpans(root, source)];
  return [...code.matchAll(language.assertions)].flatMap(({ 0: opening, index }) => {
    const from = index + opening.length;
    const { end, last, separators } = extentOf(root, source, from);
    // An `expect` with no matcher checks nothing.
    const isUnfinished = /^expect\s*\($/.test(opening) && end === last + 1;
    if (isUnfinished || !isOfTests(index) || swallowed.some((span) => isWithin(index, span))) return [];
    const written = source.text.slice(index, Math.min(end, index + LONGEST));
    const text = normal(written);
    const parts = [from, ...separators.map(([, next]) => next)]
      .map((start, at) => normal(source.text.slice(start, Math.min(separators[at]?.[0] ?? last, start + LONGEST))))
      .filter((part) => part !== '' && part !== 't');
    // All that name only what they expect count, in one test, as checking the same value.
    const subject =
      language.outcomeAssertion?.exec(text)?.[0] ??
      (parts.find((part) => !CONSTANT.test(part)) ?? '').replace(
        /^typeof|^(?:Array\.isArray|isinstance)\(([^,]*).*\)$/,
        '$1',
      );
    const weak = isWeak(language, text, opening === 'assert', code.slice(from, Math.min(end, from + LONGEST)), parts);
    return [
      {
        file,
        line: lineOf(index),
        test: testAt(index),
        text,
        written,
        subject,
        isWeak: weak,
        isVacuous: isVacuous(text, parts),
      },
    ];
  });
}
