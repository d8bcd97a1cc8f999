import * as z from 'zod/mini';
import { jsonIfAny } from '../../util/text.js';
import { list, maybe, shaped, text } from '../json-schemas.js';
import { hasFailed, type Report, ReportProblem, type TestResult } from '../report.js';

const id = z.number();
const eventSchema = z.object({
  type: text,
  suite: maybe(z.object({ id, path: maybe(text) })),
  group: maybe(z.object({ id, name: maybe(text) })),
  test: maybe(z.object({ id, name: text, suiteID: maybe(id), groupIDs: list(id) })),
  testID: maybe(id),
  result: maybe(text),
  error: maybe(text),
  skipped: maybe(z.boolean()),
  hidden: maybe(z.boolean()),
  success: maybe(z.boolean()),
});

/** Each name starts with that of the group around it. */
function ownNames(names: readonly string[]): string[] {
  return names.map((name, at) =>
    at > 0 && name.startsWith(`${names[at - 1]} `) ? name.slice(`${names[at - 1]} `.length) : name,
  );
}

/** The events of `dart test --reporter json` and `flutter test --machine`. */
export function readDartJson(source: string): Report {
  const [files, groups] = [new Map<unknown, string | undefined>(), new Map<unknown, string>()];
  const [tests, hidden] = [new Map<unknown, TestResult>(), new Set<TestResult>()];
  let end: { success?: boolean | null | undefined } | undefined;
  for (const line of source.split('\n').filter((each) => each.startsWith('{"'))) {
    const value = jsonIfAny(line);
    if (value === undefined || end)
      throw new ReportProblem(
        end
          ? 'contains more than one run: write each to a file of its own'
          : 'is cut off, or has a line that is not valid JSON',
      );
    const event = shaped(eventSchema, value, 'Dart');
    const { type, suite, group, test: started } = event;
    const test = tests.get(event.testID);
    if (suite) files.set(suite.id, suite.path?.replaceAll('\\', '/'));
    else if (group) groups.set(group.id, group.name ?? '');
    else if (started) {
      const path = ownNames([...(started.groupIDs ?? []).flatMap((each) => groups.get(each) || []), started.name]);
      const loadFailure = /^loading .*\.dart$|\((?:setUpAll|tearDownAll)\)$/.test(started.name) || undefined;
      // It counts as failed until it ends.
      tests.set(started.id, {
        name: path.pop() ?? '',
        groups: path,
        file: files.get(started.suiteID),
        status: 'failed',
        loadFailure,
      });
    } else if (type === 'error' && test) {
      // An error can come after its test has passed.
      Object.assign(test, { status: 'failed', message: test.message ?? event.error ?? '' });
    } else if (type === 'testDone' && test && event.result === 'success') {
      // Only a retry makes a test with an error succeed.
      test.status = event.skipped ? 'skipped' : test.message === undefined ? 'passed' : 'flaky';
      if (event.hidden) hidden.add(test);
    } else if (type === 'done') end = event;
  }
  const shown = [...tests.values()].filter((test) => !hidden.has(test) || hasFailed(test));
  if (!end) throw new ReportProblem('is cut off: its run has no end');
  if (!end.success && !shown.some(hasFailed))
    throw new ReportProblem('says that its run did not succeed, though no test failed');
  return { format: 'dart-json', tests: shown, showsRetries: true };
}
