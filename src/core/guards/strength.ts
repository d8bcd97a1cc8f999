import type { Source } from '../toolchains/syntax/language.js';
import { callEnd } from '../util/source-text.js';

// These functions take an assertion without its spaces, and with one kind of quotes.

const WEAK = new RegExp(
  [
    /\.(?:toBeDefined|toBeTruthy|toBeInstanceOf|toBeTypeOf|toBe(?:Greater|Less)Than\w*|isNotNull)\(/,
    /\.not\.to(?:Be|Equal)\w*\(|\.toMatchObject\(\{\}\)|\(expect\.any\w*\(\w*\)\)$|\.toBeCloseTo\(.*,[01]\)$|\.to\.(?:exist|be\.ok)/,
    /^(?:assert(?:IsNotNone|NotNull|IsInstance|Greater\w*|Less\w*|NotEquals?|_ne!)|\w+\.(?:NotNil|NotEmpty|NotEqual|Greater))\(/,
    /\.not(?:Strict)?(?:Equal)?\(|isnotNone|\.is_(?:some|ok)\(\)\)$|^[\w.]+\((?:typeof|Array\.isArray\()|^assertisinstance\(/,
    /\.toThrow(?:Error)?\(\)|(?:[rR]aises|Throws)\((?:Base|Runtime)?(?:Exception|Throwable)\b|^assert_called\(\)|^#\[should_panic$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const BARE_TRUTH = /^(?:assert(?:\.ok|True|!|\.True)?|\w+\.(?:ok|truthy))\(/;

export const CONSTANT = /^(?:true|True|false|False|\d+|"[^"]*")$/;

/** Whether almost any value passes. `condition` is the code of its arguments, and `parts` are those, split. */
export function isWeak(text: string, isStatement: boolean, condition: string, parts: readonly string[]): boolean {
  if (WEAK.test(text)) return true;
  if (/^[\w.]+\.(?:throws|rejects)\(/.test(text)) return parts.length < 2;
  return (isStatement || BARE_TRUTH.test(text)) && (!/==| is | in (?![([])/.test(condition) || /!==/.test(condition));
}

/** `assert True`, `a || true` and `expect(1).toBe(1)` cannot fail. */
export function isVacuous(text: string, parts: readonly string[]): boolean {
  if (/^\w+\.(?:Error|Fatal|Fail)|^\.|^#|fail/i.test(text.slice(0, 14))) return false;
  if (/(?:\|\|true|orTrue)(?:[,)]|$)/.test(text)) return true;
  const [first = '', second] = parts;
  const expected = /^expect\(.*\)\.to(?:Be|Equal|StrictEqual)\((.*)\)$/.exec(text.slice(0, 500))?.[1];
  if (expected !== undefined) return expected === first;
  return first === second || (/^(?:true|True|1)$/.test(first) && parts.every((part) => CONSTANT.test(part)));
}

const PASSES_IT_ON =
  /\b(?:throw|raise|assert\w*|expect|fail|reject|done|next|callback|cb|end|push|append)\b|\bt\.\w+\(|=/;

/** The stretches of a file in which a failed assertion is caught and dropped. */
export function swallowedRanges({ code }: Source): [number, number][] {
  if (/^ *try:/m.test(code)) {
    const blocks =
      /^( *)try:.*\n(?:\1[ \t].*\n|\s*\n)+\1except(?: (?:AssertionError|Exception|BaseException)(?: as \w+)?)?:(.*(?:\n\1[ \t].*)*)/gm;
    return [...code.replaceAll('\r', ' ').matchAll(blocks)].flatMap(({ 0: all, 2: handler = '', index }) =>
      PASSES_IT_ON.test(handler) ? [] : [[index, index + all.length] as [number, number]],
    );
  }
  return [...code.matchAll(/\btry\s*\{/g)].flatMap(({ 0: opening, index }) => {
    const end = callEnd(code, index + opening.length - 1);
    const clause = /^\s*catch\s*(?:\(([^)]*)\))?\s*\{/.exec(code.slice(end, end + 200));
    // A clause that names a type catches a failed assertion only if that is an error.
    if (!clause || /^(?!.*(?:Throwable|Error\b))[\w.| ]+ \w+$/.test(clause[1] ?? '')) return [];
    const start = end + clause[0].length - 1;
    return PASSES_IT_ON.test(code.slice(start, callEnd(code, start))) ? [] : [[index, end] as [number, number]];
  });
}
