import { asksFor } from '../../gate/index.js';
import type { MutantResult } from '../../model/challenges.js';
import { mutantsOf } from '../../toolchains/syntax/mutants.js';
import { groupBy } from '../../util/collections.js';
import { digestOf } from '../../util/digest.js';
import { clip, plural } from '../../util/phrases.js';
import { lineAt, squeezed } from '../../util/source-text.js';
import type { Planning } from '../experiment.js';
import { nothingFound } from '../experiment.js';
import { Coverage } from './coverage.js';
import type { FoundOfCriteria, Proof } from './proof.js';
import { reactionsTo, secondsFor, withEdits } from './proof.js';

const MOST_MUTANTS = 30;
const budgetFor = (suiteMs: number): number => Math.max(60_000, 2 * suiteMs);

/** The first of each list, then the second of each, so that a short budget is spread over all parts. */
function interleaved<T>(lists: readonly T[][]): T[] {
  return lists
    .flatMap((list) => list.map((item, at) => ({ item, at })))
    .sort((a, b) => a.at - b.at)
    .map(({ item }) => item);
}

/** Puts one small fault at a time into the changed lines that the criteria's tests execute. */
export function* mutants(proof: Proof): Planning<FoundOfCriteria> {
  const { facts, suite } = proof;
  const coverage = yield* Coverage.of(proof);
  const all = interleaved(
    Array.from(coverage.parts, ([{ code: file }, { places }]) => {
      const lines = new Set(places.flatMap(({ lines: own, ofCriteria }) => (ofCriteria ? own : [])));
      return file
        ? mutantsOf(suite.analysis.reader, file, lines)
            .sort((a, b) => a.rank - b.rank)
            .map((mutant) => ({ ...mutant, file }))
        : [];
    }),
  );
  if (all.length === 0) return nothingFound('idle', "the criteria's tests execute no changed line that can be mutated");
  const [baseline, tests] = [yield* coverage.ofCriteria(), proof.tests.flat()];
  // Where a survivor fails the change, the machine's speed must not decide which are tried.
  const budget = asksFor(facts, 'mutants') ? Number.POSITIVE_INFINITY : budgetFor(suite.durationMs);
  let left = budget;
  const tried: MutantResult[] = [];
  const details: Record<'files' | 'messages' | 'fixes', Record<string, string>> = {
    files: {},
    messages: {},
    fixes: {},
  };
  let quickest = baseline.result.durationMs;
  for (const { file, line, span, replacement, change, fix } of all.slice(0, MOST_MUTANTS)) {
    if (left < Math.max(quickest, 1000)) break;
    const edits = [withEdits(file, [[span, replacement]])];
    const timeoutSeconds = Math.min(secondsFor(baseline), Math.floor(left / 1000));
    const label = `mutant of ${file.path}:${line}`;
    const { result, failed, hasPassed } = yield* reactionsTo(suite, tests, { label, edits, timeoutSeconds }, baseline);
    left -= result.durationMs;
    const state = failed.length > 0 ? 'killed' : tests.every(hasPassed) ? 'survived' : 'unviable';
    if (state === 'unviable' && result.ending === 'timed-out') break;
    quickest = Math.min(quickest, result.durationMs);
    // An approval must outlast edits of other lines, so the key has the line's text and not its number.
    const identity = [file.path, squeezed(lineAt(file.text, span[0])), replacement];
    const [key = ''] = tried
      .map((_, at) => at)
      .concat(tried.length)
      .map((at) => digestOf([identity, at]))
      .filter((each) => !details.files[each]);
    tried.push({ key, row: line, state });
    [details.files[key], details.messages[key], details.fixes[key]] = [file.path, clip(change, 200), fix];
  }
  const untried = all.length - tried.length;
  const counts = Array.from(
    groupBy(tried, ({ state }) => state),
    ([state, same]) => `${same.length} ${state === 'unviable' ? 'did not build or load' : state}`,
  );
  const limit = tried.length === MOST_MUTANTS ? `the limit of ${MOST_MUTANTS}` : `the ${Math.round(budget / 1000)} s`;
  const explanation = `of ${plural(all.length, 'mutant')}, ${[...counts, ...(untried > 0 ? [`${untried} left untried after ${limit}`] : [])].join(', ')}`;
  return { fields: { outcome: 'passed', mutants: tried, untried }, details: { ...details, explanation } };
}
