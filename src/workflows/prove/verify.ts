import { judgeCase, openCase } from '../../change/case.js';
import { countAttempt } from '../../change/record/attempts.js';
import { recorderFor } from '../../change/record/recording.js';
import { inCase, inRepo, type Scope } from '../../change/session.js';
import { rememberBase } from '../../change/stack.js';
import type { Facts } from '../../core/gate/index.js';
import { allowsKind } from '../../core/model/change-kinds.js';
import { badInput } from '../../core/model/errors.js';
import type { Judgement } from '../../core/model/judgement.js';
import { CONFIG_PATH } from '../../core/model/paths.js';
import type { Verdict } from '../../core/model/verdict.js';
import { LIMITS } from '../../core/util/limits.js';
import { clip } from '../../core/util/phrases.js';
import { Journal } from '../../run/journal.js';
import type { RunOptions } from '../../run/run-options.js';
import { runVerify } from '../../run/verify.js';
import { assertCanRecord } from '../../store/advance.js';
import type { Signing } from '../../store/recorder.js';

export interface VerifyOptions extends Scope, RunOptions, Signing {
  /** Run only these checks and captures. */
  checks?: readonly string[] | undefined;
}

const configuredNames = ({ checks, policy }: Facts): string[] => [
  ...checks.map(({ name }) => name),
  ...Object.keys(policy.captures ?? {}),
];

/** Whether a check or a capture is among those asked for. With none asked for, all are. */
export function chooser(facts: Facts, asked: readonly string[] | undefined): (name: string) => boolean {
  const known = configuredNames(facts);
  const unknown = asked?.find((name) => !known.includes(name));
  if (unknown === undefined) return (name) => !asked?.length || asked.includes(name);
  throw badInput(
    `The policy in force has no check "${clip(unknown, 64)}".`,
    known.length > 0 ? `give --check one of: ${known.join(', ')}` : 'git fable help config',
  );
}

/** Runs the guards, then the checks in a clean workspace on the target and on its base, records them all, and judges. */
export async function verify(options: VerifyOptions = {}): Promise<Verdict> {
  return (await verifyAndJudge(options)).verdict;
}

export async function verifyAndJudge(options: VerifyOptions): Promise<Judgement> {
  const { cwd, commit, staged, base, repeat } = options;
  if (repeat !== undefined && !(Number.isInteger(repeat) && repeat >= 1 && repeat <= LIMITS.repeats))
    throw badInput(`--repeat must be from 1 to ${LIMITS.repeats}.`, 'git fable verify --repeat 10');
  const judged = await inRepo(options, async (repo) => {
    const current = await openCase(repo, { commit, staged, base }, 'keep');
    const journal = new Journal(current, await recorderFor(current, options));
    const isChosen = chooser(journal.facts, options.checks);
    assertCanRecord(repo);
    if (options.refactor && !allowsKind(journal.facts.policy, 'refactor'))
      throw badInput(
        'Policy lets no change pass as a refactor.',
        `git fable plan "<goal>", or set "plans" in ${CONFIG_PATH}`,
      );
    if (base !== undefined && commit === undefined) rememberBase(current.position, base);
    if (configuredNames(journal.facts).length === 0)
      options.onNote?.(
        `No check is configured in ${CONFIG_PATH}, so only diff evidence can be supplied. To look for a test runner: git fable init --force`,
      );
    const { hasWork, edit, change } = journal.facts;
    const isAskedToRun = options.rerun || repeat !== undefined || options.checks?.length;
    // With no edit at all, a run still shows that the checks work.
    const onlyExempt =
      !hasWork && !edit && change.adopted && change.policies.atBase && change.unplannedPaths.length > 0;
    if (isAskedToRun || !onlyExempt) await runVerify(journal, { ...options, isChosen });
    return commit === undefined ? undefined : current.change.target.commit?.oid;
  });
  // Files may have been edited meanwhile, and the verdict is the one that `check` would give now.
  return inCase({ cwd, commit: judged, staged, base }, (current) =>
    options.signal?.aborted ? judgeCase(current) : countAttempt(current, options.checks),
  );
}
