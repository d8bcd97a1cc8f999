import { dirname } from 'node:path';
import type { NamedCheck } from '../../core/model/checks.js';
import { reportsTests } from '../../core/model/checks.js';
import type { Policy } from '../../core/model/policy.js';
import type { CheckRun, Outcome } from '../../core/model/records.js';
import { EXIT_CODE } from '../../core/model/runners.js';
import { type ReportFile, readReports, TOO_LARGE } from '../../core/test-reports/read.js';
import { failureText, fullName, hasFailed, type TestResult, totalsOf } from '../../core/test-reports/report.js';
import { unique } from '../../core/util/collections.js';
import { LIMITS } from '../../core/util/limits.js';
import { listSome, plural } from '../../core/util/phrases.js';
import type { CommandResult } from '../../process/run-command.js';
import { SYSTEM } from '../../process/systems.js';
import { plainMime } from '../../store/media.js';
import type { Attachment } from '../../store/recorder.js';
import { lastLines, outputArtifact, textOf } from '../output.js';
import { deniedPathOf } from '../sandbox/denials.js';
import { outcomeOfEnding } from '../workspace/leftovers.js';
import type { SetupFailure, Workspace } from '../workspace/workspace.js';
import type { AttachmentSource } from './attachments.js';
import { onlyTestsFailed } from './failure-cause.js';
import { withoutPrintedComments } from './printed-comments.js';
import { collectReports, deleteReports } from './report-files.js';
import { divertedReport } from './runner-settings.js';
import { resultsArtifacts } from './stored-results.js';

/** One attempt at one check. */
export interface Execution {
  outcome: Outcome;
  cause: CheckRun['cause'];
  /** The rest of a sentence that starts with "it". */
  explanation: string;
  onlyTestsFailed?: true | undefined;
  /** What may fix a failure, as a sentence. */
  advice?: string | undefined;
  result: CommandResult;
  /** Undefined unless every report could be read. */
  tests: TestResult[] | undefined;
  blindFormat: string | undefined;
  /** It edited or deleted files of the tree that it ran on. */
  tainted: boolean;
  artifacts: Attachment[];
  /** The check that it needs, and that stopped it from running. */
  unmetNeed?: string;
  /** Where the files that its reports name are. */
  attachmentSource?: AttachmentSource;
}

const STANDARD_OUTPUT = 'its standard output';

/** An attempt that says nothing about the tree, for or against it. */
export function unstarted({ outcome, explanation, result }: SetupFailure): Execution {
  const nothing = { cause: undefined, tests: undefined, blindFormat: undefined, tainted: false };
  return { ...nothing, outcome, explanation, result, artifacts: [outputArtifact(result.output)] };
}

/** What to show of a run that failed: the first failed tests' own messages, or else how its output ended. */
export function excerptOf({ tests = [], result }: Execution): string {
  const failures = tests.filter((test) => hasFailed(test) && test.message?.trim()).slice(0, 3);
  const describe = (test: TestResult): string[] => [
    fullName(test),
    ...failureText(test)
      .split('\n', 12)
      .map((line) => `  ${line}`),
  ];
  return failures.length > 0 ? failures.flatMap(describe).join('\n') : lastLines(result.output);
}

/** Paths from the root, so that a test is the same test in every workspace. */
function relocated(test: TestResult, root: string): TestResult {
  const within = (text: string): string => SYSTEM.fromRoot(root, text);
  return Object.assign(test, { name: within(test.name), file: test.file && within(test.file) });
}

function describeTests(tests: readonly TestResult[]): string {
  const { passed, failed, skipped, flaky } = totalsOf(tests);
  const counts = Object.entries({ passed, failed, flaky, skipped }).filter(([, count]) => count > 0);
  return `${plural(tests.length, 'test')}: ${counts.map(([status, count]) => `${count} ${status}`).join(', ')}`;
}

type Ending = Pick<Execution, 'outcome' | 'cause' | 'explanation'>;

/** Rule 3 for a test check: the report and the exit code must both be green, and some test must have run. */
function endingOfSuite(result: CommandResult, tests: readonly TestResult[], problems: readonly string[]): Ending {
  const failed = (cause: Ending['cause'], explanation: string): Ending => ({ outcome: 'failed', cause, explanation });
  const isClean = outcomeOfEnding(result) === 'passed';
  if (result.ending !== 'exited') return failed('ending', result.description);
  if (problems.length > 0) {
    const ending = isClean ? 'gave no usable report' : `${result.description}, and gave no usable report`;
    return failed(isClean ? 'report' : 'ending', `${ending}: ${listSome(problems)}`);
  }
  const denied = unique(tests.flatMap(({ deniedPath }) => deniedPath ?? []));
  const stopped = denied.length > 0 ? `, and the sandbox stopped a write to ${listSome(denied)}` : '';
  if (tests.some(hasFailed))
    return failed(
      'tests',
      `ran ${describeTests(tests)} (${listSome(tests.filter(hasFailed).map(fullName))})${stopped}`,
    );
  if (!isClean) return failed('ending', `${result.description}, though no test failed`);
  return { outcome: 'passed', cause: undefined, explanation: `ran ${describeTests(tests)}` };
}

/** `onEnd` is called when its command has ended, before anything else reads a file. */
export async function executeCheck(
  workspace: Workspace,
  check: NamedCheck,
  policy: Policy,
  onEnd?: () => void,
): Promise<Execution> {
  const { root } = workspace;
  const oldReports = await deleteReports(root, check.reports, workspace.links);
  const readsOutput = reportsTests(check) && check.reports.length === 0;
  const chunks: Buffer[] = [];
  let printed = 0;
  const runCommand = async (): Promise<{ outcome: Outcome; result: CommandResult }> => {
    const result = await workspace.run(check.name, check.command, {
      timeoutSeconds: check.timeout ?? policy.timeout,
      onStdout(chunk) {
        printed += chunk.length;
        if (readsOutput && printed <= LIMITS.reportBytes) chunks.push(chunk);
      },
    });
    return { outcome: outcomeOfEnding(result), result };
  };
  const { outcome, result } = await (check.type === 'smoke'
    ? (await import('../app/smoke-check.js')).runSmokeCheck(workspace, check, policy)
    : runCommand());
  onEnd?.();
  const escaped = workspace.takeEscape();
  if (escaped && outcome !== 'interrupted') return unstarted({ outcome: 'not-started', explanation: escaped, result });
  const changed = (await workspace.changedFiles()).filter((path) => !oldReports.includes(path));
  const execution: Execution = {
    outcome,
    cause: outcome === 'failed' ? 'ending' : undefined,
    explanation: result.description,
    result,
    tests: undefined,
    blindFormat: undefined,
    tainted: changed.length > 0,
    artifacts: [outputArtifact(result.output)],
  };

  if (reportsTests(check) && (outcome === 'passed' || outcome === 'failed')) {
    const output: ReportFile = { name: STANDARD_OUTPUT, bytes: Buffer.concat(chunks.splice(0)) };
    const asked = !readsOutput
      ? await collectReports(root, check.reports)
      : printed > LIMITS.reportBytes
        ? { files: [], problems: [`${STANDARD_OUTPUT} ${TOO_LARGE}`] }
        : { files: [output], problems: [] };
    const ofAsked = readReports(asked.files);
    const diverted =
      ofAsked.reports.length === 0 &&
      check.reports.length <= 1 &&
      divertedReport(workspace, check, () => textOf(result.output));
    const found = diverted ? await collectReports(root, [diverted]) : asked;
    const { reports, problems: unreadable } = diverted ? readReports(found.files) : ofAsked;
    const advice =
      readsOutput && outcome === 'passed' ? `. For a suite with no report, set "runner": "${EXIT_CODE}"` : '';
    const problems = [...found.problems, ...unreadable.map((problem) => problem + advice)];
    const reported = reports.flatMap((report) => report.tests).map((test) => relocated(test, root));
    const tests = withoutPrintedComments(
      reported,
      root,
      workspace.files.map(({ name }) => name),
    );
    // Only a runner that is not strict can end well with a pending test.
    for (const test of tests) if (test.isPending && outcome === 'failed') test.status = 'failed';
    if (result.writable) for (const test of tests) test.deniedPath = deniedPathOf(test, result.writable);
    const stored = found.files.filter((file) => file !== output && file.bytes.length <= policy.limits.artifactBytes);
    Object.assign(execution, endingOfSuite(result, tests, problems));
    execution.tests = problems.length === 0 ? tests : undefined;
    execution.onlyTestsFailed =
      (execution.cause === 'tests' && onlyTestsFailed(workspace, check, result, tests)) || undefined;
    execution.attachmentSource = {
      root,
      folders: unique([...found.files.map(({ name }) => dirname(name)), '.']),
      mostBytes: policy.limits.artifactBytes,
    };
    execution.blindFormat = reports.find(({ showsRetries }) => !showsRetries)?.format;
    const results = execution.tests ? resultsArtifacts(execution.tests) : [];
    if (results.every(({ bytes }) => bytes.length <= policy.limits.artifactBytes)) execution.artifacts.push(...results);
    for (const { name, bytes } of stored)
      execution.artifacts.push({ role: 'report', bytes, mime: plainMime(bytes, name) });
  }

  if (!execution.tainted) return execution;
  const explanation = `changed ${listSome(changed)} while it ran`;
  // A failure still counts, but none of the passes beside it does.
  if (execution.outcome === 'failed')
    return { ...execution, cause: 'ending', explanation: `${execution.explanation}, and ${explanation}` };
  return execution.outcome === 'passed' ? { ...execution, outcome: 'changed-files', explanation } : execution;
}
