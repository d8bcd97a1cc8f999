import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { FableError } from '../core/model/errors.js';
import { shellWord } from '../core/util/phrases.js';
import { detachedEnvironment } from '../git/environment.js';
import { Git } from '../git/git.js';
import { Repo } from '../git/repo.js';

/** A clone with no checkout, in the scratch folder of `owner`, which it does not outlive. */
export async function temporaryClone(owner: Repo, url: string, needsFiles: boolean): Promise<Repo> {
  const folder = mkdtempSync(join(owner.scratch(), 'clone-'));
  // Config from the environment stays: CI's credentials for the server are there.
  const git = Git.at(folder, {
    ...detachedEnvironment(owner.git.env),
    GIT_CONFIG_COUNT: owner.git.env.GIT_CONFIG_COUNT,
  });
  const filter = needsFiles ? [] : ['--filter=blob:none'];
  const result = await git
    .with({ GIT_TERMINAL_PROMPT: '0' })
    .attempt(['clone', '--quiet', '--no-checkout', '--origin=origin', '--template=', ...filter, '--', url, '.']);
  const clone = result.ok ? await Repo.find(folder, git.env) : undefined;
  if (clone) return Object.assign(clone, { isTemporary: true });
  throw new FableError('remote', result.stderr.trim(), `git ls-remote ${shellWord(url)}`);
}
