import { approveCommand, VERIFY } from '../model/next-step.js';
import type { Line } from '../model/plan.js';
import { idOf, recordId } from '../model/record-ids.js';
import { type Damage, describeDamage, oldestFirst } from '../model/records.js';
import { unique } from '../util/collections.js';
import type { Context, Run } from './context.js';
import type { Finding } from './finding.js';

export const CURE = 'Change the code, or approve that attempt and run again';

export function howItEnded({ record, details }: Run): string {
  return details.explanation ?? (record.exitCode === undefined ? record.outcome : `exited with ${record.exitCode}`);
}

/** For a check that neither passed nor failed. */
export function nextAfterIdleRun(run: Run): string {
  if (run.record.outcome === 'changed-files')
    return `if those files are generated, add them to .gitignore (and git rm -r --cached any that are tracked), else stop the check from editing them. Then: ${VERIFY}`;
  return run.record.outcome === 'interrupted' ? VERIFY : `git fable show ${idOf(run)}`;
}

export function damageReason(damage: Damage): Pick<Finding, 'message' | 'next'> {
  const id = recordId(damage.name, 'run');
  return {
    message: `the record ${id} ${describeDamage(damage)}. git fable fetch restores it if a remote has it whole`,
    next: approveCommand(id),
  };
}

/** Rule 2: the failures on this content of the line itself, and of any command that it rests on. */
export function failureFindings(context: Context, line: Line): Finding[] {
  if (!context.hasFailedRun) return [];
  const own = context.mentionsOf(line).map(({ run }) => run);
  const repeats = own.filter((run) => run.record.outcome === 'passed').flatMap((run) => context.repeatsOf(run));
  // Where tests failed, or none was reported, each line has its own result.
  const isAgainstEveryLine = (run: Run): boolean =>
    context.isStandingFailure(run) && (run.record.check?.cause ?? 'ending') === 'ending';
  const failures = oldestFirst(unique([...own, ...repeats]).filter(isAgainstEveryLine));

  return failures.map((failure): Finding => {
    const id = idOf(failure);
    const pass = context.repeatsOf(failure).find((run) => run.record.outcome === 'passed');

    const message = pass
      ? `one ${failure.record.type} command both failed (${id}) and passed (${idOf(pass)}) on this content. ${CURE}`
      : `the ${failure.record.type} run ${id} failed on this content: it ${howItEnded(failure)}. ${CURE}`;
    return {
      code: pass ? 'flaky' : 'failed',
      message,
      next: `git fable show ${id}`,
      runs: pass ? [failure, pass] : [failure],
    };
  });
}
