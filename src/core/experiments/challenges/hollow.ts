import type { AnalysedPart } from '../../analysis/code-parts.js';
import { claimsRefactor } from '../../gate/index.js';
import { isNewFunction } from '../../model/parts.js';
import { isPresent } from '../../util/collections.js';
import { clip, listSome, plural } from '../../util/phrases.js';
import type { Baseline } from '../baseline.js';
import { wholeCommand } from '../commands.js';
import type { Planning } from '../experiment.js';
import { firedIn, runProbed } from '../probed-runs.js';
import type { PartCoverage } from './coverage.js';
import { Coverage } from './coverage.js';
import type { Examined } from './new-functions.js';
import { examineNewFunction, faultsOfPart } from './new-functions.js';
import type { FoundOfCriteria, Proof } from './proof.js';
import { partFindings } from './proof.js';
import type { PlannedFault } from './switchboard.js';
import { canSwitch, Switchboard } from './switchboard.js';
import { Trials } from './trials.js';
import { judgeCriteria } from './unnoticing.js';

/** Each takes a run or two. New functions come first, because only they can be refused for what these runs show. */
const MOST_PARTS = 200;

/** Undoes an edit, to see whether a test that is red before fails for it alone. */
function* examineEdit(trials: Trials, part: AnalysedPart, { ran, mayBeOfCriteria }: PartCoverage): Planning<Examined> {
  const { code, path } = part;
  if (!mayBeOfCriteria) return { finding: { ran, tests: [] }, undone: { passing: 'all' } };
  let examined: Examined = { finding: { ran, tests: [] }, undone: { passing: [] } };
  let hasRun = false;
  for (const [at, undo] of part.undos().entries()) {
    // Taking a whole file away is the last resort: any test that only opens it would fail.
    if (undo === 'whole' && hasRun) break;
    const edits = undo === 'whole' ? undefined : undo;
    const fault = code && { code, edits: edits ?? (canSwitch(code) ? part.undoingEdits?.()[at] : undefined) ?? [] };
    const how =
      fault && (edits || trials.switchboard.holds(fault)) ? trials.switchboard.codeWith(fault) : { reverted: [path] };
    const {
      notice,
      tests,
      passing,
      crashed = [],
    } = yield* trials.byCriteria({
      label: `with ${clip(part.name ?? path, 60)} undone`,
      part,
      isUndo: true,
      takesValue: Boolean(part.addedNames?.length),
      ...how,
    });
    hasRun ||= notice !== undefined || crashed.length > 0;
    if (notice) examined = { finding: { ran, undone: notice, tests }, undone: { edits, passing } };
    else if (passing.length > 0 && !examined.finding.undone) examined.undone = { passing };
    if (notice === 'proven') break;
  }
  return examined;
}

/** Most such files are no test's concern, so they are undone together, and apart only where a test fails. */
function* examineFiles(
  trials: Trials,
  files: readonly AnalysedPart[],
  examined: Map<AnalysedPart, Examined>,
  budget: { runs: number },
): Planning {
  if (files.length === 0 || budget.runs-- <= 0) return;
  const reverted = files.map(({ path }) => path);
  const fault = { label: `with ${listSome(reverted, 2)} undone`, isUndo: true, reverted };
  const { notice, tests, passing } = yield* trials.byCriteria(fault);
  if (notice === 'missed' || files.length === 1) {
    for (const part of files) examined.set(part, { finding: { undone: notice, tests }, undone: { passing } });
    return;
  }
  const half = Math.ceil(files.length / 2);
  for (const some of [files.slice(0, half), files.slice(half)]) yield* examineFiles(trials, some, examined, budget);
}

/** The faults that are sure to be tried, in the parts that can hold them behind a switch. */
function firstFaultsOf(proof: Proof, coverage: Coverage): PlannedFault[] {
  return proof.parts.slice(0, MOST_PARTS).flatMap((part): PlannedFault[] => {
    const [{ code }, found] = [part, coverage.parts.get(part)];
    const isTried = found?.mayBeOfCriteria || (isNewFunction(part) && found?.ran && !claimsRefactor(proof.facts));
    if (!code || !canSwitch(code) || !isTried) return [];
    if (!isNewFunction(part)) return (part.undoingEdits?.() ?? []).map((edits) => ({ code, edits }));
    const { emptied, wrongValue, emptiedGently = [] } = faultsOfPart(proof, part) ?? {};
    return [emptied, wrongValue, ...emptiedGently].flatMap((fault) => (fault ? [{ code, ...fault }] : []));
  });
}

/** Undoes each part alone, and finds out which tests notice. */
export function* hollow(proof: Proof): Planning<FoundOfCriteria> {
  const { facts, suite, parts, criteria } = proof;
  const coverage = yield* Coverage.of(proof);
  const tests = proof.tests.flat();
  const baseline = (): Planning<Baseline> => (tests.length > 0 ? coverage.ofCriteria() : coverage.ofAll());
  const faults = firstFaultsOf(proof, coverage);
  const switchboard = yield* Switchboard.of(proof, faults, tests.length > 0 ? tests : proof.passing, baseline);
  const trials = new Trials(proof, coverage, switchboard);
  const examined = new Map<AnalysedPart, Examined>();
  let ofOldTests: Set<AnalysedPart> | undefined;
  // What a refactor adds is executed by the tests that were there before it.
  function* isOfRefactor(part: AnalysedPart): Planning<boolean> {
    if (!claimsRefactor(facts) || !suite.analysis.hasTestEdits) return claimsRefactor(facts);
    const how = { label: "with probes and the base's tests", tests: 'base' } as const;
    ofOldTests ??= firedIn(yield* runProbed(suite, parts, wholeCommand(suite), how));
    return ofOldTests.has(part);
  }
  const [added, edited] = [parts.filter(isNewFunction), parts.filter((part) => part.code && !isNewFunction(part))];
  function* examineCode(): Planning {
    for (const [at, part] of [...added, ...edited].entries()) {
      const found = coverage.parts.get(part) as PartCoverage;
      const limit = `Only ${MOST_PARTS} parts of a change are tried`;
      examined.set(
        part,
        at >= MOST_PARTS && found.ran !== false
          ? { finding: { ran: found.ran, tests: [], limit }, undone: { passing: [] } }
          : isNewFunction(part)
            ? yield* examineNewFunction(proof, trials, part, found, () => isOfRefactor(part))
            : yield* examineEdit(trials, part, found),
      );
    }
  }
  yield* examineCode();
  yield* examineFiles(
    trials,
    criteria.length > 0 ? parts.filter(({ code, path }) => !code && suite.sees(path)) : [],
    examined,
    {
      runs: MOST_PARTS,
    },
  );

  // A criterion that has noticed nothing is judged by how it does on every fault.
  if (trials.hasLeftOut && trials.noticing.size < criteria.length) {
    trials.mayLeaveOut = false;
    yield* examineCode();
  }
  const reactions = yield* judgeCriteria(proof, trials, examined);
  const found = partFindings(new Map(Array.from(examined, ([part, { finding }]) => [part, finding])));
  const tried = found.parts.filter(({ undone, wrongValue, ran }) => ran !== false && (undone || wrongValue));
  const noticed = tried.filter(({ undone, wrongValue }) =>
    [undone, wrongValue].some((notice) => notice && notice !== 'missed'),
  );
  const explanation =
    tried.length > 0
      ? `the tests notice ${noticed.length} of ${plural(tried.length, 'part')} undone`
      : 'there is no part to undo';
  const outcome = tried.length > 0 || reactions.some(isPresent) ? 'passed' : 'idle';
  return { fields: { outcome, parts: found.parts }, details: { ...found.details, explanation }, reactions };
}
