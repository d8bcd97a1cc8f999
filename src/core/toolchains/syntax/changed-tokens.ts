// Where two versions of some code differ, more exactly than by lines.

import { unique } from '../../util/collections.js';
import { hunksOf } from '../../util/line-diff.js';

interface Token {
  text: string;
  at: number;
}

interface Line {
  text: string;
  indent: number;
  tokens: Token[];
}

function linesOf(code: string): Line[] {
  return Array.from(code.matchAll(/^.*\S/gm), ({ 0: text, index }) => ({
    text,
    indent: text.length - text.trimStart().length,
    tokens: Array.from(text.matchAll(/[\p{L}\p{N}_$]+|\S/gu), (match) => ({
      text: match[0].replace("'", '"'),
      at: index + match.index,
    })),
  }));
}

/** These do nothing by themselves, and a formatter moves them about. */
const isSign = ({ text }: Token): boolean => /^(?:[{}()[\];,:]|else)$/.test(text);

/** For lines that are gone: what runs in their place. That is the next line of their block, or else the one before. */
function placeOfGone(gone: readonly Line[], lines: readonly Line[], at: number): Token[] {
  const [indent, next] = [gone[0]?.indent ?? 0, lines[at]];
  const isOfCode = ({ tokens }: Line): boolean => !tokens.every(isSign);
  const line =
    next && next.indent >= indent && isOfCode(next)
      ? next
      : lines.findLast((each, index) => index < at && each.indent <= indent && isOfCode(each));
  return line?.tokens.filter((token) => !isSign(token)).slice(0, 1) ?? [];
}

function changedTokens(old: readonly Line[], now: readonly Line[]): Token[] {
  const textOf = ({ tokens }: Line): string => tokens.map(({ text }) => text).join(' ');
  return hunksOf(old, now, textOf).flatMap(({ gone, fresh, at }) => {
    const [had = [], has = []] = [gone, fresh].map((lines) => lines.flatMap(({ tokens }) => tokens));
    if (has.every(isSign)) return had.every(isSign) ? [] : placeOfGone(gone, now, at);
    return hunksOf(had, has, ({ text }) => text).flatMap((hunk) => {
      const words = hunk.fresh.filter((token) => !isSign(token));
      if (words.length > 0 || hunk.gone.every(isSign)) return words;
      const next = has[hunk.at];
      return (
        (next && !isSign(next) ? next : (has.findLast((token, index) => index < hunk.at && !isSign(token)) ?? next)) ??
        []
      );
    });
  });
}

/** The offsets in `after` of what is new, or of the places where something is gone, in their order. */
export function changedOffsets(before: string, after: string): number[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  const tokens = changedTokens(old, now);
  // Brackets, indentation or the spaces in a string can be the whole edit.
  const found =
    tokens.length > 0
      ? tokens
      : hunksOf(old, now, ({ text }) => text).flatMap(({ fresh }) =>
          fresh.flatMap((line) => line.tokens.filter((token) => !isSign(token))),
        );
  return unique(found.map(({ at }) => at)).sort((a, b) => a - b);
}
