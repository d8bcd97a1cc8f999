import type { NamedCheck } from '../model/checks.js';
import { isSkipped } from '../model/checks.js';
import { failingKeys } from '../model/line-tests.js';
import { VERIFY } from '../model/next-step.js';
import { idOf } from '../model/record-ids.js';
import { type LineTests, oldestFirst } from '../model/records.js';
import type { CheckView, Reason } from '../model/verdict.js';
import { listSome } from '../util/phrases.js';
import type { Context, Run } from './context.js';
import { CURE, howItEnded, nextAfterIdleRun } from './failures.js';
import { reason } from './reason.js';

export function testNames({ details }: Run, keys: readonly string[]): string {
  return listSome(keys.map((key) => (details.tests?.[key] === undefined ? 'a test' : `"${details.tests[key]}"`)));
}

function failureReason(context: Context, check: NamedCheck, failure: Run, unexplained: readonly string[]): Reason {
  const id = idOf(failure);
  const pass = context.repeatsOf(failure).find(({ record }) => record.outcome === 'passed');
  const what = unexplained.length > 0 ? `${testNames(failure, unexplained)} failed` : `it ${howItEnded(failure)}`;
  const message = `The check ${check.name} ${pass ? `is flaky: it passed (${idOf(pass)}) and ` : ''}failed (${id}) on this content: ${what}. ${CURE}`;
  return reason('check-failed', message, `git fable show ${id}`);
}

function missingReason(context: Context, check: NamedCheck): Reason {
  const latest = oldestFirst(
    context.runsOf(check.digest).filter((run) => context.binding(run.record.head) && !context.isHearsay(run)),
  ).at(-1);
  if (!latest) return reason('check-missing', `The check ${check.name} has not run at this head`, VERIFY);
  if (latest.record.outcome === 'passed' && latest.artifactProblems.length > 0) {
    return reason(
      latest.purged ? 'check-missing' : 'tampered',
      `The run ${idOf(latest)} of the check ${check.name} proves nothing: ${latest.artifactProblems.join('; ')}`,
      VERIFY,
    );
  }
  if (latest.record.outcome === 'passed' || latest.record.outcome === 'failed') {
    return reason(
      'check-missing',
      `The check ${check.name} needs a fresh pass, after the approval of the failed attempt`,
      VERIFY,
    );
  }
  const next = nextAfterIdleRun(latest);
  return reason(
    'check-missing',
    `The check ${check.name} proved nothing (${idOf(latest)}): it ${howItEnded(latest)}`,
    next,
  );
}

/** Its own pass at this head or, where policy lets one, an ad hoc run in its place. */
function passOf(context: Context, check: NamedCheck): Run | undefined {
  // In CI the check itself has to run.
  const standIns =
    context.policy.adHoc && !context.evidence.witnessed
      ? context.runs.filter(({ record }) => record.type === check.type && record.provenance === 'ad-hoc')
      : [];
  return [...oldestFirst(standIns), ...oldestFirst(context.runsOf(check.digest))].findLast(
    (run) => run.record.outcome === 'passed' && context.isCurrent(run),
  );
}

/** Every configured check must have passed at this head. `ofLines` are the results that a line answers for. */
export function checkReasons(context: Context, ofLines: readonly { run: Run; tests: LineTests }[]): Reason[] {
  return context.checks.flatMap((check) => {
    const own = context.runsOf(check.digest);
    const failures = oldestFirst(own.filter((run) => context.isStandingFailure(run)));
    if (failures.length > 0) {
      const reasons = failures.flatMap((failure) => {
        const { cause, failed = [] } = failure.record.check ?? {};
        const explained = new Set(ofLines.flatMap(({ run, tests }) => (run === failure ? failingKeys(tests) : [])));
        const unexplained = cause === 'tests' ? failed.filter((key) => !explained.has(key)) : [];
        return cause === 'tests' && failed.length > 0 && unexplained.length === 0
          ? []
          : [failureReason(context, check, failure, unexplained)];
      });
      return reasons.slice(-1);
    }
    const isMet = context.change.openLines.length === 0 || isSkipped(check) || passOf(context, check);
    return isMet ? [] : [missingReason(context, check)];
  });
}

export function checkViews(context: Context): CheckView[] {
  return context.checks.map((check) => {
    const own = oldestFirst(context.runsOf(check.digest));
    const [failure, pass] = [own.findLast((run) => context.isStandingFailure(run)), passOf(context, check)];
    const foundNoRoute = own.some(({ record }) => record.type === 'smoke' && record.outcome === 'empty');
    const state = failure ? 'failed' : pass ? 'passed' : isSkipped(check) || foundNoRoute ? 'skipped' : 'missing';
    const run = failure ?? pass;
    return { name: check.name, type: check.type, state, evidence: run ? idOf(run) : null };
  });
}
