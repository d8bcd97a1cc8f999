import { readerFor } from '../../change/source-files.js';
import type { MutantResult } from '../../core/model/challenges.js';
import { withReplaced } from '../../core/toolchains/syntax/language.js';
import { mutantsOf } from '../../core/toolchains/syntax/mutants.js';
import { groupBy } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { clip, plural } from '../../core/util/phrases.js';
import { rowAt, squeezed } from '../../core/util/source-text.js';
import { type Finding, nothingFound } from './challenger.js';
import { type LineTrial, secondsFor } from './line-trial.js';
import { changedSources, withTexts } from './trees.js';

const MOST_MUTANTS = 30;
const budgetFor = (suiteMs: number): number => Math.max(60_000, 2 * suiteMs);

/** The first of each list, then the second of each, so that a short budget is spread over all files. */
function interleaved<T>(lists: readonly T[][]): T[] {
  return lists
    .flatMap((list) => list.map((item, at) => ({ item, at })))
    .sort((a, b) => a.at - b.at)
    .map(({ item }) => item);
}

/** Puts one small fault at a time into the changed rows that the lines' tests execute. `executed` has those rows by path. */
export async function tryMutants(
  trial: LineTrial,
  executed: ReadonlyMap<string, ReadonlySet<number>>,
): Promise<Finding> {
  const { challenger } = trial;
  const { current, facts } = challenger.journal;
  const { tree } = facts.change.target;
  const budget = budgetFor(challenger.suiteMs);
  const end = performance.now() + budget;
  const reader = await readerFor([...executed.keys()]);
  const all = interleaved(
    (await changedSources(current, tree, [...executed.keys()])).map((file) =>
      mutantsOf(reader, file, executed.get(file.path) ?? new Set())
        .sort((a, b) => a.rank - b.rank)
        .map((mutant) => ({ ...mutant, file })),
    ),
  );
  if (all.length === 0) return nothingFound('idle', "the lines' tests execute no changed row that can be mutated");
  const baseline = await trial.findBaseline();
  if (!baseline) return trial.noBaseline();
  const mutants: MutantResult[] = [];
  const details: Record<'files' | 'messages' | 'fixes', Record<string, string>> = {
    files: {},
    messages: {},
    fixes: {},
  };
  let quickest = baseline.durationMs;
  for (const { file, row, span, replacement, change, fix } of all.slice(0, MOST_MUTANTS)) {
    const left = end - performance.now();
    if (left < Math.max(quickest, 1000)) break;
    const text = withReplaced(file.text, [[span, replacement]]);
    const seconds = Math.min(secondsFor(baseline), Math.floor(left / 1000));
    const { execution, reactions } = await trial.tryOn(
      `mutant of ${file.path}:${row}`,
      { tree: await withTexts(current, tree, [{ ...file, text }]) },
      baseline,
      seconds,
    );
    const state = reactions.includes('red')
      ? 'killed'
      : reactions.every((reaction) => reaction === 'green')
        ? 'survived'
        : 'unviable';
    if (state === 'unviable' && execution.result.ending === 'timed-out') break;
    quickest = Math.min(quickest, execution.result.durationMs);
    // An approval must outlast edits of other rows, so the key has the row's text and not its number.
    const identity = [file.path, squeezed(rowAt(file.text, span[0])), replacement];
    const [key = ''] = mutants
      .map((_, at) => at)
      .concat(mutants.length)
      .map((at) => digestOf([identity, at]))
      .filter((each) => !details.files[each]);
    mutants.push({ key, row, state });
    [details.files[key], details.messages[key], details.fixes[key]] = [file.path, clip(change, 200), fix];
  }
  const untried = all.length - mutants.length;
  const counts = Array.from(
    groupBy(mutants, ({ state }) => state),
    ([state, same]) => `${same.length} ${state === 'unviable' ? 'did not build or load' : state}`,
  );
  const limit = mutants.length === MOST_MUTANTS ? `the limit of ${MOST_MUTANTS}` : `the ${Math.round(budget / 1000)} s`;
  const explanation = `of ${plural(all.length, 'mutant')}, ${[...counts, ...(untried > 0 ? [`${untried} left untried after ${limit}`] : [])].join(', ')}`;
  return { fields: { outcome: 'passed', mutants, untried }, details: { ...details, explanation } };
}
