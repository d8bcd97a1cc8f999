import { describePart } from '../model/parts.js';
import type { DifferenceView, Verdict } from '../model/verdict.js';
import { groupBy } from '../util/collections.js';
import { clip } from '../util/phrases.js';
import { oneLine } from './plain-text.js';
import type { Style } from './style.js';

const MOST_SHOWN = 6;

const placeOf = ({ file, name, line }: DifferenceView): string =>
  describePart({ path: file, name: name ?? undefined, rows: [line] });

export const describeResults = ({ call, before, after }: DifferenceView): string =>
  `${clip(call, 200)}   before: ${clip(before, 120)}   now: ${clip(after, 120)}`;

export const describeDifference = (difference: DifferenceView): string =>
  `${placeOf(difference)}: ${describeResults(difference)}`;

/** The first difference of each part that is refused for one. */
export const refusingDifferences = ({ differences, parts }: Verdict): DifferenceView[] =>
  parts.flatMap(({ file, name, state, outcome }) =>
    state === 'differs' && outcome === 'refused'
      ? (differences.find((each) => each.untested && each.file === file && each.name === name) ?? [])
      : [],
  );

/** The differences that no reason names. */
export const otherDifferences = (verdict: Verdict): DifferenceView[] => {
  const named = refusingDifferences(verdict);
  return verdict.differences.filter((each) => !named.includes(each));
};

export function alsoChangesLines(verdict: Verdict, style: Style, verbose: boolean): string[] {
  const all = otherDifferences(verdict);
  const shown = verbose ? all : all.slice(0, MOST_SHOWN);
  return [
    ...Array.from(groupBy(shown, placeOf), ([place, same]) => [
      `${style.yellow('Also changes:')} ${oneLine(place)}`,
      ...same.flatMap((each) => [
        `      ${oneLine(describeResults(each))}`,
        ...(verbose ? testLines(each).map(style.dim) : []),
      ]),
    ]).flat(),
    ...(all.length > shown.length ? [`  … and ${all.length - shown.length} more: git fable status --verbose`] : []),
  ];
}

/** Its indentation counts, so each line is made safe by itself. */
export const testLines = ({ test }: DifferenceView, indent = '    '): string[] =>
  test.split('\n').map((line) => indent + /^ */.exec(line)?.[0] + line.trimStart().replace(/[\p{Cc}\p{Cf}]/gu, '?'));

/** The tests that would show what is refused. */
export const missingTestLines = (verdict: Verdict): string[] =>
  refusingDifferences(verdict)
    .slice(0, MOST_SHOWN)
    .flatMap((each) => testLines(each));
