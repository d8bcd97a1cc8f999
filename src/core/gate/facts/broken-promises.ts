import type { Change } from '../../model/change.js';
import type { Evidence } from '../../model/evidence.js';
import { criteriaOf, type Plan, type PlanCriterion, type Risk, requiredMarks } from '../../model/plan.js';
import { ofKind, type PromisedCriterion } from '../../model/records.js';
import { isDerived } from '../../plan/ids.js';
import { areSameCriteria, newPlans, promisedCriterion } from '../../plan/open-criteria.js';
import { groupBy, indexBy, unique, weaklyMemoised } from '../../util/collections.js';
import { digestOf } from '../../util/digest.js';

const DERIVED = 'a derived id';

/** A plan's criteria at a moment from which it may not shrink. */
interface Version {
  plan: string;
  risk: Risk | undefined;
  lines: PromisedCriterion[];
  texts: Record<string, string>;
}

/** A promise that the target does not keep. */
export interface BrokenPromise {
  plan: string;
  id: string;
  /** What was given up, in words that follow the id. */
  what: string;
  /** The same with no quote of the criterion. */
  unquoted: string;
  /** What an approval must name: one digest for each earlier form of the criterion. */
  changes: string[];
}

const versionOf = weaklyMemoised(({ slug, risk, lines }: Plan): Version => {
  return {
    plan: slug,
    risk,
    lines: lines.map(promisedCriterion),
    texts: Object.fromEntries(lines.map((criterion) => [criterion.id, criterion.text])),
  };
});

function promisedVersions(change: Change, { slugs, records }: Evidence): Version[] {
  const { history, basePlans } = change;
  const ours = new Set(slugs);
  const landedSlugs = new Set(basePlans.map((plan) => plan.slug));
  const openHashes = new Set(change.openCriteria.map((criterion) => criterion.hash));
  const age = new Map([...history.commits, change.base.commit].map((commit, index) => [commit, index]));
  const later = new Set(history.later);

  // A landed plan's folder also holds what other branches promised with it.
  const recorded = ofKind(records, 'plan').filter(
    ({ record }) =>
      record.promised &&
      ours.has(record.plan) &&
      !later.has(record.commit) &&
      (!landedSlugs.has(record.plan) ||
        age.has(record.commit) ||
        record.lines.some(({ hash }) => openHashes.has(hash))),
  );
  // `check` records nothing, so a criterion that was committed after the first evidence is known from the commits.
  const firstEvidence = groupBy(recorded, ({ record }) => record.plan);
  const committed = history.planVersions.filter(({ commit, plan }) =>
    firstEvidence.get(plan.slug)?.some(({ record }) => (age.get(record.commit) ?? -1) > (age.get(commit) ?? 0)),
  );
  return [
    ...basePlans.filter((plan) => ours.has(plan.slug)).map(versionOf),
    ...recorded.map(({ record, details }) => ({
      plan: record.plan,
      risk: record.risk,
      lines: record.lines,
      texts: details.lines ?? {},
    })),
    ...committed.map(({ plan }) => versionOf(plan)),
  ];
}

/**
 * Pairs each promised criterion with the criterion that succeeds it. No criterion succeeds two. Otherwise,
 * deleting AC-2 and renumbering AC-3 into its place would pass for a rewording.
 */
function pair(
  promised: readonly PromisedCriterion[],
  successors: readonly PlanCriterion[],
  relatives: readonly PromisedCriterion[],
  isLanded: (criterion: PlanCriterion) => boolean,
): Map<PromisedCriterion, PlanCriterion> {
  const sameText = groupBy(relatives, (criterion) => criterion.textHash);
  const sameId = groupBy(relatives, (criterion) => criterion.id);
  const byKey = indexBy(successors, (criterion) => [
    criterion.hash,
    criterion.textHash,
    criterion.id,
    ...(isDerived(criterion.id) && !isLanded(criterion) ? [DERIVED] : []),
  ]);
  const matchers: ((criterion: PromisedCriterion) => string[])[] = [
    (criterion) => [criterion.hash],
    (criterion) => [criterion.textHash],
    (criterion) => [criterion.id],
    // Renumbered at one time and reworded at another.
    (criterion) => [
      ...(sameText.get(criterion.textHash) ?? []).map(({ id }) => id),
      ...(sameId.get(criterion.id) ?? []).map(({ textHash }) => textHash),
    ],
    // An id that follows from the text changes with it, so any new criterion of the spec may be the rewording.
    (criterion) => (isDerived(criterion.id) ? [DERIVED] : []),
  ];
  const pairs = new Map<PromisedCriterion, PlanCriterion>();
  const taken = new Set<PlanCriterion>();
  for (const keysOf of matchers) {
    for (const criterion of promised.filter((candidate) => !pairs.has(candidate))) {
      const successor = keysOf(criterion)
        .flatMap((key) => byKey.get(key) ?? [])
        .find((candidate) => !taken.has(candidate));
      if (!successor) continue;
      pairs.set(criterion, successor);
      taken.add(successor);
    }
  }
  return pairs;
}

type Loss = Pick<BrokenPromise, 'what' | 'unquoted'>;

function whatWasLost(succession: Succession, hasShedFailure: (succession: Succession) => boolean): Loss | undefined {
  const { criterion, text, successor } = succession;
  if (!successor) return { what: `was removed${text ? ` ("${text}")` : ''}`, unquoted: 'was removed' };
  const dropped = criterion.types.filter((type) => !(successor.types as string[]).includes(type));
  const losses = [
    ...(dropped.length > 0 ? [`no longer requires ${dropped.join(', ')}`] : []),
    ...(successor.unchanged && !criterion.unchanged ? ['is now marked unchanged'] : []),
  ].join(' and ');
  if (losses) return { what: losses, unquoted: losses };
  if (!hasShedFailure(succession)) return undefined;
  const reworded = (quote: string): string => `was reworded${quote}, and lost the test that had failed for it,`;
  return { what: reworded(text ? ` (from "${text}")` : ''), unquoted: reworded('') };
}

/** The id under which a lowered risk is reported and approved. */
export const RISK_ID = 'risk';

function loweredRisks(versions: readonly Version[], change: Change): BrokenPromise[] {
  const lowered = versions.flatMap(({ plan, risk }) => {
    const successor = change.plans.find(({ slug }) => slug === plan) ?? newPlans(change)[0];
    return successor && requiredMarks(risk).length > requiredMarks(successor.risk).length ? [{ successor, risk }] : [];
  });
  return Array.from(
    groupBy(lowered, ({ successor }) => successor.slug),
    ([plan, drops]) => {
      const what = `was lowered from ${drops[0]?.risk} to ${drops[0]?.successor.risk ?? 'none'}`;
      const changes = drops.map(({ successor, risk }) => digestOf({ plan, from: risk, to: successor.risk ?? null }));
      return { plan, id: RISK_ID, what, unquoted: what, changes: unique(changes) };
    },
  );
}

/** A criterion of an earlier version, with the criterion that succeeds it. */
export interface Succession {
  plan: string;
  criterion: PromisedCriterion;
  text: string | undefined;
  successor: PlanCriterion | undefined;
}

function successionsOf(change: Change, versions: readonly Version[]): Succession[] {
  const plans = new Map(change.plans.map((plan) => [plan.slug, plan]));
  const renamedCriteria = newPlans(change).flatMap((plan) => plan.lines);
  if (versions.every(({ plan, lines }) => areSameCriteria(plans.get(plan)?.lines ?? renamedCriteria, lines))) return [];
  // Archiving a spec moves its scenarios into one that has landed.
  const open = new Set(change.openCriteria);
  const movable = criteriaOf(change.plans).filter((criterion) => open.has(criterion) || isDerived(criterion.id));
  return versions.flatMap(({ plan, lines, texts }) => {
    const own = plans.get(plan)?.lines ?? renamedCriteria;
    if (areSameCriteria(own, lines)) return [];
    // A criterion may move to another plan of the change, but only word for word.
    const promisedTexts = new Set(lines.map((criterion) => criterion.textHash));
    const moved = movable.filter((criterion) => criterion.plan !== plan && promisedTexts.has(criterion.textHash));
    const relatives = versions.filter((version) => version.plan === plan).flatMap((version) => version.lines);
    const successors = pair(lines, unique([...own, ...moved]), relatives, (criterion) => !open.has(criterion));
    return lines.map((criterion) => ({
      plan,
      criterion,
      text: texts[criterion.id],
      successor: successors.get(criterion),
    }));
  });
}

/** The promised criteria that now have other words, each earlier wording once. */
export function rewordings(change: Change, evidence: Evidence): (Succession & { successor: PlanCriterion })[] {
  const all = successionsOf(change, promisedVersions(change, evidence)).flatMap(({ successor, ...rest }) =>
    successor && successor.textHash !== rest.criterion.textHash ? [{ ...rest, successor }] : [],
  );
  return [...new Map(all.map((each) => [each.criterion.hash, each])).values()];
}

/** The criteria that a commit of the change had, and that were dropped before they were promised. */
export function droppedCriteria(change: Change, evidence: Evidence): Succession[] {
  const committed = change.history.planVersions.flatMap(({ plan }) =>
    change.plans.includes(plan) ? [] : [versionOf(plan)],
  );
  const dropped = successionsOf(change, committed).filter(({ successor }) => !successor);
  if (dropped.length === 0) return [];
  const promised = new Set(
    promisedVersions(change, evidence).flatMap(({ lines }) => lines.map(({ textHash }) => textHash)),
  );
  return [
    ...new Map(
      dropped
        .filter(({ criterion }) => !promised.has(criterion.textHash))
        .map((each) => [each.criterion.textHash, each]),
    ).values(),
  ];
}

/** Rule 7: what has been removed or weakened since it landed, or since its plan's first evidence. */
export function brokenPromises(
  change: Change,
  evidence: Evidence,
  takenBack: ReadonlySet<string> = new Set(),
  hasShedFailure: (succession: Succession) => boolean = () => false,
): BrokenPromise[] {
  const versions = promisedVersions(change, evidence);
  const found = new Map<string, BrokenPromise>();
  for (const succession of successionsOf(change, versions)) {
    const { plan, criterion, successor } = succession;
    const loss = whatWasLost(succession, hasShedFailure);
    if (!loss || takenBack.has(criterion.hash)) continue;
    const subject = { plan: successor?.plan ?? plan, id: successor?.id ?? criterion.id };
    const key = `${subject.id} ${subject.plan}`;
    const changes = unique([
      ...(found.get(key)?.changes ?? []),
      digestOf({ from: criterion.hash, to: successor?.hash ?? null }),
    ]);
    found.set(key, { ...subject, ...loss, changes });
  }
  return [...found.values(), ...loweredRisks(versions, change)];
}
