import { FableError } from '../../core/model/errors.js';
import { CONFIG_PATH } from '../../core/model/paths.js';
import { failureText, fullName, hasFailed, type TestResult } from '../../core/test-reports/report.js';
import { groupBy } from '../../core/util/collections.js';
import { clip, listSome } from '../../core/util/phrases.js';
import { decodeLoosely } from '../../core/util/text.js';
import { joined } from '../../process/bounded-output.js';
import type { Execution } from '../checks/execute-check.js';
import { keyOf } from '../checks/line-tests.js';
import { denialsIn } from './denials.js';

/** Of some tests that pass outside the sandbox, those that do not in a run of the same command and files inside it. */
export function stoppedTests(passed: readonly TestResult[], trial: Execution): TestResult[] {
  const inside = groupBy(trial.tests ?? [], keyOf);
  return passed.filter((test) => {
    const same = inside.get(keyOf(test));
    // A test's name can differ from run to run, so one that is absent was stopped only if something failed.
    return same ? same.every(({ status }) => status !== 'passed' && status !== 'flaky') : trial.outcome !== 'passed';
  });
}

/** Nothing is recorded for such a failure: it is neither proof nor a fault of the change. */
export function stoppedBySandbox(
  what: string,
  { tests = [], result }: Pick<Execution, 'tests' | 'result'>,
): FableError {
  const failures = tests.filter(hasFailed).map(failureText).join('\n');
  const said =
    denialsIn(`${failures}\n${decodeLoosely(joined(result.output))}`)[0] ??
    /^.*(?:error|exception).*$/im.exec(failures)?.[0].trim();
  return new FableError(
    'sandbox',
    `Only the sandbox stops ${what}: the same command passes outside it. In the sandbox, a run has an empty home folder, and can write only there, to TMPDIR and to its copy of the project.${said ? `\nIt printed: ${clip(said, 300)}` : ''}`,
    `make it keep its files below TMPDIR, or add the existing path that it writes to, or reads from your home folder, to "writable" in ${CONFIG_PATH} (and: git fable approve policy --reason "<why>"), then: git fable verify`,
  );
}

export const namesOfTests = (tests: readonly TestResult[]): string =>
  `the test${tests.length === 1 ? '' : 's'} ${listSome(tests.map((test) => `"${clip(fullName(test), 100)}"`))}`;
