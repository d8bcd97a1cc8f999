import { allowsKind } from '../../model/change-kinds.js';
import type { JudgedPart, Part } from '../../model/parts.js';
import { isExaminable } from '../../model/parts.js';
import { memoised, once, unique, weaklyMemoised } from '../../util/collections.js';
import type { Approval } from '../facts/approvals.js';
import type { Facts } from '../facts/facts.js';
import { provingChecks } from '../facts/facts.js';
import type { CriterionInCheck } from './challenged-criteria.js';
import { claimsRefactor, criteriaToChallenge, reactionsOfCriteria, recordsOf } from './challenged-criteria.js';
import { approvalsOfEdit } from './challenges.js';
import { isWaiverInForce } from './criteria.js';
import { judgedPartsOf } from './part-states.js';
import { findPass } from './passes.js';
import type { Problem, Result } from './result.js';
import { liftedBy, unmet } from './result.js';

type PartCode = Extract<Problem, { kind: 'part' }>['code'];

/** Whether a test that is red before shows something of the change. Where none is named, a run that policy accepts will do. */
function hasRedTest(facts: Facts): boolean {
  const notices = ({ about: { criterion } }: CriterionInCheck): boolean => {
    const reaction = reactionsOfCriteria(facts).get(criterion.hash);
    return reaction !== 'green' && (reaction !== 'name' || !criterion.test);
  };
  const noticed = judgedPartsOf(facts)?.filter(({ state, missed }) => state === 'proven' || missed) ?? [];
  if (noticed.length > 0 && noticed.every(({ part }) => part.isAside)) return false;
  return (
    provingChecks(facts, 'test').some((check) => criteriaToChallenge(facts, check).some(notices)) ||
    facts.openCriteria.some(
      (about) => !about.criterion.test && about.criterion.types.includes('test') && findPass(facts, about, 'test'),
    )
  );
}

/** The claim stands only where the base's tests have given a result. */
export const passesAsRefactor = (facts: Facts): boolean =>
  claimsRefactor(facts) && !recordsOf(facts, 'old-tests').some(({ record }) => record.outcome === 'void');

/** What a part is refused for, unless its path or a person lets it pass. */
export const refusalsOf = weaklyMemoised((facts: Facts): ((judged: JudgedPart) => PartCode | undefined) => {
  const isShown = once(() => facts.kind === 'revert' || passesAsRefactor(facts) || hasRedTest(facts));
  return ({ part, state, compared }) => {
    if (state === 'proven' || state === 'harmless') return undefined;
    if (state === 'unreached' || state === 'hollow' || state === 'differs') return state;
    if (part.rule === 'required') return 'unproven';
    const needsNoClaim = state === 'covered' && compared?.isAlike && allowsKind(facts.policy, 'refactor');
    return state === 'removed' || !part.isCode || needsNoClaim || isShown() ? undefined : 'no-plan';
  };
});

/** One decision takes one approval: a person who waives the only proof of a change has accepted what it was to show. */
function waiversFor(facts: Facts, code: PartCode): readonly Approval[] {
  if (code === 'unproven' || code === 'differs' || (code !== 'no-plan' && hasRedTest(facts))) return [];
  const hashes = new Set(
    facts.openCriteria.flatMap(({ criterion }) => (criterion.types.includes('test') ? [criterion.hash] : [])),
  );
  return facts.approvalsOf(
    'line',
    (waiver) =>
      hashes.has(waiver.hash) &&
      (code === 'no-plan' || waiver.codes.includes(code)) &&
      isWaiverInForce(facts, waiver, []),
  );
}

/** With no edit of a test and no claim, the diff alone shows that some code will be refused. */
function foreseen(facts: Facts): Result[] {
  const { kind, summary } = facts;
  const parts = kind === 'unverified' && !summary?.hasTestEdits ? (summary?.parts ?? []) : [];
  const isInTheWay = (part: Part): boolean =>
    (part.rule ? part.rule === 'required' && part.change !== 'harmless' : part.isCode && isExaminable(part)) &&
    approvalsOfEdit(facts, part.key).length === 0;
  const paths = unique(parts.filter(isInTheWay).map(({ path }) => path));
  return paths.length > 0 ? [unmet(undefined, { code: 'no-plan', kind: 'untested-edits', paths })] : [];
}

/** Every part is accounted for by itself. No plan lifts that. */
export function partsAreAccountedFor(facts: Facts): Result[] {
  const parts = judgedPartsOf(facts);
  if (!parts) return foreseen(facts);
  const waivers = memoised((code: PartCode) => waiversFor(facts, code));
  return parts.flatMap((judged) => {
    const code = judged.part.rule === 'optional' ? undefined : refusalsOf(facts)(judged);
    if (!code) return [];
    const own = approvalsOfEdit(facts, judged.part.key);
    return [liftedBy(facts, unmet(undefined, { code, kind: 'part', judged }), own.length > 0 ? own : waivers(code))];
  });
}
