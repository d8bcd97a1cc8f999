import { tokensIn } from '../../test-reports/tokens.js';
import { blanked, countUpTo } from '../../util/source-text.js';
import type { DeclaredTest, Source } from './language.js';
import type { Span } from './nodes.js';
import { isWithin, withReplaced } from './nodes.js';

/** Finds the tests and groups that an offset is in, outermost first. */
export function enclosingFinder(tests: readonly DeclaredTest[]): (offset: number) => DeclaredTest[] {
  const starts = tests.map(({ span }) => span[0]);
  const parents = new Map<DeclaredTest, DeclaredTest | undefined>();
  const around = (offset: number, last: DeclaredTest | undefined): DeclaredTest | undefined => {
    let test = last;
    while (test && !isWithin(offset, test.span)) test = parents.get(test);
    return test;
  };
  for (const [at, test] of tests.entries()) parents.set(test, around(test.span[0], tests[at - 1]));
  return (offset) => {
    const path: DeclaredTest[] = [];
    for (let test = around(offset, tests[countUpTo(starts, offset) - 1]); test; test = parents.get(test))
      path.push(test);
    return path.reverse();
  };
}

/** A source file's text, with its comments blank. */
export function withoutComments({ text, comments }: Source): string {
  return withReplaced(
    text,
    comments.map((comment) => [[comment.at, comment.at + comment.text.length], blanked(comment.text)]),
  );
}

const STARTS_AS_SKIPPED = /^(?:x|[\w.]*\.(?:skip|todo)\b)/;

/** The ids in the names of the tests that a file declares, and does not skip. */
export function declaredIds({ tests, code }: Source): Set<string> {
  const names = tests
    .filter(({ span: [start] }) => !STARTS_AS_SKIPPED.test(code.slice(start, start + 100)))
    .flatMap(({ name, title = '' }) => [name, title]);
  return new Set(names.flatMap(tokensIn).map(({ id }) => id));
}

/** The text of each span without the spans inside it. They come in the order of their starts. */
export function ownTexts(text: string, spans: readonly Span[]): string[] {
  return spans.map(([start, end], at) => {
    const parts: string[] = [];
    let from = start;
    for (let next = at + 1; (spans[next]?.[0] ?? end) < end; next++) {
      const [innerStart, innerEnd] = spans[next] as Span;
      if (innerStart < from) continue;
      parts.push(text.slice(from, innerStart));
      from = innerEnd;
    }
    return parts.join('') + text.slice(from, end);
  });
}
