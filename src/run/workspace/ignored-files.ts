import { scryptSync } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FableError } from '../../core/model/errors.js';
import { CONFIG_PATH, isFablePath } from '../../core/model/paths.js';
import { type IgnoredFilesRef, ofKind, type Stored } from '../../core/model/records.js';
import { valuesIn } from '../../core/secrets/settings-values.js';
import { digestOf, sha256 } from '../../core/util/digest.js';
import { LIMITS } from '../../core/util/limits.js';
import { byteSize } from '../../core/util/phrases.js';
import { decodeLoosely } from '../../core/util/text.js';
import type { Repo } from '../../git/repo.js';
import { untrackedFiles } from '../../git/worktrees.js';
import { refuseLinkOut } from '../../process/write-file.js';

export interface IgnoredFile {
  path: string;
  bytes: Buffer;
  isExecutable: boolean;
}

/** They are read once, so that the target and the base get the same bytes. */
export interface IgnoredFiles extends IgnoredFilesRef {
  files: IgnoredFile[];
  /** What must be redacted. */
  values: string[];
}

const tooMuch = (what: string): FableError =>
  new FableError(
    'too-large',
    `"ignoredFiles" names ${what}.`,
    `name less in ${CONFIG_PATH}, and let "setup" make the rest`,
  );

async function pathsNamed(repo: Repo, globs: readonly string[]): Promise<string[]> {
  if (globs.length === 0 || !repo.places.root) return [];
  const names = globs.map((glob) => glob.replaceAll('\\', '/').replace(/\/$/, ''));
  const pathspecs = names.flatMap((name) =>
    [`:(top,glob)${name}`, `:(top,glob)${name}/**`].map((spec) => spec.replace(')./', ')')),
  );
  const listed = await untrackedFiles(repo, ['--ignored', '--full-name'], pathspecs);
  return listed.filter((path) => !isFablePath(path) && !/(?:^|\/)node_modules\//.test(path)).sort();
}

export async function readIgnoredFiles(
  repo: Repo,
  globs: readonly string[],
  records: readonly Stored[],
): Promise<IgnoredFiles> {
  const found = (await pathsNamed(repo, globs)).flatMap((path) => {
    const stats = statSync(join(repo.root, path), { throwIfNoEntry: false });
    return stats?.isFile() ? [{ path, stats }] : [];
  });
  if (found.length > LIMITS.ignoredFiles) throw tooMuch(`more than ${LIMITS.ignoredFiles} files`);
  if (found.reduce((sum, { stats }) => sum + stats.size, 0) > LIMITS.ignoredFileBytes)
    throw tooMuch(`more than ${byteSize(LIMITS.ignoredFileBytes)}`);
  const files = found.map(({ path, stats }) => ({
    path,
    bytes: readFileSync(join(repo.root, path)),
    isExecutable: (stats.mode & 0o100) !== 0,
  }));
  const values = files
    .map(({ bytes }) => decodeLoosely(bytes))
    .flatMap((text) => (text.includes('\0') ? [] : valuesIn(text)));
  if (values.length > LIMITS.ignoredValues)
    throw tooMuch(`files with more than ${LIMITS.ignoredValues} values to redact`);
  // The key is published, and a quick hash of a short file would let its values be guessed.
  const key = scryptSync(
    digestOf(files.map(({ path, bytes }) => [path, sha256(bytes)])),
    'git fable: ignored files',
    32,
  ).toString('hex');
  const failures = ofKind(records, 'run').filter(
    ({ record }) => record.outcome === 'failed' && record.ignored && record.ignored.key !== key,
  );
  return { files, key, values, after: failures.map(({ name }) => name) };
}

export function placeIgnoredFiles(root: string, files: readonly IgnoredFile[]): void {
  for (const { path, bytes, isExecutable } of files) {
    const place = join(root, path);
    refuseLinkOut(root, dirname(place));
    mkdirSync(dirname(place), { recursive: true });
    rmSync(place, { force: true, recursive: true });
    writeFileSync(place, bytes, { mode: isExecutable ? 0o700 : 0o600 });
  }
}
