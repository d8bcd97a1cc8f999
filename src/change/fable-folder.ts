import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { badInput } from '../core/model/errors.js';
import { FABLE_DIR, OUT_DIR, PLANS_DIR } from '../core/model/paths.js';
import type { Repo } from '../git/repo.js';
import { writeInside } from '../process/write-file.js';

export const IGNORE_PATH = `${FABLE_DIR}/.gitignore`;

/** Makes the folders, and the ignore file that keeps the scratch folder out of commits. */
export function ensureFableFolder(root: string): void {
  for (const folder of [FABLE_DIR, PLANS_DIR, OUT_DIR]) {
    const stats = lstatSync(join(root, folder), { throwIfNoEntry: false });
    if (stats && !stats.isDirectory())
      throw badInput(`${folder} is there, but is not a plain folder.`, `move ${folder} away`);
    mkdirSync(join(root, folder), { recursive: true });
  }
  if (!existsSync(join(root, IGNORE_PATH))) writeInside(root, join(root, IGNORE_PATH), '/out/\n');
}

/** A plan or config that git ignores, or leaves out of a sparse checkout, would never reach a commit. */
export async function assertTrackable(repo: Repo, path: string): Promise<void> {
  const entries = await repo.git.fields(['ls-files', '-z', '-t', '--', FABLE_DIR]);
  if (entries.some((entry) => entry.startsWith('S ') && !existsSync(join(repo.root, entry.slice(2)))))
    throw badInput(`${FABLE_DIR}/ is outside this sparse checkout.`, `git sparse-checkout add ${FABLE_DIR}`);
  const result = await repo.git.attempt(['check-ignore', '--verbose', '-z', '--stdin'], `${path}\0`);
  const [source, line, pattern] = result.stdout.toString().split('\0');
  if (!result.ok || !pattern || pattern.startsWith('!')) return;
  // Any other pattern, such as the * of a list of what is allowed, ignores files that must stay ignored.
  const remedy = pattern.includes('fable')
    ? `remove "${pattern}" from ${source} (line ${line})`
    : `add the lines "!/${FABLE_DIR}/" and "!/${FABLE_DIR}/**" to the end of .gitignore`;
  throw badInput(
    `git ignores ${path}, but it must be tracked. "${pattern}" in ${source} (line ${line}) matches it.`,
    remedy,
  );
}
