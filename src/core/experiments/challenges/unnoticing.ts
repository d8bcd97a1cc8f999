// A criterion that notices no part by itself may still show something. It is refused only once the runs rule that out.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import type { Reaction } from '../../model/challenges.js';
import type { TestResult } from '../../test-reports/report.js';
import { negationsOf } from '../../toolchains/syntax/faults.js';
import { namesIn } from '../../toolchains/syntax/nodes.js';
import { languageOf } from '../../toolchains/table.js';
import { groupBy } from '../../util/collections.js';
import { commandsFor } from '../commands.js';
import type { FileText, Planning } from '../experiment.js';
import { notPassing } from '../outcomes.js';
import { firedIn, runProbed } from '../probed-runs.js';
import type { Examined } from './new-functions.js';
import type { FaultyCode, Proof } from './proof.js';
import { withEdits } from './proof.js';
import type { Trials } from './trials.js';

const MOST_NEGATIONS = 10;
const MOST_RUNS_ALONE = 20;

function hasAssertion({ suite }: Proof, test: TestResult): boolean {
  const { code, file } = suite.analysis.tests().editOf(test) ?? {};
  const assertions = file && languageOf(file)?.assertions;
  // A helper that asserts mostly says so, or is handed the test.
  return (
    !code || !assertions || code.search(assertions) >= 0 || /\b(?:check|verify|expect|assert)\w*[(!]|\(t, /i.test(code)
  );
}

/** A test of what must not happen passes with the code emptied, and fails where a condition says the opposite. */
function* noticesNegation(proof: Proof, trials: Trials, open: Set<number>): Planning<number[]> {
  const asserting = (): number[] =>
    [...open].filter((at) => proof.tests[at]?.some((test) => hasAssertion(proof, test)));
  const negations = proof.parts.flatMap(({ code }) =>
    code && asserting().length > 0
      ? negationsOf(proof.suite.analysis.reader, code).map((edit) => withEdits(code, [edit]))
      : [],
  );
  const found: number[] = [];
  for (const edit of negations.slice(0, MOST_NEGATIONS)) {
    if (asserting().length === 0) break;
    const { failed } = yield* trials.runCriteria({
      label: `with a condition of ${edit.path} negated`,
      edits: [edit],
    });
    for (const at of asserting())
      if (proof.tests[at]?.some((test) => failed.includes(test)) && open.delete(at)) found.push(at);
  }
  return found;
}

/** The base's program, with nothing of the change but the names that it adds. */
function withoutTheWork(
  { suite }: Proof,
  examined: ReadonlyMap<AnalysedPart, Examined>,
): FaultyCode & { reverted: string[] } {
  const [edits, reverted]: [FileText[], string[]] = [[], []];
  for (const [path, parts] of groupBy(suite.analysis.parts, (part) => part.path)) {
    const code = parts.find(({ addedNames }) => addedNames?.length)?.code;
    const all = new Map(
      parts.flatMap((part) => examined.get(part)?.undone.edits ?? []).map((edit) => [String(edit), edit]),
    );
    if (code) edits.push(withEdits(code, [...all.values()]));
    else reverted.push(path);
  }
  return { label: 'with all parts undone', edits, reverted };
}

/** The parts without which a criterion's tests have not been seen to pass. */
function doubtsOf(proof: Proof, at: number, examined: ReadonlyMap<AnalysedPart, Examined>): AnalysedPart[] {
  const sources = proof.tests[at]?.map((test) => proof.suite.analysis.tests().editOf(test)?.code) ?? [];
  const mayName = (name: string): boolean => sources.some((code) => !code || namesIn(code).includes(name));
  return proof.suite.analysis.parts.filter((part) => {
    const { passing = [] } = examined.get(part)?.undone ?? {};
    if (!proof.suite.sees(part.path)) return false;
    const onlyDeclares = part.keptNames?.length && part.undos().length === 0;
    if (part.keptNames?.some(mayName)) return true;
    return !(onlyDeclares || passing === 'all' || passing.includes(at) || (part.change === 'harmless' && part.isCode));
  });
}

export function* judgeCriteria(
  proof: Proof,
  trials: Trials,
  examined: ReadonlyMap<AnalysedPart, Examined>,
): Planning<(Reaction | undefined)[]> {
  const { suite, tests } = proof;
  const reactions = tests.map((_, at): Reaction | undefined => (trials.noticing.has(at) ? 'red' : undefined));
  const open = new Set([...tests.keys()].filter((at) => !reactions[at]));
  for (const at of yield* noticesNegation(proof, trials, open)) reactions[at] = 'red';
  if (open.size === 0) return reactions;

  const fault = withoutTheWork(proof, examined);
  const undone = yield* trials.runCriteria(fault);
  let runsAlone = 0;
  for (const at of open) {
    const own = tests[at] ?? [];
    const isGreen = own.every(undone.hasPassed);
    const doubts = doubtsOf(proof, at, examined).filter(({ path }) => !(isGreen && fault.reverted.includes(path)));
    if (own.some((test) => undone.failed.includes(test) && !trials.missesName(undone, test))) reactions[at] = 'red';
    else if (!isGreen && suite.analysis.moves.names.size > 0) reactions[at] = 'name';
    else if (doubts.length === 0) reactions[at] = 'green';
    else if (doubts.every(({ kind, code }) => kind === 'function' && code) && runsAlone++ < MOST_RUNS_ALONE) {
      const probed = yield* runProbed(suite, doubts, commandsFor(suite, own)[0], {
        label: `with probes, for ${proof.criteria[at]?.about.ref}`,
      });
      const hasProbes = doubts.every((part) => probed?.probes.some(({ code }) => code.part === part));
      if (probed && hasProbes && firedIn(probed).size === 0 && notPassing(suite, probed.result, own).length === 0)
        reactions[at] = 'green';
    }
  }
  // A doubt gives no credit to a test that asserts nothing.
  return reactions.map(
    (reaction, at) => reaction ?? (tests[at]?.some((test) => hasAssertion(proof, test)) ? undefined : 'name'),
  );
}
