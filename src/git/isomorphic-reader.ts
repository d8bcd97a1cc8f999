import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { FableError } from '../core/model/errors.js';
import type { ObjectReader } from './object-reader.js';

function readIfThere(path: string): string | undefined {
  return fs.statSync(path, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(path, 'utf8') : undefined;
}

/** The folder that holds the objects, found as git would find it from a checkout's root or a bare repository. */
function commonDirOf(directory: string): string {
  const dotGit = join(directory, '.git');
  const link = /^gitdir: (.*)/.exec(readIfThere(dotGit) ?? '')?.[1];
  const gitDir = link ? resolve(directory, link) : fs.existsSync(dotGit) ? dotGit : directory;
  if (readIfThere(join(gitDir, 'HEAD')) === undefined)
    throw new FableError(
      'no-repository',
      `${directory} is not the root of a git repository.`,
      'give the path of its root',
    );
  return resolve(gitDir, readIfThere(join(gitDir, 'commondir'))?.trim() ?? '.');
}

/** What isomorphic-git would misread as an empty or damaged store. */
function unsupportedFeature(gitdir: string): string | undefined {
  const config = readIfThere(join(gitdir, 'config')) ?? '';
  if (/^\s*objectformat\s*=\s*sha256/im.test(config)) return 'SHA-256 objects';
  if (/^\s*refstorage\s*=\s*reftable/im.test(config)) return 'reftable';
  if (/^\s*(?:promisor\s*=\s*true|partialclone\s*=)/im.test(config)) return 'a partial clone';
  return readIfThere(join(gitdir, 'objects/info/alternates'))?.trim() ? 'alternates' : undefined;
}

/** Reads without a git program. It never writes: isomorphic-git's writes are not safe under kills or races. */
export async function openIsomorphicReader(directory: string): Promise<ObjectReader> {
  const gitdir = commonDirOf(directory);
  const unsupported = unsupportedFeature(gitdir);
  if (unsupported)
    throw new FableError(
      'git',
      `isomorphic-git cannot read a repository with ${unsupported}.`,
      'use the native reader',
    );
  const git = await import('isomorphic-git');
  const repository = { fs, gitdir, cache: {} };
  // One read at a time: each opens files, and a store is read thousands of objects at once.
  let queue: Promise<unknown> = Promise.resolve();

  const reader: ObjectReader = {
    read(oid, maxBytes = Number.POSITIVE_INFINITY) {
      const result = queue
        .then(() => git.readObject({ ...repository, oid, format: 'content' }))
        .then(({ type, object }) => {
          const bytes = Buffer.from(object as Uint8Array);
          return { oid, type, size: bytes.length, bytes: bytes.length <= maxBytes ? bytes : Buffer.alloc(0) };
        })
        .catch(() => undefined);
      queue = result;
      return result;
    },
    async readEach(wanted, visit) {
      for (const item of wanted) visit(await reader.read(item.oid, item.maxBytes), item);
    },
    async refs(prefix) {
      const names = await git.listRefs({ ...repository, filepath: prefix.slice(0, -1) });
      const refs = names.filter((name) => !name.endsWith('.lock')).map((name) => prefix + name);
      return Promise.all(
        refs.sort().map(async (name) => ({ name, oid: await git.resolveRef({ ...repository, ref: name }) })),
      );
    },
    async close() {},
  };
  return reader;
}
