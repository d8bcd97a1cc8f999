import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Analysis } from '../core/analysis/analyse.js';
import type { DiffSummary } from '../core/model/evidence.js';
import { isFablePath } from '../core/model/paths.js';
import { criteriaOf } from '../core/model/plan.js';
import { unique } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';
import { isAncestor } from '../git/history.js';
import { type Commit, objectId } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { diffTrees, type FileChange } from '../git/tree-diff.js';
import { changedFiles, type Position } from './load-change.js';

/** Older commits are found only if a message names them. */
const MOST_ANCESTORS = 50;

interface Landed {
  commit: Commit;
  parent: Commit;
  changes: FileChange[];
}

export async function commitMessageOf({ objects }: Repo, oid: string): Promise<string> {
  const text = (await objects.reader.read(oid))?.bytes.toString() ?? '';
  return text.slice(text.indexOf('\n\n') + 2);
}

async function landed({ objects }: Repo, commit: Commit | undefined): Promise<Landed | undefined> {
  const parent = commit?.parents[0] && (await objects.commitIfAny(commit.parents[0]));
  if (!commit || !parent) return undefined;
  return {
    commit,
    parent,
    changes: (await diffTrees(objects, parent.tree, commit.tree)).filter(({ path }) => !isFablePath(path)),
  };
}

/** A file with one commit's edit taken out again, where later commits edited other lines. Undefined on a conflict. */
async function undone(repo: Repo, now: Buffer, { before, after }: FileChange): Promise<Buffer | undefined> {
  if (!before || !after) return undefined;
  const folder = mkdtempSync(join(repo.scratch(), 'revert-'));
  const texts = [
    now,
    ...(await Promise.all([after, before].map(({ oid }) => repo.objects.blob(oid, LIMITS.guardedFileBytes)))),
  ];
  const paths = texts.map((text, at) => {
    writeFileSync(join(folder, String(at)), text);
    return join(folder, String(at));
  });
  const merged = await repo.git.attempt(['merge-file', '--stdout', '--quiet', ...paths]);
  return merged.ok ? merged.stdout : undefined;
}

/** Whether taking some commits back, the newest first, gives exactly the change's files. */
async function isInverse(repo: Repo, commits: readonly Landed[], changes: readonly FileChange[]): Promise<boolean> {
  const edits = commits.flatMap((each) => each.changes);
  if (unique(edits.map(({ path }) => path)).length !== changes.length) return false;
  for (const { path, before, after } of changes) {
    let [oid, mode, bytes]: [string | undefined, string | undefined, Buffer | undefined] = [
      before?.oid,
      before?.mode,
      undefined,
    ];
    for (const edit of edits.filter((each) => each.path === path)) {
      if (edit.after?.oid === oid) [oid, mode, bytes] = [edit.before?.oid, edit.before?.mode, undefined];
      else {
        bytes = oid
          ? await undone(repo, bytes ?? (await repo.objects.blob(oid, LIMITS.guardedFileBytes)), edit)
          : undefined;
        if (!bytes) return false;
        oid = objectId('blob', bytes, repo.places.oidLength);
      }
    }
    if (oid !== after?.oid || mode !== after?.mode) return false;
  }
  return true;
}

/** The landed commits that a change is exactly the inverse of. A message only suggests which: the files decide. */
export async function revertsOf(
  position: Position,
  ownCommits: readonly string[],
  { roleOf, holdsTests }: Analysis,
): Promise<DiffSummary['reverts']> {
  const { repo, base, files } = position;
  const changes = await changedFiles(position);
  if (!base.commit || changes.length === 0) return undefined;
  const paths = new Set(changes.map(({ path }) => path));
  const fits = (each: Landed | undefined): each is Landed =>
    Boolean(each?.changes.length && each.changes.every(({ path }) => paths.has(path)));

  const named: Landed[] = [];
  for (const oid of ownCommits.slice(0, MOST_ANCESTORS).toReversed())
    for (const [, name = ''] of (await commitMessageOf(repo, oid)).matchAll(/\breverts commit ([0-9a-f]{40,64})/g)) {
      const each = await landed(repo, await repo.objects.commitIfAny(name));
      if (fits(each) && (await isAncestor(repo, name, base.commit))) named.push(each);
    }
  const recent: Landed[] = [];
  let next = await landed(repo, await repo.objects.commit(base.commit));
  for (let count = 0; next && count < MOST_ANCESTORS; count++) {
    const { parent } = next;
    if (fits(next)) recent.push(next);
    next = await landed(repo, parent);
  }
  const candidates = [
    named,
    ...recent.map((each) => [each]),
    ...recent.slice(1, 10).map((_, at) => recent.slice(0, at + 2)),
  ];
  for (const commits of candidates) {
    if (commits.length === 0 || !(await isInverse(repo, commits, changes))) continue;
    const hashesAt = async ({ tree }: Commit): Promise<string[]> =>
      criteriaOf(await files.pastPlans(tree)).map(({ hash }) => hash);
    const lines: string[] = [];
    const withCode = commits.filter((each) =>
      each.changes.some(({ path }) => !['test', 'unclear', 'exempt'].includes(roleOf(path))),
    );
    for (const { commit, parent } of withCode) {
      const had = new Set(await hashesAt(parent));
      lines.push(...(await hashesAt(commit)).filter((hash) => !had.has(hash)));
    }
    const pathsOf = (some: readonly Landed[]): string[] =>
      unique(some.flatMap((each) => each.changes.map(({ path }) => path)));
    const aloneToo = new Set(pathsOf(commits.filter((each) => !withCode.includes(each))));
    const testFiles = pathsOf(withCode).filter((path) => !aloneToo.has(path) && holdsTests(path));
    return { commits: commits.map(({ commit }) => commit.oid), lines, testFiles };
  }
  return undefined;
}
