import { isMedia } from '../../core/analysis/sources.js';
import { isFablePath } from '../../core/model/paths.js';
import type { Policy } from '../../core/model/policy.js';
import type { Verdict } from '../../core/model/verdict.js';
import type { ColouredLine, FileDiff } from '../../core/render/page/input.js';
import { type Colouring, loadColouring } from '../../core/render/page/syntax.js';
import { worstFirst } from '../../core/render/parts.js';
import { isLockfile, languageOf } from '../../core/toolchains/table.js';
import { unique } from '../../core/util/collections.js';
import { globMatcher } from '../../core/util/globs.js';
import { MIB } from '../../core/util/limits.js';
import { type DiffLine, diffLines } from '../../core/util/line-diff.js';
import { clip } from '../../core/util/phrases.js';
import { sourceLines } from '../../core/util/source-text.js';
import { redactorFor } from '../../store/recorder.js';
import type { Case } from '../case.js';
import { changedFiles } from '../load-change.js';
import { textIn } from '../source-files.js';

const MOST_FILES = 60;
const MOST_LINES = 4000;
const CONTEXT = 3;
const MOST_PER_LINE = 400;
const MOST_UNMARKED_LINES = 400;

/** The lines that differ, with a few around them, in groups. */
function hunksOf(lines: readonly DiffLine[]): DiffLine[][] {
  const hunks: DiffLine[][] = [];
  let last = Number.NEGATIVE_INFINITY;
  for (const [at, line] of lines.entries()) {
    if (lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).every(({ kind }) => kind === 'same')) continue;
    if (at > last + 1) hunks.push([]);
    hunks.at(-1)?.push({ ...line, text: clip(line.text, MOST_PER_LINE) });
    last = at;
  }
  return hunks;
}

/** A side is coloured from its whole text, because a hunk can start inside a comment or a string. */
function coloured(colouring: Colouring, path: string, hunks: DiffLine[][], old: string, now: string): ColouredLine[][] {
  const tokensOf = (text: string, isOld: boolean): ReturnType<Colouring> => {
    const shown = hunks.flat().flatMap(({ kind, line }) => ((kind === 'removed') === isOld ? [line] : []));
    const lines = sourceLines(text).map((line) => line.text);
    return colouring(path, lines, shown);
  };
  const [before, after] = [tokensOf(old, true), tokensOf(now, false)];
  return hunks.map((hunk) =>
    hunk.map((line) => ({
      ...line,
      tokens: line.text.length < MOST_PER_LINE ? (line.kind === 'removed' ? before : after).get(line.line) : undefined,
    })),
  );
}

/** The change's diff, within the page's limits: first the files whose parts are least proven, and last the tests and documents. */
export async function pageDiffOf(
  { repo, position, change }: Case,
  policy: Policy,
  verdict: Verdict,
): Promise<FileDiff[]> {
  const isTest = globMatcher(policy.tests);
  const ranks = new Map(unique(worstFirst(verdict).map(({ file }) => file)).map((file, at) => [file, at]));
  const rank = (path: string): number => ranks.get(path) ?? ranks.size + (isTest(path) ? 1 : languageOf(path) ? 0 : 2);
  const marked = new Set(verdict.changed_statements.map(({ file }) => file));
  const colouring = await loadColouring();
  // The redactor may know less of a secret than the guard does.
  const withSecrets = new Set(verdict.findings.flatMap(({ guard, file }) => (guard === 'secret' ? [file] : [])));
  const paths = (await changedFiles(position))
    .map(({ path }) => path)
    .filter((path) => !isFablePath(path) && !isMedia(path) && !isLockfile(path) && !withSecrets.has(path))
    .sort((a, b) => rank(a) - rank(b));
  const redactor = redactorFor(repo);
  const diffs: FileDiff[] = [];
  let left = MOST_LINES;
  for (const path of paths.slice(0, MOST_FILES)) {
    const [before = '', after = ''] = await Promise.all(
      [position.baseTree, change.target.tree].map((tree) => tree && textIn(repo.objects, tree, path)),
    );
    if (left <= 0 || before.includes('\0') || after.includes('\0') || before.length + after.length > 2 * MIB) continue;
    // A secret can span lines, and a line must keep its number.
    const [old, now] = [await redactor.text(before), await redactor.text(after)];
    if (sourceLines(now).length !== sourceLines(after).length) continue;
    const hunks = hunksOf(diffLines(old, now));
    const size = hunks.reduce((sum, { length }) => sum + length, 0);
    const most = Math.min(left, marked.has(path) ? MOST_LINES : MOST_UNMARKED_LINES);
    let room = most;
    const shown = hunks.map((hunk) => {
      const kept = hunk.slice(0, room);
      room -= kept.length;
      return kept;
    });
    left -= most - room;
    if (size > 0)
      diffs.push({
        path,
        hunks: coloured(
          colouring,
          path,
          shown.filter(({ length }) => length > 0),
          old,
          now,
        ),
        linesLeftOut: Math.max(0, size - most),
      });
  }
  return diffs;
}
