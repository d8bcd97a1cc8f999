import type { ChallengeView, ChangedTest, Gap, Verdict } from '../model/verdict.js';
import { clip } from '../util/phrases.js';
import { squeezed } from '../util/source-text.js';
import { oneLine } from './plain-text.js';
import type { Style } from './style.js';

const MOST_LINES = 5;

export const GAP_TITLES = {
  'not-executed': 'Not executed',
  hollow: 'Not asserted',
  'mutant-survived': 'A mutant survived',
};

export const describeGap = ({ file, line, message, fix }: Gap): string => `${file}:${line}: ${message}. ${fix}.`;

/** A mutant's line before and after, as in a diff. */
export const linesOfGap = ({ before, after }: Gap): string[] =>
  before === undefined ? [] : [`- ${before}`, `+ ${after}`];

export function describeChangedTest({ test, scenario, before, now }: ChangedTest): string {
  const code = (text: string): string => `\`${clip(squeezed(text), 160)}\``;
  return `"${test}"${scenario ? ` (${scenario})` : ''} had ${code(before)}, and ${now === null ? 'is gone' : now === '' ? 'no longer has that' : `now has ${code(now)}`}.`;
}

export function describeChallenge({ name, check, state, summary }: ChallengeView): string {
  return `${name} (${check})${state === 'could-not-run' ? ' could not run' : ''}: ${summary}`;
}

/** What the challenges found beyond their reasons and warnings, and which of them could not run. */
export function challengeLines(
  { allowed, change_kind, challenges, changed_tests, gaps, parts }: Verdict,
  style: Style,
  verbose: boolean,
): string[] {
  // What is said of a whole part need not be said of its lines.
  const named = new Set(
    parts.flatMap(({ state, file, lines }) =>
      state === 'unreached' || state === 'hollow' ? lines.map((line) => `${file}:${line}`) : [],
    ),
  );
  const lines = (label: string, texts: readonly string[][]): string[] => [
    ...texts
      .slice(0, verbose ? undefined : MOST_LINES)
      .flatMap(([text = '', ...below]) => [
        `${style.yellow(label)} ${oneLine(text)}`,
        ...below.map((line) => `    ${oneLine(line)}`),
      ]),
    ...(!verbose && texts.length > MOST_LINES
      ? [`  … and ${texts.length - MOST_LINES} more: git fable status --verbose`]
      : []),
  ];
  // With no test to show for it, a pass rests on what comparing has found.
  const restsOnComparing = allowed && (change_kind === 'refactor' || change_kind === 'unverified');
  const worthSaying = challenges.filter(({ name, state, warned }) =>
    name === 'compare' && !verbose
      ? restsOnComparing && (state === 'held' || state === 'could-not-run')
      : state !== 'missing' &&
        (verbose || name === 'mutants' || (state === 'could-not-run' && !warned && name !== 'reach')),
  );
  return [
    ...lines(
      'Changed test:',
      changed_tests.map((test) => [describeChangedTest(test)]),
    ),
    ...lines(
      'Gap:',
      gaps
        .filter(({ file, line }) => !named.has(`${file}:${line}`))
        .map((gap) => [describeGap(gap), ...linesOfGap(gap)]),
    ),
    ...worthSaying.map((challenge) => style.dim(oneLine(`Challenge ${describeChallenge(challenge)}.`))),
  ];
}
