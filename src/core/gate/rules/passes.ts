import type { EvidenceType } from '../../model/evidence-types.js';
import { isIntact, newest, type RunRecord, type Stored } from '../../model/records.js';
import { isCaptured } from '../../plan/captures.js';
import { preferring } from '../facts/approvals.js';
import { type CriterionFacts, usableCapture } from '../facts/criteria.js';
import type { Mention } from '../facts/criterion-identity.js';
import { bestRun, type Facts, hasCheck, provingChecks } from '../facts/facts.js';
import type { Run } from '../facts/runs.js';
import { metBy, type Result, unmet } from './result.js';

/** Rule 4: whether a run from this source can satisfy its type for a criterion. */
export function accepts(facts: Facts, about: CriterionFacts, record: RunRecord): boolean {
  const { type, provenance, check, capture, against } = record;
  const ownCapture = isCaptured(type) ? about.capture : undefined;
  if (provenance !== 'configured')
    return !(hasCheck(facts, type) || ownCapture) || (provenance === 'ad-hoc' && facts.policy.adHoc);
  if (capture && ownCapture) return usableCapture(about)?.digest === capture;
  // A picture that a test attached carries the digest of that test's check.
  if (capture) return provingChecks(facts, 'test').some(({ digest }) => digest === capture);
  if (check) return provingChecks(facts, type).some(({ digest }) => digest === check.digest);
  return type === 'diff' ? against?.base === facts.comparison?.base : type === 'log';
}

/** Rules 1, 4 and 6: an intact pass of this very criterion at this head, from a source that counts. */
export function findPass(facts: Facts, about: CriterionFacts, type: EvidenceType): Run | undefined {
  const passes: Run[] = [];
  for (const { run, entry } of about.mentions) {
    const { record } = run;
    // That a suite passed says nothing about one criterion. Its own tests decide.
    const isOfCriterion = entry.hash === about.criterion.hash && entry.tests === undefined && record.type === type;
    if (isOfCriterion && record.outcome === 'passed' && run.isUsable && accepts(facts, about, record)) passes.push(run);
  }
  return bestRun(facts, passes);
}

export function isPass({ run, entry }: Mention<Stored<RunRecord>>): boolean {
  return entry.tests ? entry.tests.passed.length > 0 : run.record.outcome === 'passed';
}

/** Of some passes, one that has lost an artifact. One that was not purged comes first, because that is `tampered`. */
export function damagedAmong(passes: readonly Run[]): Run | undefined {
  const damaged = passes.filter((run) => !isIntact(run));
  return newest(preferring(damaged, ({ purged }) => !purged));
}

/** A criterion has no pass of a type. explain/ refines `missing` into `stale`, `edited`, `weak` or `ad-hoc`. */
export function noPass(facts: Facts, about: CriterionFacts, type: EvidenceType): Result {
  const wouldCount = about.mentions.filter((mention) => {
    const { run, entry } = mention;
    const isCurrent =
      run.binding && !run.isSuperseded && !run.wasNotRunByThisJob && entry.hash === about.criterion.hash;
    return isCurrent && run.record.type === type && isPass(mention) && accepts(facts, about, run.record);
  });
  const damaged = damagedAmong(wouldCount.map(({ run }) => run));
  const code = damaged && !damaged.purged ? 'tampered' : 'missing';
  return unmet(about, { code, kind: 'no-pass', type, damaged }, { needs: type, runs: damaged ? [damaged] : [] });
}

export function provenBy(
  facts: Facts,
  about: CriterionFacts,
  type: EvidenceType,
  runs: Run[],
  tests: string[] = [],
): Result {
  const otherwise = { code: 'missing', kind: 'no-pass', type, damaged: undefined } as const;
  return metBy(facts, about, runs, otherwise, { needs: type, runs, proof: { tests } });
}
