import { describeFinding, STUB_RULE } from '../../model/guards.js';
import type { Criterion, Warning } from '../../model/verdict.js';
import { groupBy, unique } from '../../util/collections.js';
import { listSome } from '../../util/phrases.js';
import type { CriterionFacts } from '../facts/criteria.js';
import type { Facts } from '../facts/facts.js';
import { hasPassed } from '../facts/runs.js';
import { asksFor } from '../rules/challenged-criteria.js';
import { recordsOf, scrutinyOf } from '../rules/challenges.js';
import { findingsOf, isOnlyWarning } from '../rules/guards.js';
import { challengesOf, reachOf, refactorProof } from '../rules/refactor.js';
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

/** A plan need not speak of all that its change edits, so here the other tests count too. */
function unexecutedByAnyTest(facts: Facts): Warning[] {
  const records = recordsOf(facts, 'reach').filter(({ record }) => record.outcome === 'passed');
  const functions = records.flatMap(({ record, details }) =>
    record.probes
      .filter(({ kind }) => kind === 'function')
      .map((probe) => ({ ...probe, name: details.messages?.[probe.key] ?? '?' })),
  );
  const executed = new Set(functions.flatMap(({ key, ran, ranInSuite }) => (ran || ranInSuite ? [key] : [])));
  const missed = functions.filter(({ key }) => !executed.has(key));
  if (missed.length === 0 || scrutinyOf(facts).isUnreached) return [];
  const who = missed.every(({ ranInSuite }) => ranInSuite === false)
    ? 'No test executes'
    : "The criteria's tests do not execute";
  return [warning('unexecuted', `${who} ${listSome(unique(missed.map(({ name }) => name)), 5)}`)];
}

function reachWarnings(facts: Facts, isRefactor: boolean): Warning[] {
  // The reasons say why there is no proof to doubt.
  if (facts.kind === 'refactor' && !Array.isArray(refactorProof(facts))) return [];
  if (facts.checks.some(({ results }) => results.length > 0 && !results.some(hasPassed))) return [];
  if (!isRefactor && facts.kind !== 'tested') return asksFor(facts, 'reach') ? unexecutedByAnyTest(facts) : [];
  const challenges = (isRefactor ? challengesOf(facts, 'refactor') : recordsOf(facts, 'reach')).filter(
    ({ record }) => record.outcome === 'passed',
  );
  const missed = !isRefactor && scrutinyOf(facts).isUnreached ? [] : reachOf(challenges).missed;
  const probed = new Set(challenges.flatMap(({ details }) => Object.values(details.files ?? {})));
  const unseen = facts.summary?.behaviour.filter((path) => !probed.has(path)) ?? [];
  const gaps = [
    missed.length > 0 && `${isRefactor ? 'No test executes' : 'Its tests do not execute'} ${listSome(missed, 5)}`,
    unseen.length > 0 && `It is not known whether a test uses ${listSome(unseen, 5)}`,
  ].filter((gap) => gap !== false);
  if (!isRefactor) return gaps.length > 0 ? [warning('unexecuted', gaps.join('. '))] : [];
  return [
    warning(
      'refactor',
      ["That the behaviour is unchanged is the author's claim, which only the base's tests support", ...gaps].join(
        '. ',
      ),
    ),
  ];
}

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
  const asRefactor = new Set(facts.summary?.behaviour.length ? provenBy('refactor') : []);
  // How tests do with the new code emptied says more than that their file did not load.
  const challenged = new Set(
    [...scrutinyOf(facts).emptied].flatMap(([{ criterion }, reaction]) => (reaction ? [criterion.hash] : [])),
  );
  const withoutAnsweredDoubt = (criterion: Criterion): Criterion =>
    challenged.has(criterion.line_hash) ? { ...criterion, red: null } : criterion;
  // A criterion that is met as a refactor has that warning, which says more.
  const doubted = criteria
    .filter(({ about }) => !asRefactor.has(about))
    .map(({ about, criterion }) => ({ about, criterion: withoutAnsweredDoubt(criterion) }));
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
    ...reachWarnings(facts, facts.kind === 'refactor' || asRefactor.size > 0),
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
