import {
  type BrokenTest,
  CHALLENGES,
  type ChallengedCriterion,
  type ChallengeName,
  type Reaction,
} from '../../model/challenges.js';
import type { ChallengeRecord, Stored } from '../../model/records.js';
import { groupBy, unique, weaklyMemoised } from '../../util/collections.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type Facts, provingChecks } from '../facts/facts.js';
import {
  asksFor,
  type CriterionInCheck,
  checksToChallenge,
  criteriaInCheck,
  criteriaToChallenge,
  currentChallenges,
} from './challenged-criteria.js';
import { reachOf } from './refactor.js';
import { liftedBy, metBy, type Objection, type Result, unmet } from './result.js';

type Challenge = Stored<ChallengeRecord>;

export const recordsOf = (facts: Facts, name: ChallengeName): Challenge[] =>
  checksToChallenge(facts, name).flatMap((check) => currentChallenges(facts, name, check));

/** What the records of one check say of one criterion. */
interface Trial extends CriterionInCheck {
  entries: { entry: ChallengedCriterion; at: number; stored: Challenge }[];
}

function trialsOf(facts: Facts, name: ChallengeName): Trial[] {
  return (asksFor(facts, name) ? checksToChallenge(facts, name) : []).flatMap((check) => {
    const entries = currentChallenges(facts, name, check).flatMap((stored) =>
      stored.record.outcome === 'passed' ? (stored.record.lines ?? []).map((entry, at) => ({ entry, at, stored })) : [],
    );
    const bySubject = groupBy(entries, ({ entry }) => entry.subject);
    return criteriaToChallenge(facts, check).map((criterion) => ({
      ...criterion,
      entries: bySubject.get(criterion.subject) ?? [],
    }));
  });
}

/** A criterion is green if it was so in every check. Within one check any green run counts, so that trying again gains nothing. */
function reactionsOf(
  trials: readonly Trial[],
  read: (each: Trial['entries'][number]) => Reaction | undefined,
): Map<CriterionFacts, Reaction | undefined> {
  const reactions = new Map<CriterionFacts, Reaction | undefined>();
  for (const own of groupBy(trials, ({ about }) => about.criterion.hash).values()) {
    const inChecks = own
      .map(({ entries }) => entries.map(read))
      .map((all) => (all.includes('green') ? 'green' : all.find(Boolean)));
    const isGreen = inChecks.every((reaction) => reaction === 'green');
    reactions.set((own[0] as Trial).about, isGreen ? 'green' : inChecks.includes('red') ? 'red' : undefined);
  }
  return reactions;
}

/** What `hollow` and `reach` show of the open criteria. */
export interface Scrutiny {
  emptied: Map<CriterionFacts, Reaction | undefined>;
  wrongValue: Map<CriterionFacts, Reaction | undefined>;
  /** The criteria whose tests are known to execute none of the changed functions. */
  unreaching: CriterionFacts[];
  isHollow: boolean;
  isUnreached: boolean;
  /** These two only warn where a test failed at the base for code that was there, or some code could not be altered. */
  refusals: ('hollow' | 'unreached')[];
}

export const areAllGreen = (reactions: Scrutiny['emptied']): boolean =>
  reactions.size > 0 && [...reactions.values()].every((reaction) => reaction === 'green');

function scrutinise(facts: Facts): Scrutiny {
  const [hollow, reach] = [trialsOf(facts, 'hollow'), trialsOf(facts, 'reach')];
  const emptied = reactionsOf(hollow, ({ entry }) => entry.emptied);
  const all = [...hollow, ...reach];
  const records = unique(reach.flatMap(({ entries }) => entries.map(({ stored }) => stored)));
  const functions = records.flatMap(({ record }) => record.probes.filter(({ kind }) => kind === 'function'));
  // A test that executes a changed function counts as one that reacts to it.
  const executions = reactionsOf(reach, ({ at, stored }) => {
    const own = stored.record.probes.filter(({ kind }) => kind === 'function');
    const wasExecuted = own.some(({ ran, by }) => by?.includes(at) ?? ran);
    return own.length === 0 ? undefined : wasExecuted ? 'red' : 'green';
  });
  // Where a probe cannot fire, as in a browser, a test that notices an emptied function has still executed it.
  const unreaching = [...executions].flatMap(([about, reaction]) =>
    reaction === 'green' && emptied.get(about) !== 'red' ? [about] : [],
  );
  const executesOldCode = functions.some(({ ran, isAdded }) => ran && !isAdded);
  const isAboutOldCode = ({ red, entries }: Trial): boolean =>
    entries.length > 0 && !entries.some(({ entry }) => entry.namesAdded) && (red === 'assertion' || executesOldCode);
  const isHollow = areAllGreen(emptied);
  const isUnreached = executions.size > 0 && unreaching.length === executions.size && !reachOf(records).hasRun;
  const mayRefuse = (trials: readonly Trial[]): boolean =>
    !all.some(isAboutOldCode) && !trials.some(({ entries }) => entries.some(({ stored }) => stored.record.isPartial));
  return {
    emptied,
    wrongValue: reactionsOf(hollow, ({ entry }) => entry.wrongValue),
    unreaching,
    isHollow,
    isUnreached,
    refusals: [
      ...(isUnreached && mayRefuse(reach) ? (['unreached'] as const) : []),
      ...(isHollow && mayRefuse(hollow) ? (['hollow'] as const) : []),
    ],
  };
}

export const scrutinyOf = weaklyMemoised(scrutinise);

/** A criterion fails if no criterion's tests execute the changed functions, or notice when the added ones are emptied. */
export function criterionChallenges(facts: Facts, about: CriterionFacts): Result[] {
  const { refusals, emptied, unreaching } = scrutinyOf(facts);
  return refusals
    .filter((kind) => (kind === 'hollow' ? emptied.has(about) : unreaching.includes(about)))
    .map((kind) => unmet(about, { code: kind, kind, records: recordsOf(facts, kind === 'hollow' ? kind : 'reach') }));
}

/** The added functions that the criteria's tests execute, and that can each be emptied alone with no check noticing. */
export function unnoticedFunctions(facts: Facts): { name: string; file: string; line: number }[] {
  const records = asksFor(facts, 'hollow') ? recordsOf(facts, 'hollow') : [];
  const tried = records.flatMap(({ record, details }) =>
    record.probes.filter(({ alone }) => alone).map((probe) => ({ probe, details })),
  );
  return [...groupBy(tried, ({ probe }) => probe.key).values()].flatMap((same) => {
    const [{ probe, details }] = same as [(typeof same)[number]];
    const place = {
      name: details.messages?.[probe.key] ?? '?',
      file: details.files?.[probe.key] ?? '?',
      line: probe.rows[0] ?? 1,
    };
    return same.every((each) => each.probe.alone === 'green') ? [place] : [];
  });
}

export interface ChangedOldTest extends Objection {
  test: BrokenTest;
  /** The open criterion that has it among its tests. */
  claimedBy: CriterionFacts | undefined;
}

export function changedOldTests(facts: Facts): ChangedOldTest[] {
  const found = asksFor(facts, 'old-tests') ? recordsOf(facts, 'old-tests') : [];
  const broken = new Map(
    found.flatMap((stored) => (stored.record.broken ?? []).map((test) => [test.key, { stored, test }] as const)),
  );
  const criteria =
    broken.size > 0 ? provingChecks(facts, 'test').flatMap((check) => criteriaInCheck(facts, check)) : [];
  const owners = new Map(criteria.flatMap(({ about, keys }) => keys.map((key) => [key, about] as const)));
  return Array.from(broken.values(), ({ stored, test }) => ({
    stored,
    test,
    key: test.key,
    digest: test.digest,
    claimedBy: test.successors.map((key) => owners.get(key)).find(Boolean),
  }));
}

/** A mutant that the tests of one check kill has not survived. */
export function survivingMutants(facts: Facts): (Objection & { line: number })[] {
  const all = recordsOf(facts, 'mutants').flatMap((stored) =>
    (stored.record.mutants ?? []).map((mutant) => ({ ...mutant, line: mutant.row, stored, digest: mutant.key })),
  );
  return [...groupBy(all, ({ key }) => key).values()].flatMap((same) => {
    const survivor = same.find(({ state }) => state === 'survived');
    return survivor &&
      !same.some(({ state, stored }) => state === 'killed' && stored.record.check !== survivor.stored.record.check)
      ? [survivor]
      : [];
  });
}

function objecting(facts: Facts, code: 'test-changed' | 'mutant-survived', found: Objection[]): Result[] {
  const kind = code === 'test-changed' ? 'old-tests-broken' : 'mutants-survived';
  const approvalsOf = ({ digest }: Objection) =>
    facts.approvalsOf('promise', ({ changes }) => changes.includes(digest));
  return [found.filter((each) => approvalsOf(each).length === 0), found.filter((each) => approvalsOf(each).length > 0)]
    .filter((some) => some.length > 0)
    .map((some) => liftedBy(facts, unmet(undefined, { code, kind, found: some }), unique(some.flatMap(approvalsOf))));
}

/** Each challenge that policy names must have run, and every old test that the change breaks must belong to a criterion. */
export function challengesAreMet(facts: Facts): Result[] {
  const names = CHALLENGES.filter((name) => asksFor(facts, name));
  if (names.length === 0) return [];
  const missing = names.filter((name) =>
    checksToChallenge(facts, name).some((check) => currentChallenges(facts, name, check).length === 0),
  );
  const notRun = {
    code: 'check-missing',
    kind: 'challenges-not-run',
    names: missing.length > 0 ? missing : names,
  } as const;
  return [
    missing.length > 0
      ? unmet(undefined, notRun)
      : metBy(
          facts,
          undefined,
          names.flatMap((name) => recordsOf(facts, name)),
          notRun,
        ),
    // Broken tests are judged one by one. Any other challenge refuses by its outcome alone.
    ...names
      .flatMap((name) => recordsOf(facts, name))
      .filter(({ record }) => record.outcome === 'failed' && !record.broken)
      .map((stored) => unmet(undefined, { code: 'check-failed', kind: 'challenge-failed', stored })),
    ...objecting(
      facts,
      'test-changed',
      changedOldTests(facts).filter(({ claimedBy }) => !claimedBy),
    ),
    ...objecting(facts, 'mutant-survived', asksFor(facts, 'mutants') ? survivingMutants(facts) : []),
  ];
}
