import type { Case } from '../../change/case.js';
import { filesMatching, sourcesIn } from '../../change/source-files.js';
import type { PlanCriterion } from '../../core/model/plan.js';
import { ofKind, oldestFirst } from '../../core/model/records.js';
import { criterionMappings } from '../../core/plan/criterion-mappings.js';
import { declaredIds } from '../../core/toolchains/syntax/lookup.js';
import { isLockfile } from '../../core/toolchains/table.js';
import { unique } from '../../core/util/collections.js';
import { FOLDERS } from '../../store/layout.js';

async function idsDeclaredIn({ repo }: Case, tree: string): Promise<Set<string>> {
  const found = await filesMatching(repo, tree, ['-iE'], ['(^|[^0-9])ac[-_]?[0-9]']);
  const paths = found.filter((path) => !isLockfile(path));
  return new Set(
    [...(await sourcesIn(repo.objects, tree, paths)).values()].flatMap((source) => [...declaredIds(source)]),
  );
}

/**
 * Which of some criteria are known to have had a named test: by the base's map, by a run at an earlier base,
 * or, since a fresh clone has no evidence, by a test that the base declares.
 */
export async function criteriaThatHadTests(
  current: Case,
  criteria: readonly PlanCriterion[],
): Promise<Set<PlanCriterion>> {
  const {
    position: { baseTree },
    change,
    store,
  } = current;
  const landedHashes = new Set(change.basePlans.flatMap((plan) => plan.lines.map(({ hash }) => hash)));
  const landed = criteria.filter(({ hash }) => landedHashes.has(hash));
  if (landed.length === 0 || !baseTree) return new Set();
  const [declared, { records }] = await Promise.all([
    idsDeclaredIn(current, baseTree),
    store.load(unique(landed.map(({ plan }) => FOLDERS.plan(plan))), 'none'),
  ]);
  const mappingOf = criterionMappings(change.baseMap, landed, () => false);
  const wereRed = new Set(
    ofKind(records, 'run').flatMap(({ record }) => (record.red ? record.lines.map(({ hash }) => hash) : [])),
  );
  return new Set(
    landed.filter(
      (criterion) =>
        wereRed.has(criterion.hash) || declared.has(criterion.id) || mappingOf(criterion).entries.length > 0,
    ),
  );
}

/** The titles of the tests that were red before some landed criteria, as far as this clone has those runs. */
export async function formerTitles(
  { store }: Case,
  criteria: readonly PlanCriterion[],
): Promise<Map<PlanCriterion, string[]>> {
  const { records } = await store.load(unique(criteria.map(({ plan }) => FOLDERS.plan(plan))), 'details');
  const reds = oldestFirst(ofKind(records, 'run')).filter(({ record }) => record.red);
  const titlesOf = ({ hash }: PlanCriterion): string[] =>
    reds
      .map(
        ({ record, details }) =>
          record.lines
            .find((entry) => entry.hash === hash)
            ?.tests?.failed.flatMap((key) => details.tests?.[key] ?? []) ?? [],
      )
      .findLast((titles) => titles.length > 0) ?? [];
  return new Map(criteria.map((criterion) => [criterion, titlesOf(criterion)]));
}
