import { memo } from '../../util/collections.js';
import { jsonIfAny } from '../../util/text.js';
import { goTest, mergeAttempts, withoutParents } from '../attempts.js';
import { type Report, ReportProblem, type TestResult, type TestStatus } from '../report.js';

interface Event {
  Action?: unknown;
  Package?: unknown;
  Test?: unknown;
  Output?: unknown;
  Elapsed?: unknown;
}

interface Package {
  ended: boolean;
  hasFailure: boolean;
  /** The output so far of each test that has started and not ended. */
  running: Map<string, string>;
  /** The failed subtests of each test. */
  failedBelow: Map<string, TestResult[]>;
}

const ENDINGS = new Map<unknown, TestStatus>([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['skip', 'skipped'],
]);
const MESSAGE_LENGTH = 20_000;

/** One at a time: a large report has several lines for each test. */
function* linesOf(source: string): Generator<string> {
  for (const [line] of source.matchAll(/[^\r\n]+/g)) yield line;
}

function eventOf(line: string): Event | undefined {
  return line.startsWith('{') ? (jsonIfAny(line) as Event | undefined) : undefined;
}

/** Makes output readable: each event of `go test -json` is replaced by what it printed, and other lines stay. */
export function withoutGoEvents(output: string): string {
  return output.replace(/^\{"(?:Time|ImportPath|Action)":.*\n?/gm, (line) => {
    const event = eventOf(line);
    return typeof event?.Action === 'string' ? String(event.Output ?? '') : line;
  });
}

export function readGoJson(source: string): Report {
  const attempts: TestResult[] = [];
  const packages = new Map<string, Package>();
  let buildOutput = '';
  const failToLoad = (name: string): void => {
    attempts.push({ name, groups: [], status: 'failed', loadFailure: true, message: buildOutput });
  };

  const end = (name: string, state: Package, test: string, how: TestStatus, isCutOff?: true): TestResult => {
    const result: TestResult = {
      ...goTest(name, test, how, how === 'failed' ? state.running.get(test) : undefined),
      isCutOff,
    };
    attempts.push(result);
    if (how === 'failed') {
      const hasOwnMessage = /^\s+\S+\.go:\d+:/m.test(state.running.get(test) ?? '');
      for (const child of hasOwnMessage ? (state.failedBelow.get(test) ?? []) : []) child.hasFailedParent = true;
      for (const { index } of test.matchAll(/\//g))
        memo(state.failedBelow, test.slice(0, index), () => []).push(result);
    }
    state.hasFailure ||= how === 'failed';
    state.running.delete(test);
    return result;
  };

  let last = '';
  for (const line of linesOf(source)) {
    last = line;
    const event = eventOf(line);
    // Older versions of go report a build failure in plain text only.
    const unbuilt = event ? undefined : /^FAIL\t(\S+) \[(?:build|setup) failed\]/.exec(line)?.[1];
    if (unbuilt) failToLoad(unbuilt);
    if (!event || String(event.Action).startsWith('build-')) {
      if (buildOutput.length < MESSAGE_LENGTH) buildOutput += event ? String(event.Output ?? '') : `${line}\n`;
      continue;
    }
    if (event.Action === undefined) continue;

    const name = String(event.Package ?? '');
    const state: Package = packages.get(name) ?? {
      ended: false,
      hasFailure: false,
      running: new Map(),
      failedBelow: new Map(),
    };
    packages.set(name, state);
    const status = ENDINGS.get(event.Action);

    if (typeof event.Test === 'string') {
      const output = state.running.get(event.Test);
      if (status) end(name, state, event.Test, status).durationMs = 1000 * (Number(event.Elapsed) || 0);
      else if (event.Action === 'run') state.running.set(event.Test, '');
      else if (output !== undefined && output.length < MESSAGE_LENGTH)
        state.running.set(event.Test, output + String(event.Output ?? ''));
      state.ended &&= event.Action !== 'run';
    } else if (status) {
      // After a panic or a timeout the tests that were running get no ending of their own.
      if (status === 'failed') for (const test of [...state.running.keys()]) end(name, state, test, 'failed', true);
      if (status === 'failed' && !state.hasFailure) failToLoad(name);
      state.ended = true;
    }
  }

  const unfinished = [...packages].find(([, state]) => !state.ended)?.[0];
  if (unfinished !== undefined) throw new ReportProblem(`is cut off: the package ${unfinished} has no result`);
  if (last.startsWith('{') && !eventOf(last)) throw new ReportProblem('is cut off in its last line');
  return { format: 'go-json', tests: withoutParents(mergeAttempts(attempts)), showsRetries: true };
}
