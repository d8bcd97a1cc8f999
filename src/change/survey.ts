import { guardRulesOf } from '../core/gate/index.js';
import type { Change } from '../core/model/change.js';
import type { Survey } from '../core/model/evidence.js';
import type { Policy } from '../core/model/policy.js';
import { exemptionOf } from '../core/plan/exemptions.js';
import { globMatcher } from '../core/util/globs.js';
import { guardSources } from './guard-sources.js';
import { changedFiles, type Position } from './load-change.js';
import { commitMessageOf, revertsOf } from './reverts.js';

async function hasRefactorTrailer({ repo, target }: Position): Promise<boolean> {
  const message = target.commit && !target.uncommitted ? await commitMessageOf(repo, target.commit.oid) : '';
  return /^Fable: *refactor\s*$/im.test(
    message
      .trim()
      .split(/\n\s*\n/)
      .slice(1)
      .at(-1) ?? '',
  );
}

/** What a change's diff shows by itself. It runs nothing. */
export async function surveyDiff(position: Position, change: Change, policy: Policy): Promise<Survey> {
  const isPlanned = change.openLines.length > 0;
  const changes = await changedFiles(position);
  const [isExempt, planPaths] = [exemptionOf(policy), new Set(change.plans.map(({ path }) => path))];
  const paths = isPlanned
    ? changes.map(({ path }) => path).filter((path) => !planPaths.has(path))
    : change.unplannedPaths;
  const unusual = changes.filter(
    ({ before, after }) =>
      [before, after].some((entry) => entry && !entry.mode.startsWith('100')) ||
      (before && after && before.mode !== after.mode),
  );
  const { surveyEdits } = await import('../core/guards/examine.js');
  const edits = await surveyEdits(
    await guardSources(position, change),
    guardRulesOf(change, policy),
    paths.filter((path) => !isExempt(path)),
    new Set(unusual.map(({ path }) => path)),
  );
  const reverts = isPlanned
    ? undefined
    : await revertsOf(position, change.history.commits, globMatcher(policy.tests), isExempt);
  return { ...edits, reverts, claimsRefactor: await hasRefactorTrailer(position), lines: [], failures: [] };
}
