import { unique } from '../util/collections.js';
import { digestOf } from '../util/digest.js';
import type { Change } from './change.js';
import { keysAtStake } from './parts.js';
import type { ChallengeRecord, FableRecord, Since } from './records.js';
/** What the approval of a test that is still flaky names. It holds for one content. */
export const flakeKeyOf = ({ head }: ChallengeRecord, test: string): string => digestOf(['flaky', head.content, test]);

/** The keys under which the approvals of what a record found are filed. */
export function approvableKeysOf(record: FableRecord): string[] {
  if (record.kind === 'guard') return record.findings.map(({ key }) => key);
  if (record.kind === 'survey') return keysAtStake(record.parts);
  if (record.kind !== 'challenge') return [];
  return [
    ...(record.broken ?? []).map(({ digest }) => digest),
    ...(record.mutants ?? []).map(({ key }) => key),
    ...(record.challenge === 'repeats' ? record.failed.map((test) => flakeKeyOf(record, test)) : []),
  ];
}

export const pathHash = (path: string): string => digestOf(path).slice(0, 16);

/** What binds an approval of edits in some files to this change. */
export const sinceOf = ({ base, baseContent }: Change, paths: readonly string[]): Since => ({
  base: baseContent,
  baseCommit: base.commit ?? undefined,
  files: unique(paths).map(pathHash),
});
