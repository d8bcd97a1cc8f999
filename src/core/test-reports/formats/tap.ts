import { clip } from '../../util/phrases.js';
import { isLoadFailure, testAt } from '../naming.js';
import { hasFailed, type Report, ReportProblem, type TestResult, type TestStatus } from '../report.js';

/** A test point, with the points nested in it. */
interface Point {
  name: string;
  status: TestStatus;
  /** The comment that tape puts above a test's assertions. */
  heading: string | undefined;
  /** tape prints a skipped test as a heading with no point. */
  isOnlyHeading?: boolean;
  isSuite: boolean;
  diagnostics: string;
  children: Point[];
}

/** The points at one depth. */
interface Level {
  points: Point[];
  count: number;
  planned: number | undefined;
}

const POINT = /^(not )?ok(?=\s|$)\s*(?:\d+(?=\s|$))?\s*(-(?:\s|$))?(.*)$/;
const DIRECTIVE = /(?:^|\s)#\s*(?:skip|todo)/i;
const TIME = /(?:^|\s)#\s*time=[\d.]+\w*/;
/** How tape ends its output. Only there does a comment name the test of the points below it. */
const TAPE_SUMMARY = /^1\.\.\d+\n# tests \d+\n# pass +\d+$/;
/** AVA reports a file that crashed in further points, which its plan does not count. */
const AVA_CRASH = / exited with a non-zero exit code: \d+$/;
const INDENT = 4;
const MOST_DEPTH = 200;

const indentOf = (line: string): number => line.length - line.trimStart().length;

function assertComplete({ count, planned, points }: Level): void {
  if (planned === undefined) throw new ReportProblem('is cut off: it has no plan (1..N)');
  const hasCrash = count > planned && points.some(({ name, status }) => status === 'failed' && AVA_CRASH.test(name));
  if (planned !== count && !hasCrash)
    throw new ReportProblem(`is cut off or garbled: it plans ${planned} tests and has ${count}`);
}

/** The last line of the YAML block that follows a point; the point's own line if there is none. */
function endOfDiagnostics(lines: readonly string[], point: number): number {
  const opener = lines[point + 1] ?? '';
  if (opener.trim() !== '---') return point;
  const [closer, margin] = [opener.trimEnd().replace('---', '...'), indentOf(lines[point] ?? '')];
  for (let at = point + 2; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (line.trimEnd() === closer) return at;
    if (indentOf(line) <= margin && /^\s*(?:(?:not )?ok \d|1\.\.\d)/.test(line)) return at - 1;
  }
  return lines.length;
}

function pointOf(failed: boolean, description: string, diagnostics: string, heading: string | undefined): Point {
  const directive = description.search(DIRECTIVE);
  const name = (directive < 0 ? description : description.slice(0, directive))
    .replace(TIME, '')
    .replace(/\\([\\#])/g, '$1')
    .trim();
  const status = directive >= 0 ? 'skipped' : failed ? 'failed' : 'passed';
  return {
    name,
    status,
    heading,
    isSuite: /^\s*type: '?suite'?$/m.test(diagnostics),
    diagnostics: failed ? diagnostics : '',
    children: [],
  };
}

/** Node prints children before their parent, and Vitest after it, in braces. Either way they are four spaces deeper. */
function readPoints(lines: readonly string[]): Point[] {
  const all: Point[] = [];
  const levels: Level[] = [];
  const levelAt = (depth: number): Level => {
    levels[depth] ??= { points: [], count: 0, planned: undefined };
    return levels[depth];
  };
  const adopt = (parent: Point | undefined, depth: number): void => {
    const [below] = levels.splice(depth + 1);
    // Without a plan line, they are ordinary output that happens to start with "ok".
    if (!parent || below?.planned === undefined) return;
    assertComplete(below);
    Object.assign(parent, { children: below.points, isSuite: true });
  };
  let openBraces = 0;
  let heading: string | undefined;
  let isTape = false;
  const endStream = (): void => {
    if (openBraces > 0 || levels.slice(1).some((level) => level?.planned !== undefined))
      throw new ReportProblem('is cut off inside a group');
    assertComplete(levelAt(0));
    for (const point of levelAt(0).points) {
      if (isTape) all.push(point);
      else if (!point.isOnlyHeading) all.push({ ...point, heading: undefined });
    }
    [levels.length, heading, isTape] = [0, undefined, false];
  };

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const text = line.trim();
    const depth = indentOf(line) / INDENT;
    if (!Number.isInteger(depth) || depth > MOST_DEPTH) continue;
    const point = POINT.exec(text);
    if (point) {
      const [, not, dash, rest = ''] = point;
      const opensBrace =
        /(?:^|\s)\{$/.test(rest) && (TIME.test(rest) || indentOf(lines[at + 1] ?? '') === (depth + 1) * INDENT);
      const end = endOfDiagnostics(lines, at);
      const parsed = pointOf(
        not !== undefined,
        opensBrace ? rest.slice(0, -1) : rest,
        lines.slice(at + 2, end).join('\n'),
        dash || depth > 0 ? undefined : heading,
      );
      adopt(parsed, depth);
      levelAt(depth).points.push(parsed);
      levelAt(depth).count++;
      if (opensBrace) openBraces++;
      at = end;
    } else if (text === '}' && openBraces > 0 && levels[depth + 1]) {
      openBraces--;
      adopt(levels[depth]?.points.at(-1), depth);
    } else if (/^1\.\.\d+(?:\s|$)/.test(text)) {
      levelAt(depth).planned = Number.parseInt(text.slice(3), 10);
      isTape ||= TAPE_SUMMARY.test(lines.slice(at, at + 3).join('\n'));
    } else if (/^Bail out!/i.test(text)) throw new ReportProblem(`ends early: ${clip(text, 100)}`);
    else if (/^TAP version \d+$/.test(line) && levels[0]) endStream();
    else if (line.startsWith('# ')) {
      heading = line.startsWith('# Subtest') ? undefined : text.slice(2);
      const skipped =
        levels[0]?.planned === undefined &&
        !/^\s*(?:not )?ok\b/.test(lines[at + 1] ?? '') &&
        /^SKIP (.+)/.exec(heading ?? '')?.[1];
      if (skipped)
        levelAt(0).points.push({ ...pointOf(false, skipped, '', undefined), status: 'skipped', isOnlyHeading: true });
    }
  }
  endStream();
  return all;
}

function collect(points: readonly Point[], path: readonly string[], skipped: boolean, into: TestResult[]): void {
  for (const { name, status, heading, isSuite, diagnostics, children } of points) {
    const here = [
      ...path,
      ...(heading === undefined ? [] : [heading]),
      status === 'failed' ? name.replace(AVA_CRASH, '') : name,
    ];
    const start = into.length;
    collect(children, here, skipped || status === 'skipped', into);
    if (isSuite && status === 'failed' && !/failureType: '?subtestsFailed/.test(diagnostics))
      for (const child of into.slice(start).filter(hasFailed)) child.hasFailedParent = true;
    // A group counts as a test only for a failure of its own, such as one in a hook.
    if (isSuite && (status !== 'failed' || into.slice(start).some(hasFailed))) continue;
    const test = testAt(here, skipped ? 'skipped' : status, diagnostics || undefined);
    if (heading !== undefined) test.isAssertion = true;
    if (isLoadFailure(test) && children.length === 0) test.loadFailure = true;
    into.push(test);
  }
}

export function readTap(source: string): Report {
  const tests: TestResult[] = [];
  collect(readPoints(source.split(/\r?\n/)), [], false, tests);
  return { format: 'tap', tests, showsRetries: false };
}

/** tape dies with a test that throws. This gives the tests up to that one, which has failed. */
export function readCrashedTape(source: string): TestResult[] | undefined {
  if (!/^TAP version \d+\r?\n# (?!Subtest)/m.test(source) || /^(?:1\.\.\d|# Subtest)/m.test(source)) return undefined;
  const count = (source.match(/^(?:not )?ok\b/gm)?.length ?? 0) + 1;
  try {
    return readTap(`${source}\nnot ok ${count} threw\n1..${count}\n# tests ${count}\n# pass 0\n`).tests;
  } catch {
    return undefined;
  }
}
