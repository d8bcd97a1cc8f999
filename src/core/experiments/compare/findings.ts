// Decides which part each difference belongs to, chooses a few unlike ones, and confirms those in fresh processes.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import { describePart } from '../../model/parts.js';
import type { Comparing, PathStep } from '../../toolchains/syntax/comparing.js';
import { groupBy, indexBy, interleaved, unique } from '../../util/collections.js';
import { withEdits } from '../challenges/proof.js';
import type { Planning, Suite } from '../experiment.js';
import type { Bench } from './bench.js';
import type { Example } from './examples.js';
import { exampleOf } from './examples.js';
import type { Answer } from './outcomes.js';
import { endOf, outcomeOf } from './outcomes.js';
import type { Tried } from './search.js';
import { bySize, differs, type Search, shapeOf } from './search.js';
import { isComparable } from './subjects.js';
import type { Usage } from './usage.js';

export const MOST_OF_PART = 3;
const MOST_SHOWN = 12;
const MOST_UNDONE = 6;
const MOST_BLAMED = 3000;

export interface Difference extends Example {
  part: AnalysedPart;
  tried: Tried;
  /** The old code returned a value, for input of the types that the tests use. */
  isPlausible: boolean;
}

export interface Comparer {
  suite: Suite;
  language: Comparing;
  bench: Bench;
  search: Search;
  usage: Usage;
  owners: readonly AnalysedPart[];
  proven: ReadonlySet<string>;
}

export const partsHitBy = ({ owners }: Pick<Comparer, 'owners'>, { hits }: Tried): AnalysedPart[] =>
  unique(hits.flatMap((hit) => owners[hit] ?? []));

const likelihoodOf = (part: AnalysedPart): number => 2 * Number(isComparable(part)) + Number(Boolean(part.code?.node));
const likeliestFirst = (a: AnalysedPart, b: AnalysedPart): number => likelihoodOf(b) - likelihoodOf(a);

/** A part that is not proven gets a difference only if undoing it gives the old result, or if nothing else can be the cause. */
function* blamed(comparer: Comparer, found: readonly Tried[]): Planning<Map<Tried, AnalysedPart>> {
  const { suite, bench, search, proven } = comparer;
  const causes = suite.analysis.parts.filter(({ change }) => change !== 'harmless');
  const open = indexBy(found, (each) => partsHitBy(comparer, each).flatMap(({ key }) => (proven.has(key) ? [] : key)));
  const suspects = causes.filter((part) => open.has(part.key) && isComparable(part)).sort(likeliestFirst);
  const isAllOpen = causes.every(({ key, isCode }) => isCode && !proven.has(key));
  const blame = new Map<Tried, AnalysedPart>();
  for (const part of isAllOpen && suspects.length < 2 ? [] : suspects.slice(0, MOST_UNDONE)) {
    const [edits, own] = [
      part.undoingEdits?.().at(-1),
      open
        .get(part.key)
        ?.filter((each) => !blame.has(each))
        .slice(0, MOST_BLAMED) ?? [],
    ];
    if (!edits || !part.code) continue;
    const undone = yield* bench
      .apart()
      .answers(
        { code: 'target', label: `results with ${describePart(part)} undone`, edits: [withEdits(part.code, edits)] },
        own,
      );
    for (const each of own) {
      const answer = undone.get(each);
      if (answer && search.compare(each.before, answer) === 'same') blame.set(each, part);
    }
  }
  for (const each of found.filter((other) => !blame.has(other))) {
    const hit = partsHitBy(comparer, each).sort(likeliestFirst);
    const part = isAllOpen ? hit[0] : hit.find(({ key }) => proven.has(key));
    if (part) blame.set(each, part);
  }
  return blame;
}

const throwsNow = ({ tried }: Pick<Difference, 'tried'>): boolean => endOf(tried.after) === 'threw';

/** The smallest of each shape, the most telling first. What a test shows already is meant, and so is likely all that looks like it. */
function unlike({ language, usage, proven }: Comparer, part: AnalysedPart, found: readonly Tried[]): Difference[] {
  const isPlausible = (each: Tried): boolean =>
    endOf(each.before) === 'returned' && usage.isTypical(each.call, each.entry);
  const groups = Array.from(groupBy(found, shapeOf).values(), (same) => {
    const [sorted, isMeant] = [
      same.filter(({ isRecorded }) => !isRecorded || !proven.has(part.key)).sort(bySize),
      same.some(({ isRecorded }) => isRecorded),
    ];
    const choice = [...sorted.slice(0, 300).filter(isPlausible), ...sorted].slice(0, 20);
    for (const tried of choice) {
      const example = exampleOf(
        language,
        tried.code,
        outcomeOf(tried.before),
        outcomeOf(tried.after),
        tried.comparison as PathStep[],
      );
      const rank = Number(!isPlausible(tried)) * 4 + Number(isMeant) * 2 + Number(!throwsNow({ tried }));
      if (example) return [{ ...example, part, tried, isPlausible: isPlausible(tried), rank }];
    }
    return [];
  }).flat();
  const sorted = groups.sort((a, b) => a.rank - b.rank || bySize(a.tried, b.tried));
  // Those that differ only in their path through the code come last.
  const looks = groupBy(
    sorted,
    ({ tried, rank }) => `${rank} ${shapeOf({ ...tried, after: { ...tried.after, hits: '' } })}`,
  );
  const all = interleaved([...looks.values()]);
  const [plausible, odd] = [all.filter((each) => each.isPlausible), all.filter((each) => !each.isPlausible)];
  if (plausible.length === 0) return odd.slice(0, MOST_OF_PART);
  // Beside those, input of another type is worth reading only where it has begun to throw.
  const shown = [
    ...plausible.slice(0, MOST_OF_PART - 1),
    ...odd.filter(throwsNow).slice(0, 1),
    ...plausible.slice(MOST_OF_PART - 1),
  ].slice(0, MOST_OF_PART);
  const first = proven.has(part.key) ? shown.filter(throwsNow) : [];
  return unique([...first, ...shown]);
}

/** The base runs between two runs of the target. So a result that depends on the time cannot be the same in both of those. */
function* confirmed({ bench, search }: Comparer, chosen: readonly Difference[]): Planning<Difference[]> {
  const inputs = chosen.map(({ tried }) => tried).reverse();
  const before = yield* bench.answers({ code: 'base', label: 'old results, to confirm' }, inputs, true);
  const after = yield* bench.answers({ code: 'target', label: 'new results, to confirm' }, inputs, true);
  const holds = (first: Answer, again: Answer | undefined): boolean =>
    again !== undefined && search.compare(first, again) === 'same';
  for (const each of inputs)
    if (!(holds(each.before, before.get(each)) && holds(each.after, after.get(each))) && !bench.leftOut.has(each.entry))
      bench.leftOut.set(each.entry, 'unsteady');
  return chosen.filter(({ tried }) => !bench.leftOut.has(tried.entry));
}

export function* differencesOf(comparer: Comparer): Planning<Difference[]> {
  const { counting } = comparer.search;
  // The base does not have such a function.
  const existed = new Set(counting.flatMap(({ entry, before }) => (endOf(before) === 'returned' ? entry : [])));
  const blame = yield* blamed(
    comparer,
    counting.filter((each) => differs(each) && existed.has(each.entry)).sort(bySize),
  );
  const byPart = groupBy(blame.keys(), (each) => blame.get(each)?.key).values();
  const chosen = Array.from(byPart, (found) => unlike(comparer, blame.get(found[0] as Tried) as AnalysedPart, found));
  const isProven = ([first]: Difference[]): number => Number(comparer.proven.has(first?.part.key ?? ''));
  return yield* confirmed(comparer, interleaved(chosen.sort((a, b) => isProven(a) - isProven(b))).slice(0, MOST_SHOWN));
}
