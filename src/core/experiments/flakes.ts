// New content clears a flaky result, even if all that is new is a blank line. So such a test has to show that it is steady.

import type { Analysis } from '../analysis/analyse.js';
import { challengesOf, failedAsTheBaseDid } from '../gate/index.js';
import { REPEATS } from '../model/challenges.js';
import { isIntact } from '../model/records.js';
import { keyOf, sharedKeys, titlesByKey } from '../test-reports/keys.js';
import type { TestResult } from '../test-reports/report.js';
import { hasFailed } from '../test-reports/report.js';
import { withoutComments } from '../toolchains/syntax/lookup.js';
import { once, unique } from '../util/collections.js';
import { digestOf } from '../util/digest.js';
import { plural } from '../util/phrases.js';
import { commandsFor } from './commands.js';
import type { Planning, RunResult, Situation, Suite } from './experiment.js';
import { run } from './experiment.js';
import { notPassing } from './outcomes.js';

/** A digest of what a change does, which comments and blank lines leave as it is. */
function signatureOf({ parts, tests }: Analysis): string {
  const { files, others } = tests();
  return digestOf([
    parts.flatMap(({ key, change, isCode }) => (change === 'harmless' && isCode ? [] : [key])),
    files
      .map(({ path, before, after }) => {
        const [old, now] = [before, after].map((source) => (source ? withoutComments(source).replace(/\s+/g, '') : ''));
        return old === now ? '' : [path, now];
      })
      .filter(Boolean),
    others.map(({ path, after }) => [path, after]),
  ]);
}

/** Notes the tests that have failed on this content, so that a later `verify` of this change finds them. */
function* noteFailures({ facts, analysis, flakeScopes }: Situation, { attempts, check }: Suite): Planning {
  const failures = facts.runs.byCommand.get(check.digest)?.filter(({ record }) => record.outcome === 'failed') ?? [];
  if (failures.length > 0 && failures.every((failure) => failedAsTheBaseDid(facts, failure))) return;
  const all = attempts.flat().filter(({ loadFailure }) => !loadFailure);
  const shared = new Set(attempts.flatMap((tests) => [...sharedKeys(tests.filter(({ isAssertion }) => !isAssertion))]));
  const failed = unique(all.filter(hasFailed).map(keyOf)).sort();
  const passedIn = (tests: readonly TestResult[], key: string): boolean => {
    const own = tests.filter((test) => keyOf(test) === key);
    return own.length > 0 && own.every(({ status }) => status === 'passed' || status === 'flaky');
  };
  const flaky = failed
    .slice(0, MOST_NOTED)
    .filter((key) => !shared.has(key) && attempts.some((tests) => passedIn(tests, key)));
  const isNoted = challengesOf(facts, 'flaky', check.digest).some(
    ({ record }) => `${record.failed} ${record.flaky}` === `${failed} ${flaky}`,
  );
  if (failed.length === 0 || isNoted) return;
  yield {
    kind: 'challenge',
    check,
    name: 'flaky',
    fields: { outcome: 'failed', failed, flaky, scopes: flakeScopes, signature: signatureOf(analysis) },
    details: { explanation: `${plural(failed.length, 'test')} failed, and ${flaky.length} of them passed too` },
  };
}

const MOST_NOTED = 200;

function* repeat({ facts, analysis }: Situation, suite: Suite): Planning {
  const signature = once(() => signatureOf(analysis));
  const keys = new Set(
    suite.earlierFailures
      .filter(({ head }) => head.content !== facts.change.target.content)
      // A test that failed while the change did the very same is flaky too, now that it passes.
      .flatMap((record) => (record.signature === signature() ? record.failed : (record.flaky ?? []))),
  );
  const tests = suite.tests.filter(
    (test) => test.status === 'passed' && keys.has(keyOf(test)) && !facts.knownFailures.approvals.has(keyOf(test)),
  );
  if (tests.length === 0) return;
  const commands = commandsFor(suite, tests);
  const failed: TestResult[] = [];
  let [passes, result] = [0, undefined as RunResult | undefined];
  while (passes < REPEATS && failed.length === 0) {
    const label = `flaky earlier, run ${passes + 1} of ${REPEATS}`;
    result = yield* run(suite, {
      code: 'target',
      tests: 'target',
      command: commands[0],
      label,
      isRepeat: true,
      isOwn: true,
    });
    const stopped = notPassing(suite, result, tests);
    // A test can fail merely for running without its neighbours.
    if (stopped.length > 0 && passes === 0 && commands.length > 1) commands.shift();
    else if (stopped.length > 0) failed.push(...stopped);
    else passes++;
  }
  yield {
    kind: 'challenge',
    check: suite.check,
    name: 'repeats',
    fields: {
      outcome: failed.length > 0 ? 'failed' : 'passed',
      failed: unique(failed.map(keyOf)),
      flaky: unique(tests.map(keyOf)),
    },
    details: {
      tests: titlesByKey(tests),
      explanation: `the tests that were flaky earlier passed ${passes} of ${REPEATS} more runs`,
    },
    result,
  };
}

export function* flakes(situation: Situation): Planning {
  for (const suite of situation.suites.filter(({ mayRun }) => mayRun)) {
    yield* noteFailures(situation, suite);
    const isDone = !situation.isRerun && challengesOf(situation.facts, 'repeats', suite.check.digest).some(isIntact);
    if (!isDone && suite.run.record.outcome === 'passed') yield* repeat(situation, suite);
  }
}
