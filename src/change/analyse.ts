import type { Analysis } from '../core/analysis/analyse.js';
import type { Change } from '../core/model/change.js';
import type { DiffSummary } from '../core/model/evidence.js';
import type { Part } from '../core/model/parts.js';
import { claimKeyOf } from '../core/model/parts.js';
import type { Policy } from '../core/model/policy.js';
import { listSome } from '../core/util/phrases.js';
import { FOLDERS } from '../store/layout.js';
import { changedFiles, type Position, pathsToAccountFor } from './load-change.js';
import type { EvidenceSource } from './load-evidence.js';
import { commitMessageOf, revertsOf } from './reverts.js';
import { sourcesOf } from './sources.js';

/** A merge adds no work of its own, so the trailer of what it merges counts, as in a merge queue. */
async function hasRefactorTrailer({ repo, target }: Position, { history }: Change): Promise<boolean> {
  const [own, wanted] = [
    new Set(history.commits),
    new Set(target.commit && !target.uncommitted ? [target.commit.oid] : []),
  ];
  const claims: boolean[] = [];
  for (const oid of wanted) {
    const { parents } = await repo.objects.commit(oid);
    const claimsIt = /\n\s*\n[\s\S]*^Fable: *refactor\s*$/im.test(await commitMessageOf(repo, oid));
    if (claimsIt || parents.length < 2) claims.push(claimsIt);
    else for (const parent of parents.filter((each) => own.has(each))) wanted.add(parent);
  }
  return claims.length > 0 && claims.every(Boolean);
}

/** Anyone may claim it, because the claim only says which proof is wanted. */
async function wasClaimed({ store }: EvidenceSource, parts: readonly Part[]): Promise<boolean> {
  return (await store.load([FOLDERS.finding(claimKeyOf(parts))], 'none')).records.length > 0;
}

/** Reads a change's diff, and runs nothing. `summary` is what the gate needs of it. */
export async function analyseChange(
  source: EvidenceSource,
  policy: Policy,
): Promise<{ analysis: Analysis; summary: DiffSummary }> {
  const { position, change } = source;
  const isPlanned = change.openCriteria.length > 0;
  const changes = await changedFiles(position);
  const unusual = changes.filter(
    ({ before, after }) =>
      [before, after].some((entry) => entry && !entry.mode.startsWith('100')) ||
      (before && after && before.mode !== after.mode),
  );
  const { analyse } = await import('../core/guards/examine.js');
  const analysis = await analyse(await sourcesOf(position, change), {
    policy,
    paths: isPlanned ? await pathsToAccountFor(position, change, changes) : change.unplannedPaths,
    unusual: new Set(unusual.map(({ path }) => path)),
  });
  const { behaviour, parts, hasTestEdits, unread, unparsed } = analysis;
  const reverts = isPlanned ? undefined : await revertsOf(position, change.history.commits, analysis);
  const explanation =
    unparsed.length > 0
      ? `git fable cannot parse all of ${listSome(unparsed)}, so an edit near that place counts as behaviour`
      : undefined;
  const claimsRefactor = (await hasRefactorTrailer(position, change)) || (await wasClaimed(source, parts));
  return {
    analysis,
    summary: {
      behaviour,
      parts,
      hasTestEdits,
      unread,
      explanation,
      reverts,
      claimsRefactor,
      criteria: [],
      failures: [],
    },
  };
}
