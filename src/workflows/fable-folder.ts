import { existsSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../git/repo.js';
import { FableError } from '../model/errors.js';
import { FABLE_DIR, OUT_DIR, PLANS_DIR } from '../model/paths.js';

export const IGNORE_PATH = `${FABLE_DIR}/.gitignore`;

/** Makes the folders, and the ignore file that keeps the scratch folder out of commits. */
export function ensureFableFolder(root: string): void {
  for (const folder of [FABLE_DIR, PLANS_DIR, OUT_DIR]) {
    const stats = lstatSync(join(root, folder), { throwIfNoEntry: false });
    if (stats && !stats.isDirectory())
      throw new FableError('bad-input', `${folder} is there, but is not a plain folder.`, `move ${folder} away`);
    mkdirSync(join(root, folder), { recursive: true });
  }
  if (!existsSync(join(root, IGNORE_PATH))) writeFileSync(join(root, IGNORE_PATH), '/out/\n');
}

/** An ignored plan or config is in no commit and no snapshot, so the gate would never see it. */
export async function assertNotIgnored(repo: Repo, path: string): Promise<void> {
  const result = await repo.git.attempt(['check-ignore', '--verbose', '-z', '--stdin'], `${path}\0`);
  const [source, row, pattern] = result.stdout.toString().split('\0');
  if (!result.ok || !pattern || pattern.startsWith('!')) return;
  throw new FableError(
    'bad-input',
    `git ignores ${path}, but it must be tracked.`,
    `remove "${pattern}" from ${source} (line ${row})`,
  );
}
