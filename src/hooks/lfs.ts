import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FableError } from '../core/model/errors.js';
import type { Repo } from '../git/repo.js';
import { isExecutable } from '../process/find-program.js';
import { keptHooks } from './install.js';
import { scriptAt } from './scripts.js';
import { hookSiteOf } from './site.js';

async function isUploadedByAnotherHook(repo: Repo): Promise<boolean> {
  const { folder, husky } = await hookSiteOf(repo);
  const scripts = [join(folder, 'pre-push'), ...keptHooks(folder, 'pre-push')].filter(isExecutable);
  // lefthook does it by itself.
  return [...scripts, ...(husky ? [join(husky, 'pre-push')] : [])].some((path) =>
    /^[^#\n]*(?:lfs pre-push|lefthook)/m.test(scriptAt(path)),
  );
}

async function needsUploader(repo: Repo): Promise<boolean> {
  const objects = resolve(repo.places.commonDir, (await repo.config('lfs.storage')) ?? 'lfs', 'objects');
  return existsSync(objects) && readdirSync(objects).length > 0 && !(await isUploadedByAnotherHook(repo));
}

/** Once our hook is gone, Git LFS needs its own. It returns a caution if it cannot have that. */
export async function handBackToLfs(repo: Repo): Promise<string[]> {
  if (!(await needsUploader(repo)) || (await repo.git.asUser().attempt(['lfs', 'update'])).ok) return [];
  return ['No hook uploads the Git LFS objects now. Next: git lfs update --manual'];
}

/**
 * Git LFS installs its pre-push only where there is none, so where ours came first, ours must do its work.
 * Returns false if there are objects that it could not upload, because git-lfs is not installed.
 */
export async function uploadLfsObjects(
  repo: Repo,
  remote: readonly string[],
  input: string,
  onProgress?: (chunk: Buffer) => void,
): Promise<boolean> {
  if (!(await needsUploader(repo))) return true;
  const git = repo.git.asUser();
  if (!(await git.attempt(['lfs', 'version'])).ok) return false;
  const { ok, stderr } = await git.attempt(['lfs', 'pre-push', ...remote], input, onProgress);
  if (ok) return true;
  throw new FableError('git', `Git LFS could not upload its objects: ${stderr.trim()}`, 'fix that, then push again');
}
