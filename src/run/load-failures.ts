import { basename } from 'node:path';
import type { Repo } from '../git/repo.js';
import type { ChangedFile } from '../model/change.js';
import { MIB } from '../model/limits.js';
import type { Line } from '../model/plan.js';
import type { MapRow } from '../model/test-map.js';
import { decodeLoosely } from '../model/text.js';
import { joined } from '../process/bounded-output.js';
import { readCrashedTape } from '../reports/formats/tap.js';
import { isInFile } from '../reports/naming.js';
import { tokensIn } from '../reports/tokens.js';
import type { Execution } from './execute-check.js';

const LARGEST_TEST_FILE = 16 * MIB;

/** Whether an error points into a file: `a.test.js:3:1`, `FooTest.java:[5,9]`, `imported from …/a.test.js`. */
function pointsInto(text: string, path: string): boolean {
  const literal = (name: string): string => name.replace(/[^\w/]/g, '\\$&').replaceAll('/', '[/\\\\]');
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

/** Tells whether a line's id, or a name that the map gives it, is in a test file that failed to load. */
export async function loadFailureFinder(
  repo: Repo,
  execution: Execution,
  overlay: readonly ChangedFile[],
): Promise<(line: Line, rows: readonly MapRow[]) => boolean> {
  const unloaded = await Promise.all(
    overlay.flatMap(({ path, now }) => {
      if (!now || !didNotLoad(execution, path)) return [];
      return repo.objects.reader.read(now.oid, LARGEST_TEST_FILE).then((blob) => {
        const text = decodeLoosely(blob?.bytes ?? new Uint8Array());
        return { path, text, ids: new Set(tokensIn(text).map(({ id }) => id)) };
      });
    }),
  );
  return (line, rows) =>
    unloaded.some(
      ({ path, text, ids }) =>
        ids.has(line.id) || rows.some(({ name, file }) => (file ?? path) === path && text.includes(name)),
    );
}
