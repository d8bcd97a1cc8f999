import type { Case } from '../change/case.js';
import { type Facts, usableCapture } from '../core/gate/index.js';
import { signersOf } from '../core/model/change.js';
import type { RunRecord, Stored } from '../core/model/records.js';
import { claimsTheSame } from '../core/model/reuse.js';
import { isCaptured } from '../core/plan/captures.js';
import { BoundedOutput } from '../process/bounded-output.js';
import type { Draft, NewArtifact } from '../store/draft.js';
import type { Execution } from './checks/execute-check.js';
import { storedResults } from './checks/stored-results.js';

/** A stored pass as if it had just run. Undefined if its record does not hold all that a new one needs. */
export async function replayed(
  { store }: Case,
  facts: Facts,
  { record, details }: Stored<RunRecord>,
  reportsTests: boolean,
): Promise<Execution | undefined> {
  const results = reportsTests ? await storedResults(store, record) : undefined;
  // A run keeps the pictures of the criteria that it had, and an entry cannot find a test whose name was redacted.
  const needsPictures = facts.openCriteria.some(
    (about) => about.criterion.types.some(isCaptured) && !usableCapture(about),
  );
  const needsNames =
    results?.hasRedactedNames &&
    [...facts.criteria.values()].some(
      ({ criterion, mapping }) => mapping.entries.length > 0 || criterion.hints?.length,
    );
  if (reportsTests && (!results || needsPictures || needsNames)) return undefined;

  const artifacts: NewArtifact[] = [];
  for (const ref of record.artifacts.filter(({ role }) => role !== 'details')) {
    const bytes = await store.artifacts.bytes(ref);
    if (!bytes) return undefined;
    artifacts.push({ ...ref, bytes, name: details.files?.[ref.sha256], isRedacted: true });
  }
  const { exitCode, durationMs = 0, check } = record;
  const explanation = details.explanation ?? '';
  const output = new BoundedOutput(facts.policy.limits).result();
  return {
    outcome: 'passed',
    cause: undefined,
    explanation,
    result: { ending: 'exited', exitCode, description: explanation, output, durationMs },
    tests: results?.tests,
    blindFormat: check?.blindFormat,
    tainted: false,
    artifacts,
  };
}

/** Under signers a reused record is worth only what its source's signature covers. */
export function wouldCount({ change }: Facts, { record }: Draft<RunRecord>, source: Stored<RunRecord>): boolean {
  return signersOf(change.policies).runs.length === 0 || claimsTheSame(record, source.record);
}
