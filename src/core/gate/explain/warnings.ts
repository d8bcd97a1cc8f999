import { describeFinding, STUB_RULE } from '../../model/guards.js';
import type { Criterion, Warning } from '../../model/verdict.js';
import { groupBy, unique } from '../../util/collections.js';
import { listSome } from '../../util/phrases.js';
import type { CriterionFacts } from '../facts/criteria.js';
import type { Facts } from '../facts/facts.js';
import { reactionsOfCriteria } from '../rules/challenged-criteria.js';
import { findingsOf, isOnlyWarning } from '../rules/guards.js';
import { judgedPartsOf } from '../rules/part-states.js';
import type { Result } from '../rules/result.js';
import { challengeWarnings } from './challenge-warnings.js';
import type { ExplainedCriterion } from './criteria.js';
import { historyWarnings } from './history-warnings.js';
import { testNames, warning, warningOfCriteria } from './wording.js';

/** Each lists the criteria that it is true of. */
const OF_CRITERIA: [code: Warning['code'], message: string, isTrueOf: (criterion: Criterion) => boolean][] = [
  [
    'ad-hoc',
    'Ad hoc evidence, from commands that the author chose',
    ({ proof }) => proof.some((run) => run.provenance === 'ad-hoc'),
  ],
  [
    'attested',
    'Attested evidence, which git fable did not see happen',
    ({ proof }) => proof.some((run) => run.provenance === 'attested'),
  ],
  [
    'diff-only',
    'Proven only by a diff, so a reader must judge whether it does what they say',
    ({ proof, evidence_required }) => proof.length > 0 && evidence_required.join() === 'diff',
  ],
  ['unchanged', 'Marked unchanged, so never shown to fail before', ({ unchanged }) => unchanged],
  [
    'weak-red',
    'Weaker red, because the test file did not load at the base and no assertion ran',
    ({ red }) => red === 'load-failure',
  ],
];

/** The doubts about this proof. What is true of every run is no warning. */
export function warningsOf(
  facts: Facts,
  results: readonly Result[],
  criteria: readonly ExplainedCriterion[],
): Warning[] {
  const provenBy = (how: string): CriterionFacts[] => {
    const hashes = new Set(
      results.flatMap(({ proof, criterion }) => (proof?.by === how && criterion ? [criterion.criterion.hash] : [])),
    );
    return criteria.map(({ about }) => about).filter(({ criterion }) => hashes.has(criterion.hash));
  };
  const tested = criteria.filter(({ criterion }) => criterion.evidence_required.includes('test'));
  // Where no criterion says otherwise, the change is a refactor, and the states of its parts say how far that holds.
  const isRefactor =
    tested.every(({ criterion }) => criterion.unchanged) &&
    judgedPartsOf(facts)?.some(({ state }) => state === 'covered') === true;
  const doubted = criteria.map(({ about, criterion }) => ({
    about,
    // How its tests do with the work undone says more than that their file did not load.
    criterion: {
      ...criterion,
      unchanged: criterion.unchanged && !isRefactor,
      red:
        criterion.red === 'load-failure' && reactionsOfCriteria(facts).get(criterion.line_hash) ? null : criterion.red,
    },
  }));
  const criteriaWhere = (isTrueOf: (criterion: Criterion) => boolean): CriterionFacts[] =>
    doubted.filter(({ criterion }) => isTrueOf(criterion)).map(({ about }) => about);
  const setAside = facts.runs.onTarget.filter(({ knownFailures }) => knownFailures.length > 0);
  const names = unique(setAside.map((run) => testNames(run, run.record.check?.failed ?? [])));
  const warned = findingsOf(facts).filter((finding) => isOnlyWarning(facts, finding));
  const unread = facts.policy.guards.includes('control') ? (facts.summary?.unread ?? []) : [];
  return [
    ...OF_CRITERIA.flatMap(([code, message, isTrueOf]) => warningOfCriteria(code, message, criteriaWhere(isTrueOf))),
    ...warningOfCriteria(
      'inferred',
      'No test names it, so its tests are inferred to be the new ones',
      provenBy('inference'),
    ),
    ...challengeWarnings(facts),
    ...historyWarnings(facts),
    ...(names.length > 0 ? [warning('known-failure', `Failed, and set aside: ${names.join(', ')}`)] : []),
    ...Array.from(groupBy(warned, ({ rule }) => rule).values(), (same) =>
      warning(
        same[0]?.rule === STUB_RULE ? 'stub' : 'guard',
        listSome(
          same.map((finding, at) => (at === 0 ? describeFinding(finding) : `${finding.file}:${finding.line}`)),
          10,
        ),
      ),
    ),
    ...(unread.length > 0 ? [warning('unread', `No guard can read the tests in ${listSome(unread, 5)}`)] : []),
  ];
}
