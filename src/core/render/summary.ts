// What every output says first: what the change is, and how far it is proven.

import type { ChangeKind } from '../model/change-kinds.js';
import type { Criterion, Reason, Verdict } from '../model/verdict.js';
import { repositoryLabel } from '../model/verdict.js';
import { groupBy } from '../util/collections.js';
import { clip, plural, shortOid } from '../util/phrases.js';
import { otherWarnings } from './concerns.js';
import { countOfParts, notVerified } from './parts.js';

export function tally({ passing_criteria, total_criteria, criteria }: Verdict): string {
  const waived = criteria.filter((criterion) => criterion.waived).length;
  return `${passing_criteria - waived}/${total_criteria} verified${waived > 0 ? `, ${waived} waived` : ''}`;
}

const WHAT_HOLDS: Partial<Record<ChangeKind, string>> = {
  maintenance: 'the diff changes no behaviour',
  revert: 'it takes back landed commits',
  refactor: 'as its author claims',
  unverified: 'no test proves any of it',
};

/** The kind of change, how far it is proven, and how many warnings and approvals that comes with. */
function proofSummaryOf(verdict: Verdict): string {
  const { change_kind: kind, nothing_to_prove, changed_tests, approvals, allowed, criteria } = verdict;
  const warnings = otherWarnings(verdict);
  const holds = kind && WHAT_HOLDS[kind];
  const proven = holds
    ? `${kind} (${holds})${allowed ? ', checks pass' : ''}`
    : kind
      ? `${kind}, ${tally(verdict)}`
      : criteria.length > 0
        ? tally(verdict)
        : 'not proven';
  const counts = [
    changed_tests.length > 0 && plural(changed_tests.length, 'changed test'),
    warnings.length > 0 && plural(warnings.length, 'warning'),
    approvals.length > 0 && plural(approvals.length, 'approval'),
  ];
  return [nothing_to_prove ? 'nothing to prove' : proven, ...counts].filter(Boolean).join(', ');
}

/** The same in one line with the states of the parts. */
export const summaryOf = (verdict: Verdict): string =>
  `${proofSummaryOf(verdict)}${verdict.parts.length > 0 ? `; parts: ${countOfParts(verdict)}` : ''}`;

const capitalised = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());
export const proofHeadlineOf = (verdict: Verdict): string => capitalised(proofSummaryOf(verdict));
export const headlineOf = (verdict: Verdict): string => capitalised(summaryOf(verdict));

export function judgedWhat({ commit, uncommitted, base, base_ref }: Verdict): string {
  const target = !commit
    ? 'work before the first commit'
    : `${uncommitted ? 'uncommitted work on ' : ''}${shortOid(commit)}`;
  return base ? `${target}, against ${shortOid(base)}${base_ref ? ` (${base_ref})` : ''}` : target;
}

export function stateLabel({ state, waived }: Criterion): string {
  return waived ? 'waived' : state;
}

/** Such as `api preprod 3fa9c01 · ios beta 77d0b12 (stale)`. */
export function repositoriesOf({ repositories = [] }: Criterion): string {
  return repositories
    .map((proof) => `${repositoryLabel(proof)}${proof.state === 'verified' ? '' : ` (${proof.state})`}`)
    .join(' · ');
}

/** The reasons that belong under a criterion, by its ref. */
export function reasonsByCriterion<R extends Reason>(reasons: readonly R[]): Map<string, R[]> {
  return groupBy(reasons, ({ scenario, code }) => (scenario && code !== 'scenario-removed' ? scenario : undefined));
}

/** The reasons that belong under no criterion. */
export function changeReasonsOf<R extends Reason>(reasons: readonly R[], criteria: readonly Criterion[]): R[] {
  const refs = new Set(criteria.map(({ ref }) => ref));
  return reasons.filter(({ code, scenario }) => code === 'scenario-removed' || !refs.has(scenario ?? ''));
}

/** The notes that are about this change. */
export function ownNotes({ notes, routine_notes }: Verdict): string[] {
  return notes.filter((note) => !routine_notes.includes(note));
}

/** What the person who takes over needs to know. */
export function handOverLines({ fix_loop: loop, reasons }: Verdict): string[] {
  if (!loop?.stop) return [];
  const attempts = loop.history.map(({ commit, content, summary, created_at }, index) => {
    const same = loop.history[index - 1]?.content === content ? ', no code changed' : '';
    const number = loop.attempts - loop.history.length + index + 1;
    return `${number}. ${created_at.slice(0, 16).replace('T', ' ')} on ${shortOid(commit)}${same}: ${summary}`;
  });
  return [...attempts, `For whoever takes over: ${reasons[0]?.next}`];
}

/** Whether the one command for all approvals has yet to be shown. */
export const offersApproval = ({ approve, next, reasons }: Verdict): boolean =>
  approve !== null && !next?.includes(approve) && !reasons.some(({ message }) => message.includes(approve));

/** `PASSED`: the change proves no criterion, or a criterion is waived, or a part is not verified. */
export type FinalVerdict = 'VERIFIED' | 'PASSED' | 'PARTIALLY VERIFIED' | 'NOT VERIFIED';

export function finalVerdict(verdict: Verdict): FinalVerdict {
  const { allowed, passing_criteria, change_kind, criteria } = verdict;
  if (!allowed) return passing_criteria > 0 ? 'PARTIALLY VERIFIED' : 'NOT VERIFIED';
  const isUnproven = (change_kind && criteria.length === 0) || criteria.some(({ waived }) => waived);
  return isUnproven || notVerified(verdict).length > 0 ? 'PASSED' : 'VERIFIED';
}

/** Why a PASS must not look all green, such as `2 parts are not verified`. Undefined where it may. */
export function caveatOf(verdict: Verdict): string | undefined {
  const { allowed, criteria, change_kind, approvals } = verdict;
  const [parts, waived] = [notVerified(verdict).length, criteria.filter((each) => each.waived).length];
  if (!allowed) return undefined;
  if (parts > 0) return `${plural(parts, 'part is', 'parts are')} not verified`;
  if (waived > 0) return `${plural(waived, 'criterion is', 'criteria are')} waived`;
  if (approvals.length > 0) return `it relies on ${plural(approvals.length, 'approval')}`;
  return change_kind === 'refactor' || change_kind === 'unverified' ? 'no test proves it' : undefined;
}

export const titleOf = ({ title, uncommitted }: Verdict): string =>
  clip(title ?? (uncommitted ? 'Uncommitted work' : 'A change with no title'), 200);

const HOW_RED = { 'load-failure': 'did not load', 'missing-name': 'lacked a name' };

/** Such as `test/cart.test.js: failed before, passes now`, for a criterion that is a test. */
export function howProven({ from_test, red }: Criterion): string {
  const how = red === 'load-failure' || red === 'missing-name' ? HOW_RED[red] : 'failed';
  return `${from_test?.file ? `${from_test.file}: ` : ''}${how} before, passes now`;
}

export const unprovenFirst = (criteria: readonly Criterion[]): Criterion[] =>
  criteria.toSorted((a, b) => Number(stateLabel(a) === 'verified') - Number(stateLabel(b) === 'verified'));
