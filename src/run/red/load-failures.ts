import { basename, posix } from 'node:path';
import { sourcesIn, textIn } from '../../change/source-files.js';
import type { Line } from '../../core/model/plan.js';
import type { MapRow } from '../../core/model/test-map.js';
import { readCrashedTape } from '../../core/test-reports/formats/tap.js';
import { asGoName, isInFile } from '../../core/test-reports/naming.js';
import { tokensIn } from '../../core/test-reports/tokens.js';
import { declaredIds, withoutComments } from '../../core/toolchains/syntax/lookup.js';
import { languageOf, TOOLCHAINS } from '../../core/toolchains/table.js';
import { decodeLoosely, escapeRegExp } from '../../core/util/text.js';
import type { Repo } from '../../git/repo.js';
import { joined } from '../../process/bounded-output.js';
import type { Execution } from '../checks/execute-check.js';

/** Whether an error points into a file: `a.test.js:3:1`, `FooTest.java:[5,9]`, `imported from …/a.test.js`. */
function pointsInto(text: string, path: string): boolean {
  const literal = (name: string): string => escapeRegExp(name).replaceAll('/', '[/\\\\]');
  // Go names a file from its package's folder, and a linker by its name alone.
  const file = `(?<![\\w.-])${literal(path.endsWith('.go') ? basename(path) : path)}`;
  const unlinked = `(?<![\\w.-])${literal(basename(path))}(?::\\(\\.text|\\.o(?:bj)?\\b.*(?:in function|unresolved))`;
  // A C compiler points into a file for a warning too.
  return new RegExp(
    `${unlinked}|${file}(?![:\\d]+ (?:warning|note):)(?::\\[?\\d|\\(\\d|", line \\d)|imported from .*${file}(?![\\w.])`,
  ).test(text);
}

/** A run that died in the middle of its tests did load them: those before the crash have results of their own. */
export function testsBeforeCrash({ result }: Execution): Execution['tests'] {
  return result.ending === 'exited' ? readCrashedTape(decodeLoosely(joined(result.output))) : undefined;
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

/** Test code that was taken out because it does not compile at the base. */
export function unbuiltCode(path: string, text: string): TestFile {
  return { path, text, ids: new Set(tokensIn(text).map(({ id }) => id)), declared: new Set(), isLoaded: false };
}

/** The names under which a tree's build files register the tests of a source file. */
async function registeredNames(repo: Repo, tree: string, path: string): Promise<string[]> {
  const names: string[] = [];
  const folders = path.split('/').map((_, depth, parts) => parts.slice(0, depth).join('/'));
  for (const { testParts } of TOOLCHAINS.filter((each) => each.testParts?.standIn?.file.test(path)))
    for (const folder of folders)
      for (const { name } of folder
        ? await repo.objects.folderAt(tree, folder)
        : (await repo.objects.tree(tree)).values()) {
        const text = testParts?.file.test(name) && (await textIn(repo.objects, tree, posix.join(folder, name)));
        names.push(...((text && testParts?.testsBuiltFrom?.(text, path)) || []));
      }
  return names;
}

/** The test files that were laid over the base. It is empty if all of them loaded. */
export async function testFilesOf(
  repo: Repo,
  tree: string,
  execution: Execution,
  paths: readonly string[],
): Promise<TestFile[]> {
  const unloaded = new Set(paths.filter((path) => didNotLoad(execution, path)));
  const wanted = paths.filter(
    (path) => unloaded.size > 0 && (unloaded.has(path) || hasTestName(path) || languageOf(path)),
  );
  const files: TestFile[] = [];
  for (const [path, source] of await sourcesIn(repo.objects, tree, wanted)) {
    const registered = (await registeredNames(repo, tree, path)).map((name) => `"${name}"`).join('\n');
    const declared = new Set([...declaredIds(source), ...tokensIn(registered).map(({ id }) => id)]);
    files.push({
      ...unbuiltCode(path, `${withoutComments(source)}\n${registered}`),
      declared,
      isLoaded: !unloaded.has(path),
    });
  }
  return files;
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
export function hasUnloadedTest(files: readonly TestFile[], { id, test }: Line, rows: readonly MapRow[]): boolean {
  // That an old test's file does not load says nothing about that test.
  if (test)
    return (
      test.origin !== 'affected' &&
      files.some((file) => !file.isLoaded && file.path === test.file && containsName(file, test.name))
    );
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
