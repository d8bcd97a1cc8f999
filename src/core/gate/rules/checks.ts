import { isSkipped, type NamedCheck } from '../../model/checks.js';
import { failingKeys } from '../../model/criterion-tests.js';
import { oldestFirst } from '../../model/records.js';
import { isPresent } from '../../util/collections.js';
import { preferring } from '../facts/approvals.js';
import { bestRun, type Facts, isTrusted } from '../facts/facts.js';
import { hasPassed, type Run, runsOfCommand } from '../facts/runs.js';
import { countsAsFailure } from './failures.js';
import { damagedAmong } from './passes.js';
import { applied, isUnmet, liftedBy, metBy, type Result, unmet } from './result.js';

/** A check's own pass at this head or, if policy allows it, an ad hoc run in its place. In CI the check itself must run. */
export function passOfCheck(facts: Facts, check: NamedCheck): Run | undefined {
  const isPass = (run: Run): boolean => hasPassed(run) && run.isUsable;
  const allowsAdHoc = facts.policy.adHoc && !facts.options.ciRunNames;
  const adHoc = facts.runs.onTarget.filter(
    ({ record }) => allowsAdHoc && record.type === check.type && record.provenance === 'ad-hoc',
  );
  const passes = [runsOfCommand(facts.runs, check.digest), adHoc].map((runs) => bestRun(facts, runs.filter(isPass)));
  return preferring(passes.filter(isPresent), (run) => isTrusted(facts, run))[0];
}

export function failuresOfCheck(facts: Facts, check: NamedCheck): Run[] {
  return oldestFirst(runsOfCommand(facts.runs, check.digest).filter((run) => countsAsFailure(facts, run)));
}

/** The keys of a run's failed tests that belong to a criterion. That criterion fails for them, so the check need not. */
export function failuresOfCriteria({ openCriteria, landedCriteria }: Facts, failure: Run): Set<string> {
  const judged = [...openCriteria, ...landedCriteria.filter(({ criterion }) => criterion.types.includes('test'))];
  const results = judged.flatMap(({ testResults }) => testResults.filter(({ run }) => run === failure));
  return new Set(results.flatMap(({ tests }) => failingKeys(tests)));
}

function judgeCheck(facts: Facts, check: NamedCheck): Result[] {
  const failures = failuresOfCheck(facts, check);
  const results = failures.flatMap((failure) => {
    const { cause, failed = [] } = failure.record.check ?? {};
    const ofCriteria = failuresOfCriteria(facts, failure);
    const tests = cause === 'tests' ? failed.filter((key) => !ofCriteria.has(key)) : [];
    if (cause === 'tests' && failed.length > 0 && tests.length === 0) return [];
    const result = unmet(
      undefined,
      { code: 'check-failed', kind: 'check-failed', check, failure, tests },
      { runs: [failure] },
    );
    return [liftedBy(facts, result, failure.excuses)];
  });
  // One failure of a check is enough to report.
  const reported = preferring(results, isUnmet).slice(-1);
  if (failures.some(({ excuses }) => excuses.length === 0) || !facts.hasWork || isSkipped(check)) return reported;

  const pass = passOfCheck(facts, check);
  const passes = runsOfCommand(facts.runs, check.digest).filter(
    (run) => run.record.outcome === 'passed' && run.binding && !run.wasNotRunByThisJob,
  );
  const damaged = pass ? undefined : damagedAmong(passes);
  const code = damaged && !damaged.purged ? 'tampered' : 'check-missing';
  const problem = { code, kind: 'check-not-passed', check, damaged } as const;
  return [...reported, pass ? metBy(facts, undefined, [pass], problem) : unmet(undefined, problem)];
}

/** Every configured check must have passed at this head, and must not have failed on this content. */
export function checksHavePassed(facts: Facts): Result[] {
  const known = facts.checks.flatMap((check) =>
    runsOfCommand(facts.runs, check.digest)
      .filter(({ knownFailures }) => knownFailures.length > 0)
      .map((failure) => {
        const problem = {
          code: 'check-failed',
          kind: 'check-failed',
          check,
          failure,
          tests: failure.record.check?.failed ?? [],
        } as const;
        return metBy(facts, undefined, [...failure.knownFailures, ...facts.summaryRecords], problem);
      }),
  );
  const listed = applied(facts, facts.hasWork ? [...facts.knownFailures.approvals.values()].flat() : []);
  return [...facts.checks.flatMap((check) => judgeCheck(facts, check)), ...known, listed];
}
