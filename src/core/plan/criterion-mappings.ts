import type { PlanCriterion, TestHint } from '../model/plan.js';
import type { CriterionMapping, MapEntry, TestMap } from '../model/test-map.js';
import { groupBy, indexBy } from '../util/collections.js';
import { parseAddress } from './ids.js';

export function portablePath(path: string): string {
  return path.replaceAll('\\', '/').replace(/^(?:\.\/)+/, '');
}

/** Gives each criterion its part of the map. Where plans share an id, its bare form stays with the criterion that has landed. */
export function criterionMappings(
  map: TestMap,
  criteria: readonly PlanCriterion[],
  isOpen: (criterion: PlanCriterion) => boolean,
): (criterion: PlanCriterion) => CriterionMapping & { code: string[] } {
  const byId = groupBy(criteria, ({ id }) => id);
  const entries = Object.entries(map).map(([key, entry]) => ({ address: parseAddress(key), entry }));
  const entriesById = indexBy(entries, ({ address }) => (address ? [address.id] : []));
  const byName = indexBy(
    criteria.filter(({ hints }) => hints),
    ({ hints = [] }) => hints.flatMap(({ name }) => name ?? []),
  );
  /** A name that two scenarios share identifies neither. A scenario that rewrites a landed one does not count twice. */
  const usableHint = (criterion: PlanCriterion, hint: TestHint): TestHint[] => {
    const namesakes = hint.isImplied ? (byName.get(hint.name ?? '') ?? []) : [];
    // A scenario's own name outranks another's example.
    const hasItAsOwn = (other: PlanCriterion): boolean =>
      hint.isSpelling || other.hints?.[0]?.name === hint.name || !other.hints?.some(({ isSpelling }) => isSpelling);
    const rivals = namesakes.filter(
      (other) =>
        other !== criterion && hasItAsOwn(other) && (other.id !== criterion.id || (isOpen(other) && isOpen(criterion))),
    );
    if (rivals.length === 0) return [hint];
    return hint.file === undefined || rivals.some(({ plan }) => plan === criterion.plan)
      ? []
      : [{ ...hint, needsFile: true }];
  };
  return (criterion) => {
    const sharedId = (byId.get(criterion.id)?.length ?? 0) > 1 && isOpen(criterion);
    const hints = criterion.hints?.flatMap((hint) => usableHint(criterion, hint));
    const named = entriesById.get(criterion.id);
    if (!named) return { entries: [], sharedId, hints, code: [] };
    const own: MapEntry[] = named
      .filter(({ address }) => (address?.plan === undefined ? !sharedId : address.plan === criterion.plan))
      .map(({ entry }) => entry);
    const entries = own
      .flatMap(({ tests = [] }) => tests)
      .map(({ name, file }) => ({ name: name.trim(), file: file && portablePath(file) }));
    return { entries, sharedId, hints, code: own.flatMap(({ code = [] }) => code) };
  };
}
