import type { Evidence } from '../model/change.js';
import { idOf } from '../model/record-ids.js';
import { ofKind, oldestFirst } from '../model/records.js';
import type { BlockerView } from '../model/verdict.js';

/** Rule 8: the blockers of the change's plans, under every name that those have had. */
export function blockersOf({ slugs, records }: Pick<Evidence, 'slugs' | 'records'>): BlockerView[] {
  const resolved = new Set(ofKind(records, 'resolution').map(({ record }) => record.blocker));
  return oldestFirst(ofKind(records, 'blocker'))
    .filter(({ record }) => slugs.includes(record.plan))
    .map((blocker) => ({
      id: idOf(blocker),
      plan: blocker.record.plan,
      description: blocker.details.text ?? '(its text cannot be read)',
      resolved: resolved.has(blocker.name),
      created_at: blocker.record.at,
    }));
}
