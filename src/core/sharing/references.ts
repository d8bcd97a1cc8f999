import { approvableKeysOf } from '../model/approvable.js';
import { isSlugOfTests } from '../model/change-kinds.js';
import { failingKeys } from '../model/criterion-tests.js';
import type { FableRecord } from '../model/records.js';
import { isPresent, unique } from '../util/collections.js';

function slugsIn(record: FableRecord): readonly string[] {
  const holder = record.kind === 'approval' ? record.subject : record;
  if (record.kind === 'run') return record.lines.map(({ plan }) => plan);
  if (record.kind === 'plan') return [record.plan, ...record.aliases];
  return 'plans' in holder ? holder.plans : 'plan' in holder ? [holder.plan] : [];
}

/** The plans that a record names. The stand-in for a change with no plan is not among them. */
export const plansOf = (record: FableRecord): string[] =>
  unique(slugsIn(record)).filter((slug) => slug !== '' && !isSlugOfTests(slug));

/** The digests by which an approval, a review or another run can refer to what a record found. */
export function keysOf(record: FableRecord): string[] {
  switch (record.kind) {
    case 'run': {
      const { lines, check, against, inputs, reusedFrom } = record;
      const tests = [...lines, ...(check?.landed ?? [])].flatMap(({ tests }) =>
        tests ? [...tests.passed, ...failingKeys(tests)] : [],
      );
      return [
        ...lines.map(({ hash }) => hash),
        ...tests,
        ...(check?.failed ?? []),
        against?.testFiles,
        inputs,
        reusedFrom,
      ].filter(isPresent);
    }
    case 'survey':
      return [...record.lines.flatMap(({ hash, passed }) => [hash, ...passed]), ...approvableKeysOf(record)];
    default:
      return approvableKeysOf(record);
  }
}

/** The contents, beside that of its head, that a record's text can be about. */
export function otherContentsOf(record: FableRecord): string[] {
  if (record.kind === 'run')
    return record.against && (record.red || record.type === 'diff') ? [record.against.base] : [];
  if (record.kind === 'guard') return record.findings.some(({ past }) => past) ? record.scanned : [];
  return record.kind === 'survey' || record.kind === 'challenge' ? [record.base] : [];
}

/** The commit that was checked out when a record was made. */
export function commitOf(record: FableRecord): string | undefined {
  return record.kind === 'plan' ? record.commit : 'head' in record ? record.head?.commit : undefined;
}
