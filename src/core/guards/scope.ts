import type { Edit, Sources } from '../analysis/sources.js';
import { isMedia, withTexts } from '../analysis/sources.js';
import type { GuardRules } from '../model/guard-rules.js';
import { CONFIG_PATH } from '../model/paths.js';
import type { CriterionCaps } from '../model/plan.js';
import { ecosystemOf, isLockfile } from '../toolchains/table.js';
import { globMatcher } from '../util/globs.js';
import { listSome, plural } from '../util/phrases.js';
import { changedLines, folderOf } from '../util/source-text.js';
import type { Hit } from './hit.js';
import { unexamined } from './hit.js';

/** Files of one machine's settings, which tend to hold its secrets. */
const PRIVATE_FILES = ['**/.env', '**/.env.local', '**/.env.*.local', '**/.env.{prod,production}'];

/** A plain path stands for itself, whatever brackets it has, and for all below it. */
function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const matches = globMatcher(globs.flatMap((glob) => (/[*/]$/.test(glob) ? [glob] : [glob, `${glob}/**`])));
  return (path) => globs.includes(path) || matches(path);
}

async function capHits(sources: Sources, { settings, plans }: GuardRules): Promise<Hit[]> {
  const setters = [
    { file: CONFIG_PATH, caps: settings.scope ?? {} },
    ...plans.map(({ path, scope }) => ({ file: path, caps: scope })),
  ];
  const limits = setters.flatMap(({ file, caps }: { file: string; caps: CriterionCaps }) =>
    (['maxAdded', 'maxDeleted', 'maxChanged'] as const).flatMap((key) =>
      caps[key] === undefined ? [] : [{ file, key, cap: caps[key] }],
    ),
  );
  if (limits.length === 0) return [];
  const [arrived, left] = [
    new Set(sources.edits.flatMap(({ before, after }) => (before ? [] : [after]))),
    new Set(sources.edits.flatMap(({ before, after }) => (after ? [] : [before]))),
  ];
  const isRenaming = ({ before, after }: Edit): boolean =>
    (!before && left.has(after)) || (!after && arrived.has(before));
  const counted = sources.edits.filter((edit) => !isLockfile(edit.path) && !isMedia(edit.path) && !isRenaming(edit));
  const tooLarge: Edit[] = [];
  let [added, deleted] = [0, 0];
  for await (const { before, after } of withTexts(sources, counted, tooLarge)) {
    const [gone, fresh] = changedLines(before, after);
    deleted += gone.length;
    added += fresh.length;
  }
  const totals = {
    maxAdded: ['adds', added],
    maxDeleted: ['deletes', deleted],
    maxChanged: ['adds or deletes', added + deleted],
  } as const;
  const over = limits.flatMap(({ file, key, cap }) => {
    const [verb, count] = totals[key];
    const message = `the change ${verb} ${plural(count, 'line')}, and the cap is ${cap}`;
    return count > cap ? [{ rule: 'SCOPE-SIZE', file, line: 1, message, identity: [key, cap, count] }] : [];
  });
  return [...over, ...tooLarge.map(unexamined)];
}

/** Finds files that the plan or the policy did not let the change touch, and a change that is too large. */
export async function scopeGuard(sources: Sources, rules: GuardRules): Promise<Hit[]> {
  return [...pathHits(sources.edits, rules), ...(await capHits(sources, rules))];
}

export function pathHits(edits: readonly Edit[], rules: GuardRules): Hit[] {
  const { allow = [], forbidden } = rules.settings.scope ?? {};
  const allowed = rules.plans.flatMap(({ scope }) => scope.allowed);
  const isAllowed =
    allowed.length === 0 ? () => true : pathMatcher([...allowed, ...allow, ...rules.plans.map(({ path }) => path)]);
  const [byPolicy, byPlan] = [
    pathMatcher(forbidden ?? []),
    pathMatcher(rules.plans.flatMap(({ scope }) => scope.forbidden)),
  ];
  const isPrivate = globMatcher(forbidden ? [] : PRIVATE_FILES);
  const manifests = [...edits.map(({ path }) => path).filter(isAllowed), ...allowed].filter(ecosystemOf);
  const followsManifest = (path: string): boolean =>
    isLockfile(path) && manifests.some((manifest) => manifest.startsWith(folderOf(path)));

  return edits.flatMap(({ path, after }): Hit[] => {
    const hit = (rule: string, message: string): Hit[] => [{ rule, file: path, line: 1, message, identity: null }];
    if (byPolicy(path)) return hit('SCOPE-FORBIDDEN', 'is forbidden by policy');
    // A plan may name one file of a folder that it otherwise forbids.
    if (allowed.includes(path) && !rules.plans.some(({ scope }) => scope.forbidden.includes(path))) return [];
    if (byPlan(path)) return hit('SCOPE-FORBIDDEN', 'is forbidden by the plan');
    if (after && isPrivate(path))
      return hit('SCOPE-FORBIDDEN', "holds one machine's settings, and belongs in .gitignore");
    return isAllowed(path) || followsManifest(path)
      ? []
      : hit('SCOPE', `is outside the plan's scope (${listSome(allowed, 4)})`);
  });
}
