import { FABLE_DIR } from '../core/model/paths.js';
import type { Source } from '../core/toolchains/syntax/language.js';
import { SourceReader } from '../core/toolchains/syntax/reader.js';
import { MIB } from '../core/util/limits.js';
import type { ExactEncoding } from '../core/util/text.js';
import { decodeLoosely, exactEncoding } from '../core/util/text.js';
import { gitFailure, withConfig } from '../git/git.js';
import type { Objects } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { grammarFiles } from '../process/grammars.js';

const LARGEST_SOURCE_FILE = 16 * MIB;

export const readerFor = (paths: readonly string[]): Promise<SourceReader> => SourceReader.for(paths, grammarFiles);

async function bytesIn(objects: Objects, tree: string, path: string): Promise<Buffer | undefined> {
  const entry = await objects.entryAt(tree, path);
  const blob = entry && (await objects.reader.read(entry.oid, LARGEST_SOURCE_FILE));
  return blob?.type === 'blob' ? blob.bytes : undefined;
}

/** A source file's text in a tree, for reading only. Undefined if the tree has no such file. */
export async function textIn(objects: Objects, tree: string, path: string): Promise<string | undefined> {
  const bytes = await bytesIn(objects, tree, path);
  return bytes && decodeLoosely(bytes);
}

/** Some files of a tree, taken apart. */
export async function sourcesIn(
  objects: Objects,
  tree: string,
  paths: readonly string[],
): Promise<Map<string, Source>> {
  const reader = await readerFor(paths);
  const sources = new Map<string, Source>();
  for (const path of paths) {
    const source = reader.read(path, (await textIn(objects, tree, path)) ?? '');
    if (source) sources.set(path, source);
  }
  return sources;
}

/** The text files of a tree that match one of some patterns, outside `.fable/`. `flags` are those of `git grep`. */
export async function filesMatching(
  { readingGit: git }: Repo,
  tree: string,
  flags: readonly string[],
  patterns: readonly string[],
): Promise<string[]> {
  const plain = { 'grep.lineNumber': 'false', 'grep.column': 'false', 'submodule.recurse': 'false' };
  const search = ['grep', '-lzI', '--no-color', ...flags, '-f', '-', tree, '--', `:!${FABLE_DIR}`, ':!*.md'];
  const { stdout, stderr, exitCode } = await git.attempt(
    withConfig(plain, ...search),
    Buffer.from(patterns.join('\n')),
  );
  // A search that failed must not pass for one that found nothing.
  if (exitCode !== 0 && exitCode !== 1) throw gitFailure(search, stderr);
  return stdout
    .toString()
    .split('\0')
    .slice(0, -1)
    .map((name) => name.slice(tree.length + 1));
}

/** The same as text from which its bytes can be made again. */
export async function exactTextIn(
  objects: Objects,
  tree: string,
  path: string,
): Promise<{ text: string; encoding: ExactEncoding } | undefined> {
  const bytes = await bytesIn(objects, tree, path);
  return bytes && { text: bytes.toString(exactEncoding(bytes)), encoding: exactEncoding(bytes) };
}
