import { basename } from 'node:path';
import type { ChangedFile } from '../../core/model/change.js';
import type { Line } from '../../core/model/plan.js';
import type { MapRow } from '../../core/model/test-map.js';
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

/** A test file that failed to load at the base. */
export interface UnloadedFile {
  path: string;
  text: string;
  ids: ReadonlySet<string>;
}

export function unloadedFiles(
  repo: Repo,
  execution: Execution,
  overlay: readonly ChangedFile[],
): Promise<UnloadedFile[]> {
  return Promise.all(
    overlay.flatMap(({ path, now }) => {
      if (!now || !didNotLoad(execution, path)) return [];
      return repo.objects.reader.read(now.oid, LARGEST_TEST_FILE).then((blob) => {
        const text = decodeLoosely(blob?.bytes ?? new Uint8Array());
        return { path, text, ids: new Set(tokensIn(text).map(({ id }) => id)) };
      });
    }),
  );
}

/** Whether a file has a test's name, whole. A row may give a test's path, whose parts stand apart in its file. */
function containsName({ path, text }: UnloadedFile, name: string): boolean {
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

/** Whether a file has a line's id, or a name that the map gives it. */
export function mentionsLine(file: UnloadedFile, line: Line, rows: readonly MapRow[]): boolean {
  return (
    file.ids.has(line.id) || rows.some((row) => (row.file ?? file.path) === file.path && containsName(file, row.name))
  );
}

/** Whether the other tests can be run without a file. Without a helper they would fail for the lack of it. */
export function canBeLeftOut({ path, ids }: UnloadedFile): boolean {
  return ids.size > 0 || /(?:[._-](?:test|spec|cy)|(?:^|\/)test_[^/]*|Tests?)\.\w+$/.test(path);
}
