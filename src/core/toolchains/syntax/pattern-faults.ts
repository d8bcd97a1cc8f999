// Small faults in a regular expression. The syntax that they touch is the same in every language.
import type { Span } from './nodes.js';

export interface PatternFault {
  /** In the pattern. */
  span: Span;
  replacement: string;
  change: string;
}

/** `escaped` matches a backslash of the pattern with what follows it, as the source spells that. */
const tokensOf = (escaped: string): RegExp =>
  new RegExp(
    String.raw`${escaped}(?:(?<=[pPuxN])\{[^}]*\})?|\[\^?(?:${escaped}|\[:\w+:\]|[^\]])*\]|\((?:\?(?:P?<\w+>|<?[=!]|[a-z-]*:|[a-z-]+(?=\))))?|(?:[?*+]|\{\d+(?:,\d*)?\})[?+]?|.`,
    'gs',
  );

const TOKENS = { raw: tokensOf(String.raw`\\.`), inString: tokensOf(String.raw`(?:\\\\(?:\\\\|\\.|.)|\\.)`) };

function faultOf(token: string): Omit<PatternFault, 'span'> | undefined {
  if (token === '^' || token === '$') return { replacement: '', change: `loses its ${token}` };
  if (/^[?*+]|^\{\d/.test(token)) return { replacement: '', change: `loses a ${token}` };
  const letter = /^\\+([dswDSW])$/.exec(token)?.[1];
  if (!letter) return undefined;
  const opposite = letter < 'a' ? letter.toLowerCase() : letter.toUpperCase();
  return { replacement: token.slice(0, -1) + opposite, change: `has \\${opposite} for \\${letter}` };
}

/** `isRaw` is false where the source doubles each backslash. */
export function patternFaults(pattern: string, isRaw: boolean): PatternFault[] {
  const faults: PatternFault[] = [];
  // For each open group, where its alternatives start.
  const groups = [[0]];
  const close = (end: number): void => {
    const starts = groups.pop() ?? [];
    for (const [at, start] of (starts.length > 1 ? starts : []).entries()) {
      const span: Span = at === 0 ? [start, starts[1] ?? end] : [start - 1, (starts[at + 1] ?? end + 1) - 1];
      faults.push({ span, replacement: '', change: 'loses an alternative' });
    }
  };
  for (const { 0: token, index } of pattern.matchAll(isRaw ? TOKENS.raw : TOKENS.inString)) {
    const end = index + token.length;
    if (token.startsWith('(')) groups.push([end]);
    else if (token === '|') groups.at(-1)?.push(end);
    else if (token === ')') close(index);
    else if (/^\[./.test(token)) {
      const isNegated = token[1] === '^';
      faults.push({
        span: [index, index + (isNegated ? 2 : 1)],
        replacement: isNegated ? '[' : '[^',
        change: 'has a class negated',
      });
    }
    const fault = faultOf(token);
    if (fault) faults.push({ ...fault, span: [index, end] });
  }
  close(pattern.length);
  // An empty pattern would start a comment in JavaScript.
  return faults.filter(({ span, replacement }) => replacement !== '' || span[1] - span[0] < pattern.length);
}
