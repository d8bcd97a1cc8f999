// Which branch a branch is stacked on. It is this clone's own note, so that no change can choose its base for others.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { shortRefName } from '../core/model/target.js';
import { sha256 } from '../core/util/digest.js';
import { branchNameOf } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { writeInside } from '../process/write-file.js';
import type { Position } from './load-change.js';

const fileOf = ({ places }: Repo, branch: string): string =>
  join(places.commonDir, 'fable', 'stacked', sha256(branch).slice(0, 32));

/** The full name of a ref. */
export function rememberedBase(repo: Repo, branch: string): string | undefined {
  const file = fileOf(repo, branch);
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

/** Notes what `--base` named, if that is another branch. Any other base ends the stacking. */
export function rememberBase({ repo, refs, branch }: Position, asked: string): void {
  if (!branch) return;
  const ref =
    refs.find(({ name }) => [name, shortRefName(name)].includes(asked)) ??
    refs.find(({ name }) => name === `refs/remotes/origin/${asked}`);
  const isOther = ref && ![branch, undefined].includes(branchNameOf(ref.name));
  if (isOther) writeInside(undefined, fileOf(repo, branch), `${ref.name}\n`);
  else rmSync(fileOf(repo, branch), { force: true });
}
