import type { Policy } from '../model/policy.js';
import { exemptionOf } from '../plan/exemptions.js';
import { isCode } from '../toolchains/table.js';
import { unique } from '../util/collections.js';
import { escapeRegExp } from '../util/text.js';
import { doctestDocuments } from './doctest-documents.js';
import type { Sources } from './sources.js';
import { textOfFile } from './sources.js';
import { FOREIGN, TOOLING } from './test-paths.js';

const COMMENT_LINE = /^[ \t]*(?:\/\/(?!go:embed)|#(?![![])|\/?\*).*/gm;
const MOST_READ = 500;

/** Matches a string that leads to a file: by its name, or by its folder with the name left open. */
function patternFor(path: string): RegExp {
  const [name = '', folder] = path.split('/').reverse().map(escapeRegExp);
  const inFolder = String.raw`|${folder}(?:/(?:[*{$%]|${name.replace(/\\\.\w+$/, '')}["'\x60])|/?["'\x60]\s*[,)/+])`;
  return new RegExp(
    String.raw`(?:["'\x60]|go:embed )(?![a-z]+://)(?:[^\s"'\x60]*/)?(?:${name}(?:["'\x60?]|$)${folder ? inFolder : ''})`,
    'm',
  );
}

/** The changed files that a glob exempts, and that a source file or a test names, or that are tests. A check may read them. */
export async function namedExemptFiles(
  sources: Sources,
  policy: Policy,
  changed: readonly string[],
): Promise<string[]> {
  const isExempt = exemptionOf(policy);
  const paths = changed.filter((path) => isExempt(path) && !policy.exempt.includes(path));
  const words = unique(paths.flatMap((path) => path.split('/').slice(-2)));
  const readers = (await sources.filesWith('after', words)).filter(
    (path) => isCode(path) && !isExempt(path) && !TOOLING.test(path) && !FOREIGN.test(path),
  );
  const open = new Map(paths.map((path) => [path, patternFor(path)]));
  for (const reader of readers.slice(0, MOST_READ)) {
    const code = ((await textOfFile(sources, 'after', reader)) ?? '').replace(COMMENT_LINE, '');
    for (const [path, pattern] of open) if (pattern.test(code)) open.delete(path);
  }
  for (const path of await doctestDocuments(sources, policy, paths)) open.delete(path);
  return paths.filter((path) => !open.has(path));
}
