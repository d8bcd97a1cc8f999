import type { Policy } from '../model/policy.js';
import { globMatcher } from '../util/globs.js';
import { fileNameOf } from '../util/source-text.js';
import { type Sources, textOfFile } from './sources.js';

const EXAMPLES = /^[ \t]*>>> .*(?:\r?\n[ \t]*\S.*)*/gm;
const SETTINGS = /^(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini)$/;
const OPTION = /--doctest-glob(?:=|["',\s]+)["'\\]*([^\s"',\\]+)/g;

/** Those of some changed documents whose examples pytest runs, and in which an example has changed. They are tests. */
export async function doctestDocuments(
  sources: Sources,
  { checks }: Policy,
  changed: readonly string[],
): Promise<string[]> {
  const edited: string[] = [];
  for (const path of changed.filter((each) => /\.(?:rst|txt|md|doctest)$/.test(each))) {
    const [before, after] = await Promise.all(
      (['before', 'after'] as const).map((side) => textOfFile(sources, side, path)),
    );
    if (String(before?.match(EXAMPLES) ?? '') !== String(after?.match(EXAMPLES) ?? '')) edited.push(path);
  }
  if (edited.length === 0) return [];
  const files = (await sources.filesWith('after', ['doctest-glob'])).filter((path) => SETTINGS.test(fileNameOf(path)));
  const texts = [
    ...Object.values(checks).map(({ command }) => command),
    ...(await Promise.all(files.map((path) => textOfFile(sources, 'after', path)))),
  ];
  const globs = Array.from(texts.join('\n').matchAll(OPTION), ([, glob]) => `**/${glob}`);
  const byDefault = Object.values(checks).some(({ command }) => command.includes('pytest')) ? ['**/test*.txt'] : [];
  return edited.filter(globMatcher(globs.length > 0 ? globs : byDefault));
}
