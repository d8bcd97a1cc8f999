import { failingKeys } from '../model/line-tests.js';
import { approveCommand, VERIFY } from '../model/next-step.js';
import type { Line } from '../model/plan.js';
import { idOf } from '../model/record-ids.js';
import { type LineTests, oldestFirst } from '../model/records.js';
import { joinAll, unique } from '../util/collections.js';
import { testNames } from './check-runs.js';
import type { Context, Run } from './context.js';
import { howItEnded } from './failures.js';
import type { Finding } from './finding.js';
import type { TestResults } from './named-tests.js';

export type Redness =
  { red: 'assertion' | 'load-failure'; run: Run } | { red: 'exempt' | 'waived' } | { red: undefined; finding: Finding };

export interface AtBase {
  run: Run;
  tests: LineTests;
  /** Of this very wording and mapping. Other wordings pool with it, and prove nothing. */
  exact: boolean;
}

export function needsRed({ change }: Context, line: Line): boolean {
  return !line.unchanged && change.base.commit !== null && !change.borrowed;
}

/** The runs of a check on this base with these test files, as far as they speak to a line. */
export function resultsAtBase(context: Context, line: Line, { check, tests: green }: TestResults): AtBase[] {
  const results: AtBase[] = [];
  for (const {
    run,
    entry: { hash, tests },
  } of context.redMentionsOf(line)) {
    if (!tests || run.record.check?.digest !== check.digest || context.isExcused(run.name)) continue;
    const isSame = hash === line.hash && tests.mapping === green.mapping;
    results.push({ run, tests, exact: isSame && run.artifactProblems.length === 0 && context.isTrusted(run) });
  }
  return results;
}

function explainNoRed(context: Context, line: Line, green: readonly TestResults[]): Finding {
  const checks = green.map(({ check }) => check.digest);
  const tried = context
    .redMentionsOf(line)
    .filter(
      ({ run, entry }) =>
        entry.hash === line.hash && !context.isHearsay(run) && checks.includes(run.record.check?.digest ?? ''),
    );
  const run = oldestFirst(tried.map((mention) => mention.run).filter(({ name }) => !context.isExcused(name))).at(-1);
  if (!run || run.record.outcome === 'interrupted') {
    return { code: 'no-red', message: 'its tests have not been run at the base, where one must fail', next: VERIFY };
  }
  if (run.artifactProblems.length > 0) {
    return {
      code: run.purged ? 'no-red' : 'tampered',
      message: `${idOf(run)} proves nothing: ${run.artifactProblems.join('; ')}`,
      next: VERIFY,
      runs: [run],
    };
  }
  const ran = run.record.outcome === 'reproduced' || run.record.outcome === 'not-reproduced';
  const why = ran
    ? `the check ${howItEnded(run)}, and none of its tests ran. A crash may have stopped them, or their file is not among the "tests" globs.`
    : `the check ${howItEnded(run)}.`;
  const message = `nothing shows it failing at the base (${idOf(run)}): ${why} If that cannot be mended, approve the line`;
  return { code: 'no-red', message, next: `git fable show ${idOf(run)}`, runs: [run] };
}

/** Rule 5: one of the tests that pass now must fail at the base, every time that it ran there. */
export function judgeRed(context: Context, line: Line, results: readonly TestResults[]): Redness {
  if (!needsRed(context, line)) return { red: line.unchanged ? 'exempt' : 'waived' };
  const green = results.filter(({ tests }) => tests.passed.length > 0);
  let unloaded: Run | undefined;
  let flaky: Finding | undefined;
  let passing: Finding | undefined;

  for (const result of green) {
    const pool = resultsAtBase(context, line, result);
    const passed = new Set(joinAll(pool, ({ tests }) => tests.passed.concat(tests.flaky)));
    const hasNewPass = result.tests.passed.some((key) => !passed.has(key));
    // What fails there may have another name: a parent that never got to its subtests, a hook, or a computed title.
    const isRed = ({ exact, tests }: AtBase): boolean =>
      exact && hasNewPass && tests.failed.some((key) => !passed.has(key));
    const red = pool.find(isRed);
    if (red) return { red: 'assertion', run: red.run };
    if (hasNewPass) unloaded ??= pool.find(({ exact, tests }) => exact && tests.loadFailure)?.run;

    const ours = new Set(result.tests.passed);
    const pass = pool.find(({ tests }) => [...tests.passed, ...tests.flaky].some((key) => ours.has(key)));
    const failure = pool.find(({ tests }) => failingKeys(tests).some((key) => ours.has(key) && passed.has(key)));
    if (pass && failure) {
      const message = `a test both failed (${idOf(failure.run)}) and passed (${idOf(pass.run)}) at the base, so its failure shows nothing. Change the test`;
      flaky ??= {
        code: 'flaky',
        message,
        next: `git fable show ${idOf(failure.run)}`,
        runs: unique([pass.run, failure.run]),
      };
    } else if (pass) {
      const names = testNames(
        pass.run,
        pass.tests.passed.filter((key) => ours.has(key)),
      );
      const message = `${names} passed at the base too (${idOf(pass.run)}). Does the product already do this? Then approve the line; if not, write a test that checks the new behaviour`;
      passing ??= { code: 'already-passing', message, next: approveCommand(context.nameOf(line)), runs: [pass.run] };
    }
  }
  if (unloaded) return { red: 'load-failure', run: unloaded };
  return { red: undefined, finding: flaky ?? passing ?? explainNoRed(context, line, green) };
}
