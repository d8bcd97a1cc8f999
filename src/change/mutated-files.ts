import type { MutantResult } from '../core/model/challenges.js';
import type { Change } from '../core/model/change.js';
import type { Stored } from '../core/model/records.js';
import { ofKind } from '../core/model/records.js';
import { unique } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';
import { exactEncoding } from '../core/util/text.js';
import type { Repo } from '../git/repo.js';
/** The text of the target's files that some mutants are in. */
export async function mutatedFiles(
  { repo, change: { target } }: { repo: Repo; change: Change },
  records: readonly Stored[],
  isWanted: (mutant: MutantResult) => boolean,
): Promise<Map<string, string>> {
  const paths = ofKind(records, 'challenge').flatMap(({ record: { head, mutants = [] }, details }) =>
    head.content === target.content ? mutants.filter(isWanted).flatMap(({ key }) => details.files?.[key] ?? []) : [],
  );
  const files = new Map<string, string>();
  for (const path of unique(paths)) {
    const entry = await repo.objects.entryAt(target.tree, path);
    const bytes = entry && (await repo.objects.reader.read(entry.oid, LIMITS.guardedFileBytes))?.bytes;
    if (bytes) files.set(path, bytes.toString(exactEncoding(bytes)));
  }
  return files;
}
