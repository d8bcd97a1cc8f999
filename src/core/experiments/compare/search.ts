// Looks for inputs on which the base's code and the target's differ, in two rounds. The first steers the second.

import type { Comparing } from '../../toolchains/syntax/comparing.js';
import type { Value } from '../../toolchains/syntax/values.js';
import { groupBy } from '../../util/collections.js';
import type { Planning } from '../experiment.js';
import type { Bench, Input, Version } from './bench.js';
import type { Answer, Comparison } from './outcomes.js';
import { compareOutcomes, endOf, outcomeOf } from './outcomes.js';
import { entryOf } from './usage.js';
import { shrunk, type Variations } from './variations.js';

/** They are counts, so that every machine tries the same inputs. */
const INPUTS = { first: 3000, second: 4000 };
const MOST_SHRUNK = 12;
const MOST_SMALLER = 150;
/** So many inputs of each path through the changed code are varied further. */
const KEPT_OF_PATH = 12;

/** One input, with what both sides gave. */
export interface Tried extends Input {
  hits: number[];
  before: Answer;
  after: Answer;
  comparison: Comparison;
}

export const differs = ({ comparison }: Tried): boolean => typeof comparison !== 'string';

/** Differences of one shape most likely have one cause. */
export function shapeOf({ entry, before, after, comparison }: Tried): string {
  const path = typeof comparison === 'string' ? [] : comparison;
  const outcomes = [before, after].map(outcomeOf);
  const [was = 0, is = 0] = outcomes.map(({ end, value }) =>
    end === 'threw' ? 0 : value.items.length + (value.type === 'string' ? value.text.length : 0),
  );
  const kinds = outcomes.map(({ end, value }) => (end === 'threw' ? value.text.split(':', 1)[0] : value.type));
  return JSON.stringify([
    entry,
    kinds,
    Math.sign(is - was),
    path.flatMap(({ of, key }) => (of.type === 'instance' ? key.text : [])),
    after.hits,
  ]);
}

export const bySize = (a: Input, b: Input): number => a.code.length - b.code.length || (a.code < b.code ? -1 : 1);

export class Search {
  readonly tried: Tried[] = [];
  private readonly known = new Set<string>();

  constructor(
    private readonly bench: Bench,
    private readonly language: Comparing,
    private readonly variations: Variations,
    private readonly ignoresOrder: boolean,
  ) {}

  /** Those whose function was not left out. */
  get counting(): Tried[] {
    return this.tried.filter(({ entry }) => !this.bench.leftOut.has(entry));
  }

  compare(before: Answer, after: Answer): Comparison {
    return before.json === after.json
      ? 'same'
      : compareOutcomes(outcomeOf(before), outcomeOf(after), this.ignoresOrder);
  }

  *run(recorded: readonly Value[], probed: Version): Planning {
    const own = this.inputsOf(recorded, true);
    yield* this.round([...own, ...this.varied([...groupBy(own, ({ entry }) => entry).values()], INPUTS.first)], probed);
    const reaching = this.counting.filter(
      ({ hits, after, entry }) => hits.length > 0 && endOf(after) !== 'slow' && !this.bench.slow.has(entry),
    );
    // A path that few inputs take gets as many as one that most take.
    const paths = groupBy(reaching, (each) => `${each.entry} ${each.after.hits} ${endOf(each.after)} ${differs(each)}`);
    const pools = Array.from(paths.values(), (same) => [
      ...same.filter(({ isRecorded }) => isRecorded),
      ...same.toSorted(bySize).slice(0, KEPT_OF_PATH),
    ]);
    const smallest = Array.from(
      groupBy(reaching.filter(differs), shapeOf).values(),
      (same) => same.sort(bySize)[0] as Tried,
    ).sort(bySize);
    const smaller = smallest.slice(0, MOST_SHRUNK).flatMap(({ call }) => {
      const first = shrunk(call);
      return [...first, ...first.slice(0, 5).flatMap(shrunk)].slice(0, MOST_SMALLER);
    });
    yield* this.round([...this.inputsOf(smaller, false), ...this.varied(pools, INPUTS.second)], probed);
  }

  private inputsOf(calls: readonly Value[], isRecorded: boolean): Input[] {
    return calls.flatMap((call) => {
      const code = this.language.source(call);
      if (this.known.has(code) || code.length > 4000) return [];
      this.known.add(code);
      return [{ call, code, entry: entryOf(call), isRecorded }];
    });
  }

  private varied(pools: readonly (readonly Input[])[], count: number): Input[] {
    const { variations } = this;
    const inputs: Input[] = [];
    // A function of a boolean has few inputs.
    for (let tries = 0; tries < 3 * count && inputs.length < count && pools.length > 0; tries++) {
      const from =
        (tries % 4 === 3 && variations.pick(inputs)) || (variations.pick(variations.pick(pools) ?? []) as Input);
      inputs.push(...this.inputsOf([variations.of(from.call)], false));
    }
    return inputs;
  }

  private *round(inputs: readonly Input[], probed: Version): Planning {
    const now = yield* this.bench.answers(probed, inputs);
    const reaching = inputs.filter(
      (input) => now.get(input)?.hits && !['skipped', 'invalid'].includes(endOf(now.get(input) as Answer)),
    );
    const old = yield* this.bench.answers({ code: 'base', label: 'old results' }, reaching);
    for (const input of reaching) {
      const [before, after] = [old.get(input), now.get(input) as Answer];
      if (before && endOf(before) !== 'skipped')
        this.tried.push({
          ...input,
          before,
          after,
          hits: after.hits.split(',').map(Number),
          comparison: this.compare(before, after),
        });
    }
  }
}
