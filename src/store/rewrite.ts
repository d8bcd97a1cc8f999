import * as z from 'zod/mini';
import { unique } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';
import { jsonIfAny } from '../core/util/text.js';
import { committerOf, signsCommits, writeCommit } from '../git/fast-import.js';
import { isAncestor } from '../git/history.js';
import { listRefs } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { isTrackingRef } from './layout.js';
import { purgedPathFinder, purgedPathsIn } from './purges.js';
/** Where a clone that has rewritten its store keeps the hint, and where a remote has it. */
export const HINT_REF = 'refs/fable/purge-hint';

/** A commit is looked for that never had the artifacts, if they are no more than this. */
const FEW_PATHS = 200;
const STRIDE = 4;
const MOST_STEPS_BACK = 4096;

const schema = () =>
  z.object({
    committer: z.string().check(z.regex(/^[^\n\0<>]* <[^\n\0<>]*> \d+ \+0000$/)),
    removed: z.array(z.string().check(z.regex(/^artifacts\/[0-9a-f]{2}\/[0-9a-f]{64}$/))),
    /** Commits of the old history, newest first. */
    states: z.array(z.string().check(z.regex(/^[0-9a-f]{40,64}$/))),
  });
type Hint = z.infer<ReturnType<typeof schema>>;

/** An old state of the store without the purged artifacts, as a commit that is the same in every clone. */
async function cleanedState({ git, objects }: Repo, state: string, { committer, removed }: Hint): Promise<string> {
  const { tree } = await objects.commit(state);
  return writeCommit(git, { message: 'Evidence before a purge', parents: [], committer, tree, removed });
}

/** How many of some commits, newest first, have any of the paths. */
async function countHolding({ objects }: Repo, line: readonly string[], paths: readonly string[]): Promise<number> {
  const purgedIn = purgedPathFinder(objects, paths);
  let [low, high] = [0, line.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((await purgedIn((await objects.commit(line[middle] as string)).tree)).length > 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The parents for a store from which artifacts are removed. git sends only what a fetching clone lacks of the commits
 * that both have. So the history from before the artifacts stays, and some later states are added without them.
 * A hint tells other clones how to make those states from their own copies.
 */
export async function parentsAfterPurge(repo: Repo, tip: string, removed: string[]): Promise<string[]> {
  const { git } = repo;
  const line = (await git.text(['rev-list', '--first-parent', tip, '--'])).split('\n');
  const holding = await countHolding(repo, line, removed);
  const earlier = removed.length <= FEW_PATHS ? line[holding] : undefined;
  // A store that was damaged and repaired can have had them even earlier.
  const isClean =
    earlier && (await git.textIfAny(['rev-list', '--max-count=1', '--full-history', earlier, '--', ...removed])) === '';
  const parents = isClean ? [earlier] : [];
  // Another clone cannot make a signed commit again, and a host that asks for signatures takes no other.
  if (await signsCommits(git)) return parents;
  const steps: string[] = [];
  for (let back = 1; back < holding && back <= MOST_STEPS_BACK; back *= STRIDE) steps.push(line[back] as string);
  const shared = (await listRefs(git, ['refs/fable/'])).filter(({ name }) => isTrackingRef(name)).map(({ oid }) => oid);
  const isTaken = await Promise.all(shared.map((oid) => isAncestor(repo, oid, tip).catch(() => false)));
  const hint = {
    committer: await committerOf(git),
    removed,
    states: unique([...shared.filter((_, at) => isTaken[at]), ...steps]),
  };
  for (const state of hint.states) parents.push(await cleanedState(repo, state, hint));
  const written = await writeCommit(git, { message: JSON.stringify(hint), parents: [] });
  await git.attempt(['update-ref', HINT_REF, written]);
  return unique(parents);
}

/** The commits that this clone can make and a purged store has too. A wrong hint only makes a fetch larger. */
export async function commitsAfterHint(repo: Repo, hintCommit: string, root: string): Promise<string[]> {
  const text = (await repo.objects.reader.read(hintCommit, LIMITS.recordBytes))?.bytes.toString() ?? '';
  const hint = schema().safeParse(jsonIfAny(text.slice(text.indexOf('\n\n')))).data;
  if (!hint || (await purgedPathsIn(repo.objects, root, hint.removed)).length === 0) return [];
  for (const state of hint.states.slice(0, 20)) {
    const made = await cleanedState(repo, state, hint).catch(() => undefined);
    if (made) return [made];
  }
  return [];
}
