// A check that fails in the same way on the base did not fail for the change.

import { failuresOfCriteria } from '../gate/index.js';
import { keyOf } from '../test-reports/keys.js';
import { isInFile } from '../test-reports/naming.js';
import type { TestResult } from '../test-reports/report.js';
import { hasFailed } from '../test-reports/report.js';
import { groupBy } from '../util/collections.js';
import { commandsFor, wholeCommand } from './commands.js';
import type { FreshFailure, Planning, RunResult, Situation, Suite } from './experiment.js';
import { failedIn, run } from './experiment.js';

const TROUBLE = /error|fail|cannot|can't|could not|not found|missing|exception|refused|denied|warning|✖|\w:#/i;

/** Lines without what differs between two runs or two workspaces. */
const steadyLines = (text: string): string[] =>
  text
    .split('\n')
    .map((line) =>
      line
        .slice(0, 500)
        .replace(/\p{Cc}\[[\d;]*m|[^\s'"(]*[/\\](?:target|base)-[\w-]+[/\\]tree[/\\][^/\\\s]+[/\\]?/gu, '')
        .replace(/(?<![\w.:/])(?:\w:)?[/\\]\S*[/\\]/g, '')
        .replace(/\b[\da-f]{7,}\b|\d+/g, '#')
        .trim(),
    )
    .filter(Boolean);

/** Whether an output complains, and of nothing that the base's does not. */
export function complainsOfTheSame(output: string, atBase: string): boolean {
  const lines = steadyLines(output);
  const complaints = lines.some((line) => TROUBLE.test(line)) ? lines.filter((line) => TROUBLE.test(line)) : lines;
  const there = groupBy(steadyLines(atBase), String);
  return complaints.length > 0 && complaints.every((line) => there.get(line)?.pop() !== undefined);
}

/** The error that a test ran into. Undefined for a failed assertion, which reads alike whatever its cause. */
export function errorOf({ message = '' }: TestResult): string | undefined {
  const lines = steadyLines(message);
  const errors = lines.filter((line) => /^(?:E +|error: |failed on \w+ with |[\w.]*(?:Error|Exception)\b)/.test(line));
  return lines.some((line) => /AssertionError|ERR_ASSERTION/.test(line)) ||
    errors.some((line) => /assert|expect/i.test(line))
    ? undefined
    : errors.join('\n') || undefined;
}

const runBase = (subject: Pick<Suite, 'check'>, command: string): Planning<RunResult> =>
  run(subject, { code: 'base', tests: 'base', command, label: 'as it is', isOptional: true, isPlain: true });

/** Each failed test is an old one that fails on the base too, or ran into the same error as such a one. */
function* testsFailAlike({ facts, analysis }: Situation, suite: Suite, failure: FreshFailure): Planning<boolean> {
  const changed = analysis.tests();
  // A criterion's test is meant to fail on the base.
  const ofCriteria = failuresOfCriteria({ ...facts, landedCriteria: [] }, failure.run);
  const failed = failure.tests?.filter(hasFailed) ?? [];
  const old = failed.filter((test) =>
    test.loadFailure
      ? !changed.files.some(({ path }) => isInFile(test, path))
      : !changed.editOf(test) && !ofCriteria.has(keyOf(test)),
  );
  const errors = new Set(old.flatMap((test) => errorOf(test) ?? []));
  if (old.length === 0 || !failed.every((test) => old.includes(test) || errors.has(errorOf(test) ?? ''))) return false;
  const narrowed = old.some(({ loadFailure }) => loadFailure) ? [] : [commandsFor(suite, old)[0]];
  // A test can fail merely for running without its neighbours.
  for (const command of [...narrowed, wholeCommand(suite)]) {
    const atBase = new Map(failedIn(yield* runBase(suite, command)).map((test) => [keyOf(test), test]));
    const failsThere = (test: TestResult): boolean => {
      const there = atBase.get(keyOf(test));
      // A test that the sandbox stops there shows nothing.
      return there !== undefined && !there.deniedPath && (!test.loadFailure || errorOf(there) === errorOf(test));
    };
    if (!old.every(failsThere)) return false;
  }
  return true;
}

function* endsAlike({ facts }: Situation, { check, output, run: { record } }: FreshFailure): Planning<boolean> {
  // A change that promises this check may be meant to fix it.
  if (check.type !== 'test' && facts.change.openCriteria.some(({ types }) => types.includes(check.type))) return false;
  const atBase = yield* runBase({ check }, check.command);
  return (
    atBase.outcome === 'failed' && atBase.exitCode === record.exitCode && complainsOfTheSame(output(), atBase.output())
  );
}

export function* brokenSetUp(situation: Situation): Planning {
  for (const failure of situation.freshFailures) {
    const { check, run: failed } = failure;
    const suite = situation.suites.find((each) => each.check.name === check.name);
    const isAlike =
      failed.record.check?.cause === 'tests'
        ? suite && (yield* testsFailAlike(situation, suite, failure))
        : yield* endsAlike(situation, failure);
    if (isAlike)
      yield {
        kind: 'challenge',
        check,
        name: 'set-up',
        fields: { outcome: 'failed', run: failed.name },
        details: { explanation: 'the check fails in the same way at the base' },
      };
  }
}
