import type { Analysis } from '../core/analysis/analyse.js';
import type { Change } from '../core/model/change.js';
import type { DiffSummary } from '../core/model/evidence.js';
import type { Policy } from '../core/model/policy.js';
import { listSome } from '../core/util/phrases.js';
import { changedFiles, type Position } from './load-change.js';
import { commitMessageOf, revertsOf } from './reverts.js';
import { sourcesOf } from './sources.js';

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

/** Reads a change's diff, and runs nothing. `summary` is what the gate needs of it. */
export async function analyseChange(
  position: Position,
  change: Change,
  policy: Policy,
): Promise<{ analysis: Analysis; summary: DiffSummary }> {
  const isPlanned = change.openCriteria.length > 0;
  const changes = await changedFiles(position);
  const planPaths = new Set(change.plans.map(({ path }) => path));
  const unusual = changes.filter(
    ({ before, after }) =>
      [before, after].some((entry) => entry && !entry.mode.startsWith('100')) ||
      (before && after && before.mode !== after.mode),
  );
  const { analyse } = await import('../core/guards/examine.js');
  const analysis = await analyse(await sourcesOf(position, change), {
    policy,
    paths: isPlanned ? changes.map(({ path }) => path).filter((path) => !planPaths.has(path)) : change.unplannedPaths,
    unusual: new Set(unusual.map(({ path }) => path)),
  });
  const { behaviour, hasTestEdits, unread, unparsed } = analysis;
  const reverts = isPlanned ? undefined : await revertsOf(position, change.history.commits, analysis);
  const explanation =
    unparsed.length > 0
      ? `git fable cannot parse all of ${listSome(unparsed)}, so an edit near that place counts as behaviour`
      : undefined;
  const claimsRefactor = await hasRefactorTrailer(position);
  return {
    analysis,
    summary: { behaviour, hasTestEdits, unread, explanation, reverts, claimsRefactor, criteria: [], failures: [] },
  };
}
