import type { Case } from '../../change/case.js';
import { sourcesIn } from '../../change/source-files.js';
import { slugOfTests } from '../../core/model/change-kinds.js';
import type { Line } from '../../core/model/plan.js';
import type { Policy } from '../../core/model/policy.js';
import { derivedId } from '../../core/plan/ids.js';
import { textHash } from '../../core/plan/line-hash.js';
import { type TestResult, titleOf } from '../../core/test-reports/report.js';
import { languageOf } from '../../core/toolchains/table.js';
import { ownersOf, type Touch, TouchedTests } from '../../core/toolchains/touched-tests.js';
import { groupBy, unique } from '../../core/util/collections.js';
import { sha256 } from '../../core/util/digest.js';
import { globMatcher } from '../../core/util/globs.js';
import { clip } from '../../core/util/phrases.js';
import { keyOf } from '../checks/line-tests.js';

export async function touchedTestsOf({ repo, position, change }: Case, policy: Policy): Promise<TouchedTests> {
  const isTestFile = globMatcher(policy.tests);
  const changed = change.changedFiles
    .map(({ path }) => path)
    .filter((path) => isTestFile(path) || languageOf(path)?.inlineTests);
  const paths = unique([...changed, ...changed.flatMap(ownersOf)]).filter(languageOf);
  const [before, after] = [
    await sourcesIn(repo.objects, position.baseTree ?? '', paths),
    await sourcesIn(repo.objects, change.target.tree, paths),
  ];
  const files = paths
    .map((path) => ({ path, before: before.get(path), after: after.get(path) }))
    .filter((file) => file.before?.text || file.after?.text);
  return new TouchedTests(
    files,
    changed.filter((path) => !languageOf(path)),
    isTestFile,
  );
}

/** The lines that some passing tests of a run would be. Cases of one table are one line. */
export function linesOfTests(
  baseContent: string,
  run: string,
  tests: readonly TestResult[],
  touchOf: (test: TestResult) => Touch | undefined,
): Line[] {
  const touched = tests.flatMap((test) => {
    const touch = test.status === 'passed' && !test.doubt ? touchOf(test) : undefined;
    return touch ? [{ test, touch }] : [];
  });
  return Array.from(
    groupBy(touched, ({ touch }) => `${touch.file ?? ''}\n${touch.title}`),
    ([identity, cases]) => {
      const [{ test, touch }] = cases as [(typeof cases)[number]];
      const text = clip(touch.title || titleOf(test), 300);
      const paths = cases.map((each) => [...each.test.groups, each.test.name]);
      return {
        plan: slugOfTests(baseContent),
        id: derivedId(identity),
        text,
        types: ['test'],
        attributes: {},
        unchanged: false,
        hash: sha256(`fable-test 1\n${identity}`),
        textHash: textHash(text),
        lineNumber: 0,
        test: {
          file: touch.file,
          name: touch.name,
          origin: touch.origin,
          run,
          keys: unique(cases.map((each) => keyOf(each.test))),
          paths,
        },
      };
    },
  );
}
