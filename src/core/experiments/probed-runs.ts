// Runs with a probe at each place of the changed code.

import type { AnalysedPart } from '../analysis/code-parts.js';
import { isExaminable } from '../model/parts.js';
import { keyOf } from '../test-reports/keys.js';
import type { TestResult } from '../test-reports/report.js';
import { hasFailed } from '../test-reports/report.js';
import type { Probe } from '../toolchains/syntax/probes.js';
import { withProbes } from '../toolchains/syntax/probes.js';
import { groupBy } from '../util/collections.js';
import type { Baseline } from './baseline.js';
import { baselineFor } from './baseline.js';
import { commandsFor } from './commands.js';
import type { Experiment, FileText, Planning, Suite } from './experiment.js';
import { failedIn, run } from './experiment.js';
import { notPassing } from './outcomes.js';

export type PartCode = NonNullable<AnalysedPart['code']> & { part: AnalysedPart };

export interface ProbedRun extends Baseline {
  probes: Probe<PartCode>[];
}

export function* runProbed(
  suite: Suite,
  parts: readonly AnalysedPart[],
  command: string,
  { label = 'with probes', tests = 'target' }: Partial<Pick<Experiment, 'label' | 'tests'>> = {},
): Planning<ProbedRun | undefined> {
  const [probes, edits]: [Probe<PartCode>[], FileText[]] = [[], []];
  const codes = parts.flatMap((part) =>
    part.code && part.isCode && suite.sees(part.path) ? [{ ...part.code, part }] : [],
  );
  for (const own of groupBy(codes, ({ path }) => path).values()) {
    const [file] = own as [PartCode];
    const made = withProbes(suite.analysis.reader, file, own, { folder: suite.marks(), first: probes.length });
    if (made.probes.length > 0) edits.push({ path: file.path, encoding: file.encoding, text: made.text });
    for (const probe of made.probes) probes.push(probe);
  }
  if (probes.length === 0) return undefined;
  return {
    command,
    probes,
    result: yield* run(suite, { code: 'target', tests, command, edits, label, isTrial: true }),
  };
}

export const firedIn = (probed: ProbedRun | undefined): Set<AnalysedPart> =>
  new Set(probed?.probes.flatMap(({ number, code }) => (probed.result.fired.has(number) ? [code.part] : [])));

export const examinableParts = ({ analysis }: Suite): AnalysedPart[] => analysis.parts.filter(isExaminable);

/** As `baselineFor`. Where a run with probes is needed anyway and passes, it serves as the trial. */
export function* probedBaselineFor(
  suite: Suite,
  tests: readonly TestResult[],
  commands: readonly string[] = commandsFor(suite, tests),
): Planning<Baseline> {
  const probed =
    suite.wantsProbes && commands[0] ? yield* runProbed(suite, examinableParts(suite), commands[0]) : undefined;
  const failing = new Set(suite.tests.filter(hasFailed).map(keyOf));
  const isSound =
    probed?.result.tests &&
    failedIn(probed.result).every((test) => failing.has(keyOf(test))) &&
    notPassing(suite, probed.result, tests).length === 0;
  return probed && isSound ? probed : yield* baselineFor(suite, tests, commands);
}
