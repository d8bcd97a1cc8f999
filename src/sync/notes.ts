import { FableError } from '../core/model/errors.js';
import { writeCommit, writePublicCommit } from '../git/fast-import.js';
import { gitFailure } from '../git/git.js';
import { isAncestor } from '../git/history.js';
import { objectId } from '../git/objects.js';
import { refValue, swapRef } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { diffTrees } from '../git/tree-diff.js';
import { backOff } from '../store/advance.js';
import { withFetched } from './fetch.js';
import { type Tip, tipsOn } from './outgoing/audience.js';
import { SentCommits } from './outgoing/sent-commits.js';
import { atPushUrl, OUR_REFS_ONLY, type Remote } from './remote.js';

export const NOTES_REF = 'refs/notes/fable';
const MOST_ATTEMPTS = 30;

/** The note that a commit should have now; undefined where this clone cannot tell. */
export type NoteWriter = (commit: string) => Promise<string | undefined>;

type Notes = Map<string, { path: string; oid: string }>;

/** By commit. git spreads notes over folders as it pleases. */
async function notesAt({ objects }: Repo, commit: string | undefined): Promise<Notes> {
  const files = await diffTrees(objects, undefined, commit && (await objects.commit(commit)).tree);
  return new Map(
    files.flatMap(({ path, after }) =>
      after && /^[0-9a-f/]{40,}$/.test(path) ? [[path.replaceAll('/', ''), { path, oid: after.oid }] as const] : [],
    ),
  );
}

/**
 * Writes notes and takes in another clone's. Notes are only an export, so where two clones disagree
 * there is no conflict: the note is written afresh from the evidence. Returns how many changed.
 */
export async function updateNotes(
  repo: Repo,
  write: NoteWriter,
  commits: readonly string[],
  theirs?: string,
): Promise<number> {
  const incoming = await notesAt(repo, theirs);
  for (let attempt = 0; ; attempt++) {
    const ours = await refValue(repo.git, NOTES_REF);
    const isContained = !theirs || (ours !== undefined && (await isAncestor(repo, theirs, ours)));
    const existing = await notesAt(repo, ours);
    const wanted = new Map(isContained ? [] : Array.from(incoming, ([commit, { oid }]) => [commit, oid]));
    const disputed = [...wanted].flatMap(([commit, oid]) =>
      existing.has(commit) && existing.get(commit)?.oid !== oid ? [commit] : [],
    );
    const blobs: Buffer[] = [];
    for (const commit of new Set([...commits, ...disputed])) {
      const text = await write(commit);
      if (text === undefined) continue;
      blobs.push(Buffer.from(text));
      wanted.set(commit, objectId('blob', Buffer.from(text), repo.places.oidLength));
    }
    const changed = [...wanted].filter(([commit, oid]) => existing.get(commit)?.oid !== oid);
    if (changed.length === 0 && isContained) return 0;

    const files = new Map(
      changed.map(([commit, oid]) => [existing.get(commit)?.path ?? `${commit.slice(0, 2)}/${commit.slice(2)}`, oid]),
    );
    const parents = [...(ours ? [ours] : []), ...(theirs && !isContained ? [theirs] : [])];
    const isTheirs = [...wanted].every(([commit, oid]) => incoming.get(commit)?.oid === oid);
    const fastForward = theirs && !isContained && isTheirs && (!ours || (await isAncestor(repo, ours, theirs)));
    const removed = ours ? [] : [...incoming.values()].map(({ path }) => path);
    const next = fastForward
      ? theirs
      : await writeCommit(repo.git, { message: 'Export verdicts', parents, removed, blobs, files });
    const swap = await swapRef(repo.git, NOTES_REF, next, ours, 'Export verdicts');
    if (swap.ok) return changed.length;
    if (attempt >= MOST_ATTEMPTS / 3) throw gitFailure(['update-ref'], swap.stderr);
    await backOff(attempt);
  }
}

/** Returns the remote's notes as they were. */
export function fetchNotes(repo: Repo, remote: Remote, write: NoteWriter): Promise<string | undefined> {
  return withFetched(repo, remote, NOTES_REF, async (theirs) => {
    if (theirs) await updateNotes(repo, write, [], theirs);
    return theirs;
  });
}

/** The remote's notes with ours for the commits that it has, as a commit on top of its own. Undefined if it has them all. */
async function notesFor(repo: Repo, sent: SentCommits, theirs: string | undefined): Promise<string | undefined> {
  const [ours, there] = [await notesAt(repo, await refValue(repo.git, NOTES_REF)), await notesAt(repo, theirs)];
  const differing = [...ours].filter(([commit, { oid }]) => there.get(commit)?.oid !== oid);
  await sent.lookForCommits(differing.map(([commit]) => commit));
  const due = differing.filter(([commit]) => sent.hasCommit(commit));
  const files = new Map(due.map(([commit, { path, oid }]) => [there.get(commit)?.path ?? path, oid]));
  return files.size > 0
    ? writePublicCommit(repo.git, { message: 'Export verdicts', parents: theirs ? [theirs] : [], files })
    : undefined;
}

export async function pushNotes(repo: Repo, remote: Remote, write: NoteWriter, sending: readonly Tip[]): Promise<void> {
  const destination = await atPushUrl(repo, remote);
  const tips = [...sending, ...(await tipsOn(repo, destination))].map(({ oid }) => oid);
  const sent = await SentCommits.of(repo, tips, undefined);
  let refused: { theirs: string | undefined; why: string; times: number } | undefined;
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const theirs = await fetchNotes(repo, destination, write);
    const ours = await notesFor(repo, sent, theirs);
    if (!ours) return;
    // The remote refused several times and did not move, so this is not a lost race.
    if (refused && refused.theirs === theirs && refused.times >= 3) break;
    const args = ['push', ...OUR_REFS_ONLY, remote.address, `${ours}:${NOTES_REF}`];
    const result = await repo.git.asUser().attempt(args);
    if (result.ok) return;
    refused = {
      theirs,
      why: result.stderr.trim(),
      times: refused && refused.theirs === theirs ? refused.times + 1 : 1,
    };
    await backOff(attempt);
  }
  throw new FableError(
    'remote',
    `${remote.label} did not take ${NOTES_REF}: ${refused?.why}`,
    'fix the error that the remote reports, then: git fable push --notes',
  );
}
