import { basename } from 'node:path';
import { languageOf, withoutComments } from '../../core/guards/languages.js';
import type { ChangedFile } from '../../core/model/change.js';
import type { Line } from '../../core/model/plan.js';
import type { MapRow } from '../../core/model/test-map.js';
import { declaredIds } from '../../core/test-reports/declared-ids.js';
import { readCrashedTape } from '../../core/test-reports/formats/tap.js';
import { asGoName, isInFile } from '../../core/test-reports/naming.js';
import { tokensIn } from '../../core/test-reports/tokens.js';
import { MIB } from '../../core/util/limits.js';
import { decodeLoosely, escapeRegExp } from '../../core/util/text.js';
import type { Repo } from '../../git/repo.js';
import { joined } from '../../process/bounded-output.js';
import type { Execution } from '../checks/execute-check.js';

const LARGEST_TEST_FILE = 16 * MIB;

/** Whether an error points into a file: `a.test.js:3:1`, `FooTest.java:[5,9]`, `imported from …/a.test.js`. */
function pointsInto(text: string, path: string): boolean {
  const literal = (name: string): string => escapeRegExp(name).replaceAll('/', '[/\\\\]');
  // Go names a file from its package's folder.
  const file = `(?<![\\w.-])${literal(path.endsWith('.go') ? basename(path) : path)}`;
  return new RegExp(`${file}(?::\\[?\\d|\\(\\d|", line \\d)|imported from .*${file}(?![\\w.])`).test(text);
}

/** A run that died in the middle of its tests did load them: those before the crash have results of their own. */
export function withCrashedTests(execution: Execution): Execution {
  const { tests, result } = execution;
  return tests || result.ending !== 'exited'
    ? execution
    : { ...execution, tests: readCrashedTape(decodeLoosely(joined(result.output))) };
}

function didNotLoad({ tests, result }: Execution, path: string): boolean {
  // Mocha, tape and compilers write no report at all when a file does not load.
  if (!tests)
    return (
      result.ending === 'exited' && result.exitCode !== 0 && pointsInto(decodeLoosely(joined(result.output)), path)
    );
  return tests.some((test) => test.loadFailure && (isInFile(test, path) ?? pointsInto(test.message ?? '', path)));
}

/** One of the change's test files, without its comments. */
export interface TestFile {
  path: string;
  text: string;
  /** Every id in it, and those that are in the name of a test. */
  ids: ReadonlySet<string>;
  declared: ReadonlySet<string>;
  isLoaded: boolean;
}

/** The test files that were laid over the base. It is empty if all of them loaded. */
export async function testFilesOf(
  repo: Repo,
  execution: Execution,
  overlay: readonly ChangedFile[],
): Promise<TestFile[]> {
  const files = overlay.flatMap(({ path, now }) =>
    now ? [{ path, oid: now.oid, isLoaded: !didNotLoad(execution, path) }] : [],
  );
  if (files.every(({ isLoaded }) => isLoaded)) return [];
  const read: TestFile[] = [];
  for (const { path, oid, isLoaded } of files) {
    if (isLoaded && !hasTestName(path) && !languageOf(path)) continue;
    const blob = await repo.objects.reader.read(oid, LARGEST_TEST_FILE);
    const text = withoutComments(path, decodeLoosely(blob?.bytes ?? new Uint8Array()));
    read.push({ path, text, ids: new Set(tokensIn(text).map(({ id }) => id)), declared: declaredIds(text), isLoaded });
  }
  return read;
}

/** Whether a file has a test's name, whole. A row may give a test's path, whose parts stand apart in its file. */
function containsName({ path, text }: TestFile, name: string): boolean {
  const has = (pattern: string): boolean => new RegExp(pattern, 'u').test(text);
  if (has(`(?<![\\p{L}\\p{N}_])${escapeRegExp(name)}(?![\\p{L}\\p{N}_])`)) return true;
  const isGo = path.endsWith('.go');
  const all = name.split(isGo ? / > |\// : / > |::/);
  // In Go a path can start with its package.
  const testAt = isGo ? all.findIndex((part) => part.startsWith('Test')) : 0;
  const parts = all.slice(Math.max(0, testAt));
  return parts.every((part) => {
    const word = isGo ? escapeRegExp(asGoName(part)).replaceAll('_', '[_\\s]') : escapeRegExp(part);
    return has(`["'\`]${word}["'\`]|\\b(?:func|def|class|fn|mod|void) ${word}\\b`);
  });
}

/**
 * Whether a test of a line is in a file that did not load. A file that has the id elsewhere than in a test's name may
 * compute its names, or may only speak of another file's test. So it counts only if no other file has the id.
 */
export function hasUnloadedTest(files: readonly TestFile[], { id }: Line, rows: readonly MapRow[]): boolean {
  const isElsewhere = files.some(({ isLoaded, ids }) => isLoaded && ids.has(id));
  const hasTest = (file: TestFile): boolean =>
    file.declared.has(id) ||
    (file.ids.has(id) && !isElsewhere) ||
    rows.some((row) => (row.file ?? file.path) === file.path && containsName(file, row.name));
  return files.some((file) => !file.isLoaded && hasTest(file));
}

const hasTestName = (path: string): boolean => /(?:[._-](?:test|spec|cy)|(?:^|\/)test_[^/]*|Tests?)\.\w+$/.test(path);

/** Whether the other tests can be run without a file. Without a helper they would fail for the lack of it. */
export function canBeLeftOut({ path, ids, isLoaded }: TestFile): boolean {
  return !isLoaded && (ids.size > 0 || hasTestName(path));
}
