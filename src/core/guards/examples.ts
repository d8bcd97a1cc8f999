import type { ReadEdit, Sources } from '../analysis/sources.js';
import { SourceReader } from '../toolchains/syntax/reader.js';
import { grammarParsingOf, languageOf } from '../toolchains/table.js';
import type { Hit } from './hit.js';

/** R8 for documentation that a project runs as tests: an example that is gone, while what it was about is still there. */
export async function lostExampleHits(sources: Sources, programs: readonly ReadEdit[]): Promise<Hit[]> {
  const hits: Hit[] = [];
  for (const { path, before = '', after = '' } of programs) {
    const { pattern, words = [] } = languageOf(path)?.examples ?? {};
    const countIn = (text: string): number => (pattern && text.match(pattern)?.length) ?? 0;
    if (countIn(after) >= countIn(before) || (await sources.filesWith('before', words)).length === 0) continue;
    const reader = await SourceReader.for([path], sources.grammar);
    const [had = [], has = []] = [before, after].map((text) =>
      reader.withTree(path, text, (root) =>
        grammarParsingOf(path)
          ?.examples?.(root, path)
          .map(({ name }) => name),
      ),
    );
    const names = new Set(after.match(grammarParsingOf(path)?.layout?.docReaders?.owners ?? /$^/));
    for (const name of had.filter((each) => !has.includes(each) && names.has(each.split('.').at(-1) ?? '')))
      hits.push({ rule: 'R8', file: path, line: 1, message: `loses the doctest of ${name}`, identity: name });
  }
  return hits;
}
