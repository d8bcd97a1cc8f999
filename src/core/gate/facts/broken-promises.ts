import type { Change } from '../../model/change.js';
import type { Evidence } from '../../model/evidence.js';
import { type Line, linesOf, type Plan, type Risk, requiredMarks } from '../../model/plan.js';
import { ofKind, type PromisedLine } from '../../model/records.js';
import { isDerived } from '../../plan/ids.js';
import { areSameLines, newPlans, promisedLine } from '../../plan/open-lines.js';
import { groupBy, indexBy, unique, weaklyMemoised } from '../../util/collections.js';
import { digestOf } from '../../util/digest.js';

const DERIVED = 'a derived id';

/** A plan's lines at a moment from which it may not shrink. */
interface Version {
  plan: string;
  risk: Risk | undefined;
  lines: PromisedLine[];
  texts: Record<string, string>;
}

/** A promise that the target does not keep. */
export interface BrokenPromise {
  plan: string;
  id: string;
  /** What was given up, in words that follow the id. */
  what: string;
  /** The same with no quote of the line. */
  unquoted: string;
  /** What an approval must name: one digest for each earlier form of the line. */
  changes: string[];
}

const versionOf = weaklyMemoised(({ slug, risk, lines }: Plan): Version => {
  return {
    plan: slug,
    risk,
    lines: lines.map(promisedLine),
    texts: Object.fromEntries(lines.map((line) => [line.id, line.text])),
  };
});

function promisedVersions(change: Change, { slugs, records }: Evidence): Version[] {
  const { history, basePlans } = change;
  const ours = new Set(slugs);
  const landedSlugs = new Set(basePlans.map((plan) => plan.slug));
  const openHashes = new Set(change.openLines.map((line) => line.hash));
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
  // `check` records nothing, so a line that was committed after the first evidence is known from the commits.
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
 * Pairs each promised line with the line that succeeds it. No line succeeds two. Otherwise,
 * deleting AC-2 and renumbering AC-3 into its place would pass for a rewording.
 */
function pair(
  promised: readonly PromisedLine[],
  successors: readonly Line[],
  relatives: readonly PromisedLine[],
  isLanded: (line: Line) => boolean,
): Map<PromisedLine, Line> {
  const sameText = groupBy(relatives, (line) => line.textHash);
  const sameId = groupBy(relatives, (line) => line.id);
  const byKey = indexBy(successors, (line) => [
    line.hash,
    line.textHash,
    line.id,
    ...(isDerived(line.id) && !isLanded(line) ? [DERIVED] : []),
  ]);
  const matchers: ((line: PromisedLine) => string[])[] = [
    (line) => [line.hash],
    (line) => [line.textHash],
    (line) => [line.id],
    // Renumbered at one time and reworded at another.
    (line) => [
      ...(sameText.get(line.textHash) ?? []).map(({ id }) => id),
      ...(sameId.get(line.id) ?? []).map(({ textHash }) => textHash),
    ],
    // An id that follows from the text changes with it, so any new line of the spec may be the rewording.
    (line) => (isDerived(line.id) ? [DERIVED] : []),
  ];
  const pairs = new Map<PromisedLine, Line>();
  const taken = new Set<Line>();
  for (const keysOf of matchers) {
    for (const line of promised.filter((candidate) => !pairs.has(candidate))) {
      const successor = keysOf(line)
        .flatMap((key) => byKey.get(key) ?? [])
        .find((candidate) => !taken.has(candidate));
      if (!successor) continue;
      pairs.set(line, successor);
      taken.add(successor);
    }
  }
  return pairs;
}

type Loss = Pick<BrokenPromise, 'what' | 'unquoted'>;

function whatWasLost(succession: Succession, hasShedFailure: (succession: Succession) => boolean): Loss | undefined {
  const { line, text, successor } = succession;
  if (!successor) return { what: `was removed${text ? ` ("${text}")` : ''}`, unquoted: 'was removed' };
  const dropped = line.types.filter((type) => !(successor.types as string[]).includes(type));
  const losses = [
    ...(dropped.length > 0 ? [`no longer requires ${dropped.join(', ')}`] : []),
    ...(successor.unchanged && !line.unchanged ? ['is now marked unchanged'] : []),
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

/** A line of an earlier version, with the line that succeeds it. */
export interface Succession {
  plan: string;
  line: PromisedLine;
  text: string | undefined;
  successor: Line | undefined;
}

function successionsOf(change: Change, versions: readonly Version[]): Succession[] {
  const plans = new Map(change.plans.map((plan) => [plan.slug, plan]));
  const renamedLines = newPlans(change).flatMap((plan) => plan.lines);
  if (versions.every(({ plan, lines }) => areSameLines(plans.get(plan)?.lines ?? renamedLines, lines))) return [];
  // Archiving a spec moves its scenarios into one that has landed.
  const open = new Set(change.openLines);
  const movable = linesOf(change.plans).filter((line) => open.has(line) || isDerived(line.id));
  return versions.flatMap(({ plan, lines, texts }) => {
    const own = plans.get(plan)?.lines ?? renamedLines;
    if (areSameLines(own, lines)) return [];
    // A line may move to another plan of the change, but only word for word.
    const promisedTexts = new Set(lines.map((line) => line.textHash));
    const moved = movable.filter((line) => line.plan !== plan && promisedTexts.has(line.textHash));
    const relatives = versions.filter((version) => version.plan === plan).flatMap((version) => version.lines);
    const successors = pair(lines, unique([...own, ...moved]), relatives, (line) => !open.has(line));
    return lines.map((line) => ({ plan, line, text: texts[line.id], successor: successors.get(line) }));
  });
}

/** The promised lines that now have other words, each earlier wording once. */
export function rewordings(change: Change, evidence: Evidence): (Succession & { successor: Line })[] {
  const all = successionsOf(change, promisedVersions(change, evidence)).flatMap(({ successor, ...rest }) =>
    successor && successor.textHash !== rest.line.textHash ? [{ ...rest, successor }] : [],
  );
  return [...new Map(all.map((each) => [each.line.hash, each])).values()];
}

/** The lines that a commit of the change had, and that were dropped before they were promised. */
export function droppedLines(change: Change, evidence: Evidence): Succession[] {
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
      dropped.filter(({ line }) => !promised.has(line.textHash)).map((each) => [each.line.textHash, each]),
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
    const { plan, line, successor } = succession;
    const loss = whatWasLost(succession, hasShedFailure);
    if (!loss || takenBack.has(line.hash)) continue;
    const subject = { plan: successor?.plan ?? plan, id: successor?.id ?? line.id };
    const key = `${subject.id} ${subject.plan}`;
    const changes = unique([
      ...(found.get(key)?.changes ?? []),
      digestOf({ from: line.hash, to: successor?.hash ?? null }),
    ]);
    found.set(key, { ...subject, ...loss, changes });
  }
  return [...found.values(), ...loweredRisks(versions, change)];
}
