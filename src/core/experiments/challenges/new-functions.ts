// A new function has no earlier version. It is emptied, and made to return a wrong value.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import type { Fault, Faults } from '../../toolchains/syntax/faults.js';
import { faultsOf, smallFaultsOf } from '../../toolchains/syntax/faults.js';
import type { TextEdit } from '../../toolchains/syntax/nodes.js';
import { clip } from '../../util/phrases.js';
import type { Planning } from '../experiment.js';
import type { PartCoverage } from './coverage.js';
import type { PartFinding, Proof } from './proof.js';
import { probeNumberOf } from './switchboard.js';
import type { FaultyPart, Trial, Trials } from './trials.js';
import { UNTRIED } from './trials.js';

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

const MOST_SMALL_FAULTS = 4;

const isNoticed = ({ notice }: Trial): boolean => notice === 'proven' || notice === 'noticed';

export const faultsOfPart = (proof: Proof, { code }: AnalysedPart): Faults | undefined =>
  code && faultsOf(proof.suite.analysis.reader, code, proof.suite.marks(), probeNumberOf(proof, code));

export function* examineNewFunction(
  proof: Proof,
  trials: Trials,
  part: AnalysedPart,
  { ran, mayBeOfCriteria }: PartCoverage,
  isOfRefactor: () => Planning<boolean>,
): Planning<Examined> {
  if (ran === false)
    return { finding: { ran, undone: 'missed', wrongValue: 'missed', tests: [] }, undone: { passing: 'all' } };
  const [{ suite }, { code }] = [proof, part];
  const faults = faultsOfPart(proof, part);
  if (!code || !faults)
    return {
      finding: { ran, tests: [], limit: 'git fable cannot empty a function in this language' },
      undone: { passing: mayBeOfCriteria ? [] : 'all' },
    };
  const faulty = ({ edits, hasProbe }: Fault, how: string, takesValue = false): FaultyPart => ({
    label: `with ${clip(part.name ?? '', 40)} ${how}`,
    ...trials.switchboard.codeWith({ code, edits }),
    part,
    hasProbe,
    takesValue,
  });
  const undone: Undone = { passing: mayBeOfCriteria ? [] : 'all' };

  /** `isWide` lets the whole suite try what the criteria's tests do not notice. */
  function* attempt(fault: Fault | undefined, how: string, isWide: boolean, takesValue = false): Planning<Trial> {
    if (!fault) return UNTRIED;
    const early = mayBeOfCriteria
      ? yield* trials.byCriteria(faulty(fault, how, takesValue))
      : { ...UNTRIED, passing: [] };
    const takesWork = fault === faults?.emptied || faults?.emptiedGently.includes(fault);
    if (takesWork && undone.passing !== 'all' && early.notice && early.passing.length >= undone.passing.length)
      Object.assign(undone, { passing: early.passing, edits: fault.hasProbe ? undefined : fault.edits });
    const isOpen = !isNoticed(early) && !early.crashed?.length;
    return isWide && isOpen ? yield* trials.byAll(faulty(fault, how, takesValue)) : early;
  }

  function* emptying(isWide: boolean, value: Trial): Planning<Trial> {
    const [bearing, ...others] = faults?.emptiedGently ?? [];
    const plain = yield* attempt(faults?.emptied, 'emptied', isWide, bearing !== undefined);
    if (!bearing || (plain.notice && !plain.crashed?.length)) return plain;
    // A crash on the missing result says nothing, so the tests get a result that they can look into.
    const gentle = yield* attempt(bearing, 'returning a stand-in', isWide);
    if (plain.notice) return plain;
    for (const other of value.notice === 'missed' && gentle.notice !== 'missed' ? others : []) {
      const again = yield* attempt(other, 'returning an empty list', isWide);
      if (again.notice === 'missed') return again;
    }
    return gentle;
  }

  let empty = yield* emptying(false, UNTRIED);
  let value = yield* attempt(faults.wrongValue, 'returning a wrong value', false);
  // Emptying changes nothing where the right result is the empty one.
  const isEmptyRight = (): boolean => faults.onlyReturns && !isNoticed(empty) && isNoticed(value);
  if (!isEmptyRight() && !(isNoticed(empty) && value.notice !== 'missed')) {
    if (ran && (faults.isIdle || (yield* isOfRefactor())))
      return {
        finding: { ran, isExcused: true, undone: isNoticed(empty) ? empty.notice : undefined, tests: empty.tests },
        undone,
      };
    value = yield* attempt(faults.wrongValue, 'returning a wrong value', true);
    if (!isEmptyRight()) empty = yield* emptying(true, value);
  }
  // A type may have neither an empty nor a wrong value. A small fault in its code shows whether the tests look at it.
  for (const fault of empty.notice || value.notice
    ? []
    : smallFaultsOf(suite.analysis.reader, code).slice(0, MOST_SMALL_FAULTS)) {
    const trial = yield* attempt(fault, 'given a small fault', false);
    if (isNoticed(trial))
      return { finding: { ran, wrongValue: trial.notice, tests: trial.tests }, undone: { passing: [] } };
  }
  if (isEmptyRight() || (!empty.notice && faults.onlyComputes && value.notice === 'missed')) empty = value;
  if (empty.notice === 'missed' && !isNoticed(value)) yield* trials.assertAllHaveRun();
  const limit = faults.emptied
    ? 'Its type has no empty value, or the tests do not build or load with it emptied'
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
