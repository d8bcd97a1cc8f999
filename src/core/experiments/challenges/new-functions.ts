// A new function has no earlier version. It is emptied, and made to return a wrong value.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import type { Fault } from '../../toolchains/syntax/faults.js';
import { faultsOf } from '../../toolchains/syntax/faults.js';
import type { TextEdit } from '../../toolchains/syntax/nodes.js';
import { clip } from '../../util/phrases.js';
import type { Planning } from '../experiment.js';
import type { PartCoverage } from './coverage.js';
import type { PartFinding, Proof } from './proof.js';
import { withEdits } from './proof.js';
import type { FaultyPart, Trial, Trials } from './trials.js';

/** What was tried of a part, for the criteria that noticed none of it. */
export interface Undone {
  /** Edits that take its work away and still build. */
  edits?: TextEdit[] | undefined;
  /** The criteria, by position, that are known to pass without its work. */
  passing: readonly number[] | 'all';
}

export interface Examined {
  finding: PartFinding;
  undone: Undone;
}

const isNoticed = ({ notice }: Trial): boolean => notice === 'proven' || notice === 'noticed';

/** `isExcused` says whether a refactor adds it. */
export function* examineNewFunction(
  { suite }: Proof,
  trials: Trials,
  part: AnalysedPart,
  { ran, mayBeOfCriteria }: PartCoverage,
  isOfRefactor: () => Planning<boolean>,
): Planning<Examined> {
  const { code } = part;
  const faults = code && faultsOf(suite.analysis.reader, code, suite.marks());
  if (ran === false)
    return { finding: { ran, undone: 'missed', wrongValue: 'missed', tests: [] }, undone: { passing: 'all' } };
  if (!code || !faults)
    return {
      finding: { ran, tests: [], limit: 'git fable cannot empty a function in this language' },
      undone: { passing: mayBeOfCriteria ? [] : 'all' },
    };
  const faulty = (fault: Fault | undefined, how: string): FaultyPart | undefined =>
    fault && {
      label: `with ${clip(part.name ?? '', 40)} ${how}`,
      edits: [withEdits(code, fault.edits)],
      hasProbe: fault.hasProbe,
    };
  const [emptied, wrong, gentle] = [
    faulty(faults.emptied, 'emptied'),
    faulty(faults.wrongValue, 'returning a wrong value'),
    faulty(faults.emptiedGently, 'returning an empty list'),
  ];
  const untried = { notice: undefined, tests: [], passing: [] };
  const early = mayBeOfCriteria && emptied ? yield* trials.byCriteria(emptied) : untried;
  let empty: Trial = early;
  let value: Trial = mayBeOfCriteria && wrong ? yield* trials.byCriteria(wrong) : untried;
  const undone: Undone = {
    passing: mayBeOfCriteria ? early.passing : 'all',
    edits: early.notice && !faults.emptied?.hasProbe ? faults.emptied?.edits : undefined,
  };

  // Emptying changes nothing where the right result is the empty one.
  const isEmptyRight = (): boolean => faults.onlyReturns && !isNoticed(empty) && isNoticed(value);
  const isSettled = isEmptyRight() || (isNoticed(empty) && value.notice !== 'missed');
  if (!isSettled && ran && (faults.isIdle || (yield* isOfRefactor())))
    return {
      finding: { ran, isExcused: true, undone: isNoticed(empty) ? empty.notice : undefined, tests: empty.tests },
      undone,
    };
  if (!isSettled && wrong && !isNoticed(value)) value = yield* trials.byAll(wrong);
  if (!isSettled && emptied && !isNoticed(empty) && !isEmptyRight()) empty = yield* trials.byAll(emptied);
  // A crash on the missing result is our doing, if the tests accept any result that they can look into.
  if (gentle && value.notice === 'missed' && (empty.onlyCrashed || !empty.notice)) {
    const again = yield* trials.byAll(gentle);
    if (again.notice === 'missed' || !empty.notice) empty = again;
  }
  if (isEmptyRight() || (!empty.notice && faults.onlyComputes && value.notice === 'missed')) empty = value;
  if (empty.notice === 'missed' && !isNoticed(value)) yield* trials.assertAllHaveRun();
  const limit = emptied
    ? 'The tests do not build or load with it emptied, or its type has no empty value'
    : 'git fable cannot empty it';
  return {
    finding: {
      ran,
      undone: empty.notice,
      wrongValue: value.notice,
      tests: [...empty.tests, ...value.tests],
      limit: empty.notice ? undefined : limit,
    },
    undone,
  };
}
