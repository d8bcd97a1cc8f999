import type { Line } from '../model/plan.js';
import type { LineRef, RunRecord, Stored } from '../model/records.js';
import { oldestFirst } from '../model/records.js';
import { groupBy, memoised, unique } from '../util/collections.js';

/** A run, and its entry for one line. */
export interface Mention {
  run: Stored<RunRecord>;
  entry: RunRecord['lines'][number];
}

export type Form = Pick<LineRef, 'id' | 'textHash'>;
export type MentionFinder = (line: Line) => readonly Mention[];

const NONE: readonly never[] = [];

/** What has a line's id, and what has its text under another id. */
function likeFinder<T>(items: readonly T[], formOf: (item: T) => Form): (line: Form) => readonly T[] {
  const byId = groupBy(items, (item) => formOf(item).id);
  const byText = groupBy(items, (item) => formOf(item).textHash);
  return ({ id, textHash }) => {
    const sameId: readonly T[] = byId.get(id) ?? NONE;
    const renumbered = byText.get(textHash)?.filter((item) => formOf(item).id !== id);
    return renumbered?.length ? sameId.concat(renumbered) : sameId;
  };
}

/** The other forms that a line has had. It may have been reworded at one time and renumbered at another. */
export function pastFormFinder(forms: readonly Form[]): (line: Line) => readonly Form[] {
  const like = likeFinder(forms, (form) => form);
  return memoised((line) => like(line).filter(({ id, textHash }) => id !== line.id || textHash !== line.textHash));
}

/** Finds the runs that speak to a line, under its present wording and number or an earlier one. */
export function mentionFinder(
  runs: readonly Stored<RunRecord>[],
  formerSlugs: Set<string>,
  pastFormsOf: (line: Line) => readonly Form[] = () => NONE,
): MentionFinder {
  if (runs.length === 0) return () => NONE;
  const mentions: Mention[] = [];
  for (const run of runs) for (const entry of run.record.lines) mentions.push({ run, entry });
  const like = likeFinder(mentions, (mention) => mention.entry);
  return memoised((line) => {
    const past = pastFormsOf(line);
    const candidates = past.length === 0 ? like(line) : unique([line, ...past].flatMap(like));
    return candidates.filter(
      ({ entry }) => entry.plan === line.plan || entry.hash === line.hash || formerSlugs.has(entry.plan),
    );
  });
}

export function newest(mentions: readonly Mention[]): Stored<RunRecord> | undefined {
  return mentions.length < 2 ? mentions[0]?.run : oldestFirst(mentions.map(({ run }) => run)).at(-1);
}
