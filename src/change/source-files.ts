import type { Source } from '../core/toolchains/syntax/language.js';
import { SourceReader } from '../core/toolchains/syntax/reader.js';
import { MIB } from '../core/util/limits.js';
import { decodeLoosely } from '../core/util/text.js';
import type { Objects } from '../git/objects.js';
import { grammarFiles } from '../process/grammars.js';

const LARGEST_SOURCE_FILE = 16 * MIB;

export const readerFor = (paths: readonly string[]): Promise<SourceReader> => SourceReader.for(paths, grammarFiles);

/** A source file's text in a tree. Undefined if the tree has no such file. */
export async function textIn(objects: Objects, tree: string, path: string): Promise<string | undefined> {
  const entry = await objects.entryAt(tree, path);
  const blob = entry && (await objects.reader.read(entry.oid, LARGEST_SOURCE_FILE));
  return blob?.type === 'blob' ? decodeLoosely(blob.bytes) : undefined;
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
