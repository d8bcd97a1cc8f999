import { basename } from 'node:path';
import { sourcesIn } from '../../change/source-files.js';
import type { ChangedFile } from '../../core/model/change.js';
import type { Line } from '../../core/model/plan.js';
import type { MapRow } from '../../core/model/test-map.js';
import { readCrashedTape } from '../../core/test-reports/formats/tap.js';
import { asGoName, isInFile } from '../../core/test-reports/naming.js';
import { tokensIn } from '../../core/test-reports/tokens.js';
import { declaredIds, withoutComments } from '../../core/toolchains/syntax/lookup.js';
import { languageOf } from '../../core/toolchains/table.js';
import { decodeLoosely, escapeRegExp } from '../../core/util/text.js';
import type { Repo } from '../../git/repo.js';
import { joined } from '../../process/bounded-output.js';
import type { Execution } from '../checks/execute-check.js';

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
  tree: string,
  execution: Execution,
  overlay: readonly ChangedFile[],
): Promise<TestFile[]> {
  const paths = overlay.flatMap(({ path, now }) => (now ? [path] : []));
  const unloaded = new Set(paths.filter((path) => didNotLoad(execution, path)));
  const wanted = paths.filter(
    (path) => unloaded.size > 0 && (unloaded.has(path) || hasTestName(path) || languageOf(path)),
  );
  return Array.from(await sourcesIn(repo.objects, tree, wanted), ([path, source]) => {
    const text = withoutComments(source);
    const ids = new Set(tokensIn(text).map(({ id }) => id));
    return { path, text, ids, declared: declaredIds(source), isLoaded: !unloaded.has(path) };
  });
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
