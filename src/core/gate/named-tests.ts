import type { NamedCheck } from '../model/checks.js';
import { hasRun } from '../model/line-tests.js';
import { VERIFY } from '../model/next-step.js';
import type { Line } from '../model/plan.js';
import { idOf } from '../model/record-ids.js';
import { type LineTests, oldestFirst } from '../model/records.js';
import { mappingDigest } from '../model/test-map.js';
import { unique } from '../util/collections.js';
import { shellWord } from '../util/phrases.js';
import { testNames } from './check-runs.js';
import type { Context, Run } from './context.js';
import { CURE } from './failures.js';
import type { Finding } from './finding.js';
import { newest } from './mentions.js';

/** What one run of a check found for one line. */
export interface TestResults {
  check: NamedCheck;
  run: Run;
  tests: LineTests;
}

type Seen = Pick<TestResults, 'run' | 'tests'>;

/** A line's tests in every run on this content, under any wording and whether it was open then or landed. */
export function testsSeen(context: Context, line: Line): Seen[] {
  const seen: Seen[] = [];
  for (const { run, entry } of context.mentionsOf(line)) if (entry.tests) seen.push({ run, tests: entry.tests });
  const landed = context.landedResultsOf(line);
  return landed.length === 0 ? seen : seen.concat(landed);
}

/** Rule 2, test by test: one failing test fails the line, whichever check ran it. */
export function testFailures(context: Context, line: Line): Finding[] {
  const seen = testsSeen(context, line);
  const failures = seen.filter(
    ({ run, tests }) => tests.failed.length + tests.flaky.length > 0 && !context.isExcused(run.name),
  );
  if (failures.length === 0) return [];
  const latest = oldestFirst(unique(failures.map(({ run }) => run))).reverse();
  return latest.map((run): Finding => {
    const tests = failures.find((failure) => failure.run === run)?.tests;
    const [failed, flaky] = [tests?.failed ?? [], tests?.flaky ?? []];
    const pass = seen.find((other) => other.run !== run && failed.some((key) => other.tests.passed.includes(key)))?.run;
    const id = idOf(run);
    const message = pass
      ? `${testNames(run, failed)} both failed (${id}) and passed (${idOf(pass)}) on this content`
      : failed.length > 0
        ? `${testNames(run, failed)} failed (${id})`
        : `${testNames(run, flaky)} passed only on a retry (${id})`;
    const code = pass || failed.length === 0 ? 'flaky' : 'failed';
    return { code, message: `${message}. ${CURE}`, next: `git fable show ${id}`, runs: pass ? [run, pass] : [run] };
  });
}

/** The latest result for this very line and mapping, from each check that can prove it and has run at this head. */
export function currentResults(context: Context, line: Line): TestResults[] {
  if (context.checks.length === 0) return [];
  const mapping = mappingDigest(context.mappingOf(line));
  const own = context
    .mentionsOf(line)
    .filter(({ entry }) => entry.hash === line.hash && entry.tests?.mapping === mapping);
  const results: TestResults[] = [];
  for (const check of context.provingChecks('test')) {
    const believable = context.resultsOf(check);
    const mentions = own.filter(({ run }) => believable.includes(run));
    const run = newest(mentions);
    const tests = mentions.find((mention) => mention.run === run)?.entry.tests;
    if (run && tests) results.push({ check, run, tests });
  }
  return results;
}

/** Why a line's tests, none of which failed, do not prove it. Undefined when they do. */
export function mappingFinding(context: Context, line: Line, results: readonly Seen[]): Finding | undefined {
  const { rows } = context.mappingOf(line);
  if (rows.length === 0 && results.some(({ tests }) => hasRun(tests))) return undefined;
  const ref = context.nameOf(line);
  const mapCommand = `git fable map ${shellWord(ref)} --test "<its name>"`;
  const finding = (code: Finding['code'], message: string, next: string): Finding => ({
    code,
    message,
    next,
    owes: 'test',
    runs: results.map(({ run }) => run),
  });
  const any = (matches: (tests: LineTests) => boolean | undefined): boolean =>
    results.some(({ tests }) => matches(tests));

  for (const [index, { name, file }] of rows.entries()) {
    if (any(({ rowsRun }) => rowsRun?.includes(index))) continue;
    const row = `the map names "${name}"${file ? ` in ${file}` : ''}`;
    if (any(({ rowsSkipped }) => rowsSkipped?.includes(index)))
      return finding('skipped', `${row}, which was skipped`, `make it run, then: ${VERIFY}`);
    return finding(
      'unmapped',
      `${row}, which did not run. A row needs the whole name of a test or a group`,
      `git fable map ${shellWord(ref)} --remove --test ${shellWord(name)}`,
    );
  }
  if (any(hasRun)) return undefined;
  const doubt = results.find(({ tests }) => tests.doubted)?.run.details.doubt;
  if (doubt) return finding('skipped', `its tests may not have run: ${doubt}`, `mend that, then: ${VERIFY}`);
  if (any(({ skipped }) => skipped > 0))
    return finding('skipped', 'its tests were all skipped or todo', `make one run, then: ${VERIFY}`);
  if (any(({ ambiguous }) => ambiguous)) {
    return finding(
      'ambiguous-id',
      `another plan has ${line.id} too, so it is not clear whose tests carry that id. Renumber the line, or name its test`,
      mapCommand,
    );
  }
  return finding(
    'unmapped',
    `no test that ran has ${line.id} in its name. ${results.some(({ run }) => run.record.outcome === 'failed') ? 'Its file may not have loaded; if it has no such test, put the id in one' : 'Put it there'}, or name the test in the map`,
    mapCommand,
  );
}

/** A landed line that had a named test needs it green. Undefined for one that is only listed, or not yet run. */
export function landedFindings(context: Context, line: Line): { findings: Finding[]; runs: Run[] } | undefined {
  const failures = testFailures(context, line);
  const checks = context.provingChecks('test');
  if (failures.length > 0) return { findings: failures, runs: [] };
  const runsByCheck = checks.map((check) => context.resultsOf(check));
  if (checks.length === 0 || context.change.openLines.length === 0 || runsByCheck.some((runs) => runs.length === 0))
    return undefined;

  const { rows } = context.mappingOf(line);
  const mapping = mappingDigest(context.mappingOf(line));
  const current = new Set(runsByCheck.flat());
  const seen = testsSeen(context, line).filter(({ run }) => current.has(run));
  const results = seen.filter(({ tests }) => tests.mapping === mapping);
  const hadTest = ({ tests }: Seen): boolean => tests.expected === true || tests.passed.length > 0;
  if (rows.length === 0 && !seen.some(hadTest)) return undefined;
  if (results.length === 0) {
    return {
      findings: [{ code: 'stale', message: 'its part of the map changed since the tests ran', next: VERIFY }],
      runs: [],
    };
  }
  const finding = mappingFinding(context, line, results);
  const runs = results.map(({ run }) => run);
  if (!finding) return { findings: [], runs };
  const isGone = finding.code === 'unmapped' && rows.length === 0;
  const message = `it landed with a named test, and now ${isGone ? `no test that ran has ${line.id} in its name` : finding.message}`;
  return {
    findings: [{ ...finding, message, next: isGone ? `put its test back, or: ${finding.next}` : finding.next }],
    runs,
  };
}
