import { FableError } from '../../core/model/errors.js';
import { CONFIG_PATH } from '../../core/model/paths.js';
import { failureText, fullName, hasFailed, type TestResult } from '../../core/test-reports/report.js';
import { clip, listSome } from '../../core/util/phrases.js';
import type { RunResult } from './experiment.js';

const DENIAL = /EACCES|EPERM|permission denied|not permitted|access ?(?:is )?denied/i;
const LONGEST_LINE = 2000;

/** The lines of some output that say that access was denied. A traceback can quote comments that say so too. */
export const denialsIn = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.slice(0, LONGEST_LINE).trim())
    .filter((line) => DENIAL.test(line) && !/^(?:#|\/\/)/.test(line));

/** Nothing is recorded for such a failure: it is neither proof nor a fault of the change. */
export function stoppedBySandbox(
  what: string,
  { tests = [], output }: Pick<RunResult, 'tests' | 'output'>,
): FableError {
  const failures = tests.filter(hasFailed).map(failureText).join('\n');
  const said = denialsIn(`${failures}\n${output()}`)[0] ?? /^.*(?:error|exception).*$/im.exec(failures)?.[0].trim();
  return new FableError(
    'sandbox',
    `Only the sandbox stops ${what}: the same command passes outside it. In the sandbox, a run has an empty home folder, and can write only there, to TMPDIR and to its copy of the project.${said ? `\nIt printed: ${clip(said, 300)}` : ''}`,
    `make it keep its files below TMPDIR, or add the existing path that it writes to, or reads from your home folder, to "writable" in ${CONFIG_PATH} (and: git fable approve policy --reason "<why>"), then: git fable verify`,
  );
}

export const namesOfTests = (tests: readonly TestResult[]): string =>
  `the test${tests.length === 1 ? '' : 's'} ${listSome(tests.map((test) => `"${clip(fullName(test), 100)}"`))}`;
