import { type Case, withFreshFindings } from '../../change/case.js';
import { inCase, type Scope } from '../../change/session.js';
import { explainFindings, landedNote, signedPolicy } from '../../core/gate/index.js';
import { badInput } from '../../core/model/errors.js';
import { GUARDS, type GuardName } from '../../core/model/guards.js';
import { CONFIG_PATH } from '../../core/model/paths.js';
import type { ApprovalView, FindingView } from '../../core/model/verdict.js';
import { isOneOf, unique } from '../../core/util/collections.js';
import { clip } from '../../core/util/phrases.js';
import { redactorFor } from '../../store/recorder.js';

export interface GuardOptions extends Scope {
  /** Default: the configured ones. */
  guards?: readonly string[] | undefined;
}

export interface GuardResult {
  passed: boolean;
  guards: GuardName[];
  base: string | null;
  /** Those that stand. */
  findings: FindingView[];
  /** Those that an approval lifts. */
  approved: FindingView[];
  approvals: ApprovalView[];
  /** The findings of the rules that policy makes warnings. */
  warnings: string[];
  notes: string[];
}

function guardNamed(name: string): GuardName {
  if (isOneOf(GUARDS, name)) return name;
  throw badInput(`There is no guard "${clip(name, 40)}".`, `name any of: ${GUARDS.join(', ')}`);
}

export async function guardCase(current: Case, named: readonly GuardName[] = []): Promise<GuardResult> {
  const { repo, change } = current;
  const guards = unique(named.length > 0 ? named : signedPolicy(current).guards);
  const {
    findings: views,
    approvals,
    warnings,
  } = explainFindings(guards.length > 0 ? await withFreshFindings(current, guards) : current);
  // A message can quote a line, and a line can hold a secret.
  const all = await redactorFor(repo).data(views);
  const findings = all.filter(({ approval }) => approval === null);
  const notes = [
    ...(guards.length === 0
      ? [`No guard is configured in ${CONFIG_PATH}, so none ran. Name one: ${GUARDS.join(', ')}.`]
      : []),
    ...(change.base.commit === null
      ? ['There is no base commit, so nothing can have been weakened, and no dependency is new.']
      : []),
    ...(change.base.mode === 'landed' ? [landedNote(change.base)] : []),
  ];
  return {
    passed: findings.length === 0,
    guards,
    base: change.base.commit,
    findings,
    approved: all.filter(({ approval }) => approval !== null),
    approvals,
    warnings: await redactorFor(repo).data(warnings),
    notes,
  };
}

/** Examines a change from its base. It runs no command of the user's and records nothing. */
export async function guard(options: GuardOptions = {}): Promise<GuardResult> {
  const named = options.guards?.map(guardNamed);
  return inCase(options, (current) => guardCase(current, named));
}
