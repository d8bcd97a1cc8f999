import { openCase, verdictOf } from '../../change/case.js';
import { inRepo } from '../../change/session.js';
import { badInput, FableError } from '../../core/model/errors.js';
import { renderNote } from '../../core/render/note.js';
import { LIMITS } from '../../core/util/limits.js';
import { clip } from '../../core/util/phrases.js';
import { requireCommit } from '../../git/history.js';
import type { Repo } from '../../git/repo.js';
import type { Where } from '../../process/paths.js';
import { redactorFor } from '../../store/recorder.js';
import { NOTES_REF, type NoteWriter, pushNotes, updateNotes } from '../../sync/notes.js';
import type { Tip } from '../../sync/outgoing/audience.js';
import type { Remote } from '../../sync/remote.js';

export interface NotesResult {
  ref: string;
  commits: number;
  changed: number;
}

async function noteFor(repo: Repo, commit: string): Promise<string> {
  return redactorFor(repo).text(renderNote(await verdictOf(await openCase(repo, { commit, isBrief: true }))));
}

/** For merging notes: a commit that this clone lacks, or cannot judge, keeps the other clone's. */
export function noteWriter(repo: Repo): NoteWriter {
  return (commit) =>
    noteFor(repo, commit).catch((error: unknown) => {
      if (error instanceof FableError) return undefined;
      throw error;
    });
}

export async function publishNotes(repo: Repo, remote: Remote, sending: readonly Tip[]): Promise<void> {
  await updateNotes(
    repo,
    noteWriter(repo),
    sending.flatMap(({ oid, branch }) => (branch === undefined ? [] : [oid])),
  );
  await pushNotes(repo, remote, noteWriter(repo), sending);
}

async function commitsOf(repo: Repo, revisions: string): Promise<string[]> {
  if (!revisions.includes('..')) return [(await requireCommit(repo, revisions)).oid];
  const listed = await repo.git.textIfAny([
    'rev-list',
    `--max-count=${LIMITS.notes + 1}`,
    '--end-of-options',
    revisions,
    '--',
  ]);
  if (listed === undefined)
    throw badInput(`"${clip(revisions, 80)}" is not a range of this repository.`, 'git log --oneline');
  const commits = listed.split('\n').filter(Boolean);
  if (commits.length <= LIMITS.notes) return commits;
  throw new FableError(
    'too-large',
    `The range has more than the limit of ${LIMITS.notes} commits.`,
    'export it in parts',
  );
}

/** Writes each commit's verdict to `refs/notes/fable`. Notes are an export: nothing ever reads one to judge. */
export function exportNotes(options: Where & { revisions?: string | undefined } = {}): Promise<NotesResult> {
  return inRepo(options, async (repo) => {
    const commits = await commitsOf(repo, options.revisions ?? 'HEAD');
    const write = (commit: string): Promise<string> =>
      noteFor(repo, commit).catch((error: unknown) => {
        // A commit with a malformed plan gets a FAIL note, and must not stop the rest of the range.
        const isDraft = error instanceof FableError && ['bad-plan', 'bad-config'].includes(error.code);
        if (isDraft) return `git fable: FAIL, its .fable/ files are malformed\nCommit: ${commit}\n`;
        throw error;
      });
    return { ref: NOTES_REF, commits: commits.length, changed: await updateNotes(repo, write, commits) };
  });
}
