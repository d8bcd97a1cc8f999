import { failuresOfCriteria } from '../gate/index.js';
import type { DiffSummary } from '../model/evidence.js';
import { keyOf, sharedKeys, titlesByKey } from '../test-reports/keys.js';
import type { TestResult } from '../test-reports/report.js';
import { hasFailed } from '../test-reports/report.js';
import { unique } from '../util/collections.js';
import { commandsFor, wholeCommand } from './commands.js';
import type { Planning, Situation, Suite } from './experiment.js';
import { failedIn, run } from './experiment.js';

/** The keys of the tests that fail on the base as it is. The whole suite runs there only if one of `tests` fails alone. */
function* failuresAtBase(suite: Suite, tests: readonly TestResult[]): Planning<readonly string[]> {
  const runBase = (command: string) =>
    run(suite, { code: 'base', tests: 'base', command, label: 'as it is', isPlain: true });
  const alone = new Set(failedIn(yield* runBase(commandsFor(suite, tests)[0])).map(keyOf));
  if (!tests.some((test) => alone.has(keyOf(test)))) return [];
  const result = yield* runBase(wholeCommand(suite));
  const failed = unique(failedIn(result).map(keyOf));
  yield {
    kind: 'challenge',
    check: suite.check,
    name: 'base',
    fields: { outcome: !result.tests ? 'void' : failed.length > 0 ? 'failed' : 'passed', failed },
    details: { tests: titlesByKey(failedIn(result)), explanation: result.explanation },
  };
  return failed;
}

/** The failed tests that the change did not edit: whether each fails at the base too, and whether it has passed here. */
export function* oldFailures({ facts, analysis, suites }: Situation): Planning<DiffSummary['failures']> {
  const found: DiffSummary['failures'] = [];
  for (const suite of suites) {
    const all = suite.attempts.flat();
    const runs = facts.runs.byCommand.get(suite.check.digest) ?? [];
    const ofCriteria = new Set(runs.flatMap((each) => [...failuresOfCriteria({ ...facts, landedCriteria: [] }, each)]));
    const shared = new Set(suite.attempts.flatMap((tests) => [...sharedKeys(tests)]));
    const failed = new Map(
      all.filter((test) => hasFailed(test) && !test.loadFailure).map((test) => [keyOf(test), test]),
    );
    const old = [...failed].filter(
      ([key, test]) => !ofCriteria.has(key) && !shared.has(key) && !analysis.tests().editOf(test),
    );
    const passed = new Set(all.filter(({ status }) => status === 'passed' || status === 'flaky').map(keyOf));
    const unknown = old.flatMap(([key, test]) => (passed.has(key) ? [] : [test]));
    const atBase =
      suite.failedAtBase ?? (suite.mayRun && unknown.length > 0 ? yield* failuresAtBase(suite, unknown) : []);
    found.push(...old.map(([key]) => ({ key, atBase: atBase.includes(key), passedHere: passed.has(key) })));
  }
  return found;
}
