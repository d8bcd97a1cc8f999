import type { DifferenceView, Verdict } from '../model/verdict.js';
import { clip } from '../util/phrases.js';

const MOST_SHOWN = 6;
const ONE_LINE = 90;

export const describeResults = ({ call, before, after }: DifferenceView): string =>
  `${clip(call, 200)}   before: ${clip(before, 120)}   now: ${clip(after, 120)}`;

/** The same in several lines where it is long, so that the results are not pushed out of sight. */
export function resultLines(difference: DifferenceView): string[] {
  const { call, before, after } = difference;
  const line = describeResults(difference);
  return line.length <= ONE_LINE
    ? [line]
    : [clip(call, 200), `  before: ${clip(before, 200)}`, `  now:    ${clip(after, 200)}`];
}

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

/** Its indentation counts, so each line is made safe by itself. */
export const testLines = ({ test }: DifferenceView, indent = '    '): string[] =>
  test.split('\n').map((line) => indent + /^ */.exec(line)?.[0] + line.trimStart().replace(/[\p{Cc}\p{Cf}]/gu, '?'));

/** The tests that would show what is refused. */
export const missingTestLines = (verdict: Verdict): string[] =>
  refusingDifferences(verdict)
    .slice(0, MOST_SHOWN)
    .flatMap((each) => testLines(each));
