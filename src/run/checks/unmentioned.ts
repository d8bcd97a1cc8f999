import type { Case } from '../../change/case.js';
import { sourcesIn, textIn } from '../../change/source-files.js';
import type { Situation } from '../../core/experiments/experiment.js';
import { criteriaToChallenge } from '../../core/gate/index.js';
import { placesOfValues, unmentionedValues } from '../../core/plan/stated-values.js';
import { keyOf } from '../../core/test-reports/keys.js';
import type { Source } from '../../core/toolchains/syntax/language.js';
import { withoutComments } from '../../core/toolchains/syntax/lookup.js';
import type { TextEdit } from '../../core/toolchains/syntax/nodes.js';
import { withReplaced } from '../../core/toolchains/syntax/nodes.js';
import { languageOf } from '../../core/toolchains/table.js';
import { groupBy, isPresent, memoised, unique } from '../../core/util/collections.js';

/** A test's title can repeat its criterion word for word, so it does not count. */
function withoutTitles(source: Source): string {
  const code = withoutComments(source);
  const titles = source.tests.flatMap(({ name, span: [start, end] }): TextEdit[] => {
    const at = code.slice(start, Math.min(end, start + 1000)).indexOf(name);
    return at < 0 ? [] : [[[start + at, start + at + name.length], '']];
  });
  // A doctest is all comment.
  return withReplaced(code, titles) + (source.testSpans ?? []).map((span) => source.code.slice(...span)).join();
}

/** For each criterion of a plan, by its subject: the places of the numbers and quoted values that its test files never mention. */
export async function unmentionedIn(
  { repo: { objects } }: Case,
  { facts, analysis, suites }: Situation,
): Promise<Record<string, string>> {
  const [{ tree }, changed] = [facts.change.target, analysis.tests()];
  const textOf = memoised(async (path: string): Promise<string> => {
    const source = languageOf(path) ? (await sourcesIn(objects, tree, [path])).get(path) : undefined;
    return source ? withoutTitles(source) : ((await textIn(objects, tree, path)) ?? '');
  });
  // Tables, helpers and snapshots can hold the values too.
  const shared = [
    ...changed.others.map(({ path }) => path),
    ...changed.files.filter(({ after }) => after?.tests.length === 0).map(({ path }) => path),
  ];
  const criteria = suites.flatMap(({ check, tests }) => {
    const byKey = new Map(tests.map((test) => [keyOf(test), test]));
    return criteriaToChallenge(facts, check).map((criterion) => ({
      ...criterion,
      files: criterion.keys
        .flatMap((key) => byKey.get(key) ?? [])
        .map((test) => changed.editOf(test)?.file ?? test.file),
    }));
  });
  const found: Record<string, string> = {};
  for (const own of groupBy(criteria, ({ about }) =>
    about.criterion.test ? undefined : about.criterion.hash,
  ).values()) {
    const [{ about, subject }] = own as [(typeof own)[number]];
    const files = own.flatMap((each) => each.files);
    if (unmentionedValues(about.criterion.text, '').length === 0 || !files.every(isPresent)) continue;
    const texts = await Promise.all(unique([...files, ...shared]).map(textOf));
    const values = texts[0] ? unmentionedValues(about.criterion.text, texts.join('\n')) : [];
    if (values.length > 0) found[subject] = placesOfValues(about.criterion.text, values);
  }
  return found;
}
