import type { TestHint } from '../model/plan.js';
import type { CriterionMapping, MappedTest } from '../model/test-map.js';
import { groupBy, indexBy, unique } from '../util/collections.js';
import { asGoName, isFileName, isInFile, namesOf } from './naming.js';
import type { TestResult } from './report.js';
import { tokensIn } from './tokens.js';

export interface EntryMatch {
  entry: MappedTest;
  tests: TestResult[];
  /** A test of that name ran, but in another file. */
  elsewhere: boolean;
}

export interface Mapped {
  tests: TestResult[];
  entries: EntryMatch[];
  /** Tests carry the bare id, which another plan has too. They count for nothing here. */
  ambiguous: boolean;
}

/** A file that is reported in place of its tests has a path as its name, and a path proves nothing. */
const isReal = (test: TestResult): boolean =>
  !test.loadFailure && !(test.file !== undefined && isFileName(test.name) && test.groups.length === 0);

/** cargo's name for a doctest ends in its line, which is no part of what a map entry means. */
const normal = (name: string): string => name.normalize('NFC').replace(/^(\S+\.(?:rs|md) - .*)\(line \d+\).*/, '$1');

/** Finds each criterion's tests among those of a run. */
export class TestIndex {
  private readonly byToken: Map<string, TestResult[]>;
  private readonly byName: Map<string, TestResult[]>;

  constructor(tests: readonly TestResult[], slugs: readonly string[], entries: readonly TestHint[]) {
    const real = tests.filter(isReal);
    const planIn = (qualifier: string): string | undefined =>
      slugs.find((slug) => qualifier.endsWith(slug) && !/[\p{L}\p{N}-]$/u.test(qualifier.slice(0, -slug.length)));
    this.byToken = indexBy(real, ({ groups, name }) =>
      tokensIn(`${groups.join('\n')}\n${name}`).map(({ id, qualifier }) => {
        const plan = qualifier === undefined ? undefined : planIn(qualifier);
        return plan === undefined ? id : `${plan}/${id}`;
      }),
    );
    const wanted = new Set(entries.flatMap(({ name }) => (name === undefined ? [] : [normal(name)])));
    const asGo = groupBy(wanted, asGoName);
    this.byName = indexBy(wanted.size === 0 ? [] : real, (test) => {
      const names = namesOf(test).map((name) => normal(name));
      return test.isGo
        ? names.flatMap((name) => asGo.get(asGoName(name)) ?? [])
        : names.filter((name) => wanted.has(name));
    });
  }

  /** The ids that the tests carry. */
  ids(): string[] {
    return [...this.byToken.keys()];
  }

  find(
    criterion: { plan: string; id: string },
    { entries, sharedId, hints = [] }: CriterionMapping,
    newNames: readonly string[] = [],
  ): Mapped {
    const matches = entries.map((entry): EntryMatch => {
      const named = this.byName.get(normal(entry.name)) ?? [];
      const tests = named.filter((test) => entry.file === undefined || isInFile(test, entry.file) !== false);
      return { entry, tests, elsewhere: tests.length < named.length };
    });
    const bare = this.byToken.get(criterion.id) ?? [];
    const qualified = this.byToken.get(`${criterion.plan}/${criterion.id}`) ?? [];
    const hinted = hints.flatMap(({ name = '', file, needsFile }) =>
      (this.byName.get(normal(name)) ?? []).filter(
        (test) => file === undefined || (isInFile(test, file) ?? !needsFile),
      ),
    );
    // Where the id is shared, it counts in the files that are named for this criterion, and in the tests that the change adds.
    const files = [...entries, ...hints].flatMap(({ file }) => file ?? []);
    const own = sharedId
      ? bare.filter(
          (test) =>
            files.some((file) => isInFile(test, file)) ||
            newNames.includes(test.name) ||
            (test.isGo || test.isAssertion ? test.groups.some((group) => newNames.includes(group)) : false),
        )
      : bare;
    const tests = unique([...own, ...hinted, ...qualified, ...matches.flatMap((match) => match.tests)]);
    return { tests, entries: matches, ambiguous: sharedId && bare.length > 0 };
  }
}
