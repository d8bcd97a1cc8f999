// Code that is taken out while the program still uses it is not dead. A compiler would say so, and an interpreter does not.

import { withoutComments } from '../toolchains/syntax/lookup.js';
import { SourceReader } from '../toolchains/syntax/reader.js';
import { languageOf } from '../toolchains/table.js';
import { escapeRegExp } from '../util/text.js';
import type { AnalysedPart } from './code-parts.js';
import { stemsOf } from './moves.js';
import { isModuleOf, usedByProgram } from './roles.js';
import type { Sources } from './sources.js';
import { textOfFile } from './sources.js';
import { FOREIGN, type TestPaths } from './test-paths.js';

const MOST_READ = 200;

async function userOf(
  sources: Sources,
  { path, goneNames = [], wasMethod }: AnalysedPart,
  isProgram: (path: string) => boolean,
): Promise<string | undefined> {
  const names = goneNames.filter((name) => /^[\w$]+$/.test(name) && name !== 'default');
  const others = (await sources.filesWith('after', names)).filter(
    (other) => isProgram(other) && languageOf(other)?.importsOf === languageOf(path)?.importsOf,
  );
  const reader = await SourceReader.for(others, sources.grammar);
  for (const other of others.slice(0, MOST_READ)) {
    const source = reader.read(other, (await textOfFile(sources, 'after', other)) ?? '');
    const modules = source?.language.importsOf?.(withoutComments(source)) ?? [];
    const isNear = modules.some((module) => isModuleOf(module, other, path));
    if (!source || (other !== path && !isNear)) continue;
    const uses = (name: string): boolean => {
      const word = String.raw`(?<![\w$])${escapeRegExp(name)}(?![\w$])`;
      if (wasMethod) return new RegExp(String.raw`\.${escapeRegExp(name)}(?![\w$])`).test(source.code);
      const declares = new RegExp(
        String.raw`\b(?:function|def|class|const|let|var|as) ${word}|${word}(?<!\.\w+)\s*(?:=[^=]|:)|\b(?:function|def)\b[^(\n]*\([^)]*${word}`,
      );
      return (
        new RegExp(other === path ? String.raw`(?<!\.)${word}` : word).test(source.code) && !declares.test(source.code)
      );
    };
    if (names.some(uses)) return other;
  }
  return undefined;
}

/** The same parts, with a mark on each that is gone and still in use. */
export async function withRemainingUses(
  sources: Sources,
  parts: readonly AnalysedPart[],
  roles: { claimOf: TestPaths['claimOf']; isExempt(path: string): boolean },
): Promise<AnalysedPart[]> {
  const gone = parts.filter(
    ({ change, path, isCode }) =>
      change === 'removed' && isCode && languageOf(path)?.importsOf && !languageOf(path)?.compiling,
  );
  const arrived = new Set(sources.edits.flatMap(({ path, before }) => (before ? [] : stemsOf(path))));
  const files = gone.filter(({ kind, path }) => kind === 'file' && !stemsOf(path).some((stem) => arrived.has(stem)));
  const imported = await usedByProgram(
    sources,
    'after',
    files.map(({ path }) => path),
    roles,
  );
  const isProgram = (path: string): boolean => !roles.claimOf(path) && !roles.isExempt(path) && !FOREIGN.test(path);
  const limits = new Map<AnalysedPart, string>();
  for (const part of gone.slice(0, MOST_READ)) {
    const user = imported.has(part.path) ? 'the program' : await userOf(sources, part, isProgram);
    if (user) limits.set(part, `It is gone, but ${user} still names it`);
  }
  return parts.map((part) => (limits.has(part) ? { ...part, isStillNamed: true, limit: limits.get(part) } : part));
}
