import { FableError } from '../core/model/errors.js';
import { withConfig } from '../git/git.js';
import { isAncestor } from '../git/history.js';
import { DURABLE, deleteRefs, forgetReflog, listRefs, refValue, swapRef } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { isAbandoned, TEMPORARY_REFS, temporaryRef } from '../git/temporary-refs.js';
import { assertNotLocked } from '../store/advance.js';
import { trackingRef } from '../store/layout.js';
import { type Union, unionInto } from '../store/union.js';
import { type Remote, unreachable } from './remote.js';

export interface Fetched extends Union {
  /** The remote's store; undefined when it has none. */
  theirs: string | undefined;
}

const QUIET_FETCH = [
  'fetch',
  '--quiet',
  '--no-tags',
  '--no-prune',
  '--no-write-fetch-head',
  '--no-recurse-submodules',
  '--no-auto-gc',
];

/** In a partial clone git would fetch each blob on its own, when it is first read. */
async function fetchMissingObjects(repo: Repo, remote: Remote, commit: string): Promise<void> {
  if (!remote.name || (await repo.config(`remote.${remote.name}.promisor`)) === undefined) return;
  const listing = await repo.git.text([
    'rev-list',
    '--objects',
    '--no-object-names',
    '--missing=print',
    '--max-count=1',
    commit,
  ]);
  const missing = listing.split('\n').flatMap((line) => (line.startsWith('?') ? [`${line.slice(1)}\n`] : []));
  if (missing.length === 0) return;
  const args = withConfig(
    { 'fetch.negotiationAlgorithm': 'noop' },
    ...QUIET_FETCH,
    '--filter=blob:none',
    '--stdin',
    remote.address,
  );
  const result = await repo.git.asUser().attempt(args, missing);
  if (!result.ok) throw unreachable(remote, result.stderr);
}

export async function moveTrackingRef(repo: Repo, remote: Remote, next: string): Promise<void> {
  if (!remote.name) return;
  const ref = trackingRef(remote.name);
  const previous = await refValue(repo.git, ref);
  if (previous === next) return;
  // The remote was rewound. What a plain `git fetch` brought from it earlier may be nowhere else by now.
  const wasRewound = previous !== undefined && !(await isAncestor(repo, previous, next).catch(() => true));
  if (wasRewound) {
    await unionInto(repo, previous, ref).catch((error: unknown) => {
      if (!(error instanceof FableError && error.code === 'store')) throw error;
    });
  }
  // Losing this race is harmless: the local store has the records.
  await swapRef(repo.git, ref, next, previous, 'Fetch');
  if (wasRewound) await forgetReflog(repo.git, ref);
}

/** Fetches one ref to a temporary name, for as long as `work` needs it. */
export async function withFetched<T>(
  repo: Repo,
  remote: Remote,
  ref: string,
  work: (theirs: string | undefined) => Promise<T>,
  inCommon: readonly string[] = [],
): Promise<T> {
  assertNotLocked(repo);
  const landing = `${temporaryRef()}/`;
  // A glob, because an exact refspec fails while the remote has no such ref.
  const refspec = `+${ref}*:${landing}ref*`;
  // The project's own commits have nothing in common with ours, and git gives up after offering many in vain.
  const offered = [...inCommon, 'refs/fable/*', 'refs/notes/*', 'refs/remotes/*fable-evidence'].map(
    (tip) => `--negotiation-tip=${tip}`,
  );
  const result = await repo.git
    .asUser()
    .attempt(withConfig(DURABLE, ...QUIET_FETCH, '--refmap=', ...offered, remote.address, refspec));
  const incoming = await listRefs(repo.git, TEMPORARY_REFS);
  try {
    // git warns of each pattern above that matches no ref, which is no cause of the failure.
    if (!result.ok) throw unreachable(remote, result.stderr.replace(/^.*--negotiation-tip=.*\n/gm, ''));
    return await work(incoming.find(({ name }) => name === `${landing}ref`)?.oid);
  } finally {
    await deleteRefs(
      repo.git,
      incoming.map(({ name }) => name).filter((name) => name.startsWith(landing) || isAbandoned(name)),
    );
  }
}

/** Brings in a remote's evidence. No ref of ours moves until what came has been validated. */
export async function fetchEvidence(
  repo: Repo,
  remote: Remote,
  { inCommon, since }: { inCommon?: readonly string[]; since?: string | undefined } = {},
): Promise<Fetched> {
  return withFetched(
    repo,
    remote,
    remote.ref,
    async (theirs) => {
      if (!theirs) return { theirs, addedRecords: 0, damaged: [], holdsPurged: false };
      await fetchMissingObjects(repo, remote, theirs);
      const union = await unionInto(repo, theirs, remote.label, since);
      // A tracking ref would keep what was purged alive.
      if (union.holdsPurged) await deleteRefs(repo.git, remote.name ? [trackingRef(remote.name)] : []);
      else await moveTrackingRef(repo, remote, theirs);
      return { theirs, ...union };
    },
    inCommon,
  );
}
