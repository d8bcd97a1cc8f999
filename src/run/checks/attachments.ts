import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { PlanCriterion } from '../../core/model/plan.js';
import type { TestAttachment, TestResult } from '../../core/test-reports/report.js';
import { LIMITS } from '../../core/util/limits.js';
import { isInside } from '../../process/paths.js';
import type { NewArtifact } from '../../store/draft.js';
import { mediaArtifact } from '../../store/media.js';

export interface AttachmentSource {
  root: string;
  /** Where a relative path may start from, in the order to try. */
  folders: string[];
  mostBytes: number;
}

/** The tests write the report, and must not be able to copy any file of this machine into the store. */
function bytesOf({ path, body }: TestAttachment, { root, folders, mostBytes }: AttachmentSource): Buffer | undefined {
  if (path === undefined) return body && body.length * 0.75 <= mostBytes ? Buffer.from(body, 'base64') : undefined;
  const found = folders.map((folder) => resolve(root, folder, path)).find(existsSync);
  const real = found && realpathSync.native(found);
  const stats = real && isInside(root, real) ? statSync(real) : undefined;
  return real && stats?.isFile() && stats.size <= mostBytes ? readFileSync(real) : undefined;
}

/** What a criterion's tests attached to their results. */
export async function attachmentsOf(
  criterion: Pick<PlanCriterion, 'hash'>,
  tests: readonly TestResult[],
  source: AttachmentSource,
): Promise<NewArtifact[]> {
  const artifacts: NewArtifact[] = [];
  for (const attachment of tests.flatMap(({ attachments = [] }) => attachments)) {
    const bytes = artifacts.length < LIMITS.filesPerCriterion ? bytesOf(attachment, source) : undefined;
    if (!bytes?.length || artifacts.some((earlier) => earlier.bytes.equals(bytes))) continue;
    const artifact = await mediaArtifact(basename(attachment.path ?? attachment.name), bytes);
    artifacts.push({ ...artifact, role: 'attachment', line: criterion.hash });
  }
  return artifacts;
}
