import type { Case } from '../../change/case.js';
import { sourcesIn, textIn } from '../../change/source-files.js';
import type { Situation } from '../../core/experiments/experiment.js';
import { linesToChallenge } from '../../core/gate/index.js';
import { placesOfValues, unmentionedValues } from '../../core/plan/stated-values.js';
import { keyOf } from '../../core/test-reports/keys.js';
import { type Source, type TextEdit, withReplaced } from '../../core/toolchains/syntax/language.js';
import { withoutComments } from '../../core/toolchains/syntax/lookup.js';
import { languageOf } from '../../core/toolchains/table.js';
import { groupBy, isPresent, memoised, unique } from '../../core/util/collections.js';

/** A test's title can repeat its line word for word, so it does not count. */
function withoutTitles(source: Source): string {
  const code = withoutComments(source);
  const titles = source.tests.flatMap(({ name, span: [start, end] }): TextEdit[] => {
    const at = code.slice(start, Math.min(end, start + 1000)).indexOf(name);
    return at < 0 ? [] : [[[start + at, start + at + name.length], '']];
  });
  // A doctest is all comment.
  return withReplaced(code, titles) + (source.testSpans ?? []).map((span) => source.code.slice(...span)).join();
}

/** For each line of a plan, by its subject: the places of the numbers and quoted values that its test files never mention. */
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
  const lines = suites.flatMap(({ check, tests }) => {
    const byKey = new Map(tests.map((test) => [keyOf(test), test]));
    return linesToChallenge(facts, check).map((line) => ({
      ...line,
      files: line.keys.flatMap((key) => byKey.get(key) ?? []).map((test) => changed.editOf(test)?.file ?? test.file),
    }));
  });
  const found: Record<string, string> = {};
  for (const own of groupBy(lines, ({ about }) => (about.line.test ? undefined : about.line.hash)).values()) {
    const [{ about, subject }] = own as [(typeof own)[number]];
    const files = own.flatMap((each) => each.files);
    if (unmentionedValues(about.line.text, '').length === 0 || !files.every(isPresent)) continue;
    const texts = await Promise.all(unique([...files, ...shared]).map(textOf));
    const values = texts[0] ? unmentionedValues(about.line.text, texts.join('\n')) : [];
    if (values.length > 0) found[subject] = placesOfValues(about.line.text, values);
  }
  return found;
}
