// Chooses the test files whose calls are recorded.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import type { Comparing } from '../../toolchains/syntax/comparing.js';
import { comparingOf } from '../../toolchains/table.js';
import { interleaved, unique } from '../../util/collections.js';
import { fileNameOf } from '../../util/source-text.js';
import type { Coverage } from '../challenges/coverage.js';
import { runsFile } from '../check-files.js';
import type { Situation, Suite } from '../experiment.js';

export type TestCode = NonNullable<Situation['testCode']>;

/** Each test file costs several runs. */
const MOST_RECORDED_FILES = 8;

/** The test files that are known to execute some parts or, failing that, any of the check's. Those that name a part come first. */
export function filesToRecord(
  suite: Suite,
  coverage: Coverage,
  parts: readonly AnalysedPart[],
  testCode: TestCode,
  language: Comparing,
): string[] {
  const all = [...testCode.files.values()].filter(({ path }) => comparingOf(path) === language);
  const isRun = ({ path, text }: { path: string; text: string }): boolean =>
    runsFile(suite, path, () => testCode.reader.read(path, text));
  const each = parts.map((part) => {
    const names = [part.name?.replace(/.*\./, ''), fileNameOf(part.path).replace(/\..*/, '')];
    const mentions = ({ text }: { text: string }): number =>
      names.reduce((sum, name, at) => sum + (name && text.includes(name) ? 2 - at : 0), 0);
    const seen = new Set(coverage.filesExecuting(part));
    const known = all.filter(({ path }) => seen.has(path));
    const chosen: string[] = [];
    for (const file of (known.length > 0 ? known : all).toSorted((a, b) => mentions(b) - mentions(a)))
      if (chosen.length < MOST_RECORDED_FILES && (seen.has(file.path) || isRun(file))) chosen.push(file.path);
    return chosen;
  });
  return unique(interleaved(each)).slice(0, MOST_RECORDED_FILES);
}
