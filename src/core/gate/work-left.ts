import { bindsTo, isOnTopOf } from '../model/binding.js';
import type { Change } from '../model/change.js';
import { isJudgedByExitCode } from '../model/checks.js';
import type { PlanCriterion } from '../model/plan.js';
import { isIntact, newest, oldestFirst, type Stored } from '../model/records.js';
import { isOriginalPass } from '../model/reuse.js';
import { CAPTURED_TYPES, type NamedCapture } from '../plan/captures.js';
import { groupBy, memo, unique } from '../util/collections.js';
import { preferring } from './facts/approvals.js';
import { type CriterionFacts, usableCapture } from './facts/criteria.js';
import type { Mention } from './facts/criterion-identity.js';
import type { CheckFacts, Facts } from './facts/facts.js';
import { isTrusted } from './facts/facts.js';
import type { Run } from './facts/runs.js';
import { failedAsTheBaseDid, hasPassed, runsOfCommand } from './facts/runs.js';
import { countsAsFailure } from './rules/failures.js';
import { resultsOfCheck } from './rules/named-tests.js';
import { findPass } from './rules/passes.js';
import { needsRed } from './rules/red-before.js';

/** A pass of a check at this head that covers every criterion as it is now, so that another run would add nothing. */
export function currentPass(facts: Facts, check: CheckFacts): Run | undefined {
  const criteria = [...facts.criteria.values()].filter(
    ({ criterion }) => criterion.types.includes(check.type) && !criterion.test && !isJudgedByExitCode(check),
  );
  const covers = (run: Run, about: CriterionFacts): boolean => {
    const mapping = check.type === 'test' ? about.mappingDigest : undefined;
    const isOfCriterion = ({ run: other, entry }: Mention): boolean =>
      other === run && entry.hash === about.criterion.hash && entry.tests?.mapping === mapping;
    if (about.isOpen) return about.mentions.some(isOfCriterion);
    return (
      mapping === undefined || (about.testResults.find((result) => result.run === run)?.tests.mapping ?? '') === mapping
    );
  };
  // A run must name this base, because that is how a release finds what a commit was verified against.
  const isPass = (run: Run): boolean => hasPassed(run) && run.record.against?.base === facts.comparison?.base;
  const awaitsPass = (run: Run): boolean => countsAsFailure(facts, run) && failedAsTheBaseDid(facts, run);
  if (runsOfCommand(facts.runs, check.digest).some(awaitsPass)) return undefined;
  return check.results.find((run) => isPass(run) && criteria.every((about) => covers(run, about)));
}

/** The passes of a check or a capture that may be recorded again for this head, the best first. A failure rules them all out. */
export function reusablePasses(facts: Facts, command: string): Run[] {
  const runs = runsOfCommand(facts.runs, command);
  if (!facts.policy.reuse || facts.options.ciRunNames || runs.some((run) => countsAsFailure(facts, run))) return [];
  const passes = runs.filter((run) => isOriginalPass(run.record) && isIntact(run) && !run.isSuperseded);
  return oldestFirst(preferring(passes, (run) => isTrusted(facts, run))).reverse();
}

/** The criteria of plans that need red before, each with the keys of its tests that pass in a check. */
export function redWork(facts: Facts, check: CheckFacts): { about: CriterionFacts; keys: string[] }[] {
  return facts.openCriteria.flatMap((about) => {
    const results = about.criterion.test || !needsRed(facts, about) ? [] : resultsOfCheck(facts, about, check);
    const keys = unique(results.flatMap(({ tests }) => tests.passed));
    return keys.length > 0 ? [{ about, keys }] : [];
  });
}

/** What the check of a green run has found on this base with these test files, by the hash of each criterion. */
export function recordedAtBase({ runs }: Facts, { record: green }: Run): Map<string, Mention[]> {
  const usable = runs.atBase.filter(
    (run) =>
      run.record.check?.digest === green.check?.digest &&
      run.record.ignored?.key === green.ignored?.key &&
      run.excuses.length === 0 &&
      isIntact(run) &&
      !run.wasNotRunByThisJob,
  );
  return groupBy(
    usable.flatMap((run) => run.record.lines.map((entry) => ({ run, entry }))),
    ({ entry }) => entry.hash,
  );
}

/** One capture, for all the criteria that need one type from it. */
export interface CaptureWork {
  capture: NamedCapture;
  type: (typeof CAPTURED_TYPES)[number];
  criteria: PlanCriterion[];
  isTaken: boolean;
  hasBefore: boolean;
}

/** What a criterion's capture showed at this base. */
export function captureAtBase(about: CriterionFacts, type: CaptureWork['type']): Run | undefined {
  const digest = usableCapture(about)?.digest;
  const isCapture = ({ record }: Run): boolean =>
    digest !== undefined && record.capture === digest && record.type === type && record.outcome === 'passed';
  const runs = about.baseMentions.map(({ run }) => run);
  return newest(runs.filter((run) => isCapture(run) && isIntact(run) && !run.wasNotRunByThisJob));
}

export function captureWork(facts: Facts): CaptureWork[] {
  const work = new Map<string, CaptureWork>();
  for (const about of facts.openCriteria) {
    const capture = usableCapture(about);
    for (const type of CAPTURED_TYPES) {
      if (!capture || !about.criterion.types.includes(type)) continue;
      const item = memo(work, type + capture.digest, () => ({
        capture,
        type,
        criteria: [],
        isTaken: true,
        hasBefore: true,
      }));
      item.criteria.push(about.criterion);
      item.isTaken &&= findPass(facts, about, type) !== undefined;
      item.hasBefore &&= captureAtBase(about, type) !== undefined;
    }
  }
  return [...work.values()];
}

/** A commit's runs still count while only `.fable/` is edited, but they will not count for the commit of that edit. */
export function wouldGoStale({ record }: Stored, { target }: Change): boolean {
  const isConfigured =
    record.kind === 'guard' ||
    record.kind === 'survey' ||
    (record.kind === 'run' && record.provenance === 'configured' && !record.red);
  return isConfigured && target.uncommitted && bindsTo(record.head, target) && !isOnTopOf(record.head, target);
}
