import { withoutComments } from '../toolchains/syntax/lookup.js';
import { SourceReader } from '../toolchains/syntax/reader.js';
import { isCode, languageOf } from '../toolchains/table.js';
import { groupBy, memoised, unique } from '../util/collections.js';
import { entered, fileNameOf, folderOf } from '../util/source-text.js';
import { escapeRegExp } from '../util/text.js';
import type { ExactEdit, Sources } from './sources.js';
import { textOfFile } from './sources.js';
import { FOREIGN, type TestPaths, TOOLING } from './test-paths.js';

/**
 * What a changed file is to the change. `unclear` looks like a test's file and may be the program's. It never gives
 * credit: it goes to the base with the tests, and its edit counts as one of behaviour.
 */
export type Role = 'exempt' | 'test' | 'unclear' | 'generated' | 'settings' | 'program';

/** A file of the program can reach one of the change's through others that look like tests too. */
const MOST_STEPS = 4;

const withoutExtension = (path: string): string => path.replace(/\.\w+$/, '');
const STANDS_FOR_FOLDER = /\/(?:index|__init__|mod)$/;

/** Whether a module that `importer` imports can be a file. */
export function isModuleOf(module: string, importer: string, path: string): boolean {
  const names = [withoutExtension(path), withoutExtension(path).replace(STANDS_FOR_FOLDER, '')];
  // A module can keep its children in a folder of its own name.
  if (module.startsWith('.'))
    return [folderOf(importer), `${withoutExtension(importer)}/`].some((from) =>
      names.includes(entered(from, module).slice(0, -1)),
    );
  // One word alone is mostly a package, such as `test`.
  if (!module.includes('/')) return !STANDS_FOR_FOLDER.test(names[0] ?? '') && names[0] === folderOf(importer) + module;
  const isPackage = languageOf(path)?.importsFolders && `${module}/`.endsWith(`/${folderOf(path)}`);
  return isPackage || names.some((name) => `/${name}`.endsWith(`/${module}`));
}

/** A word that every file which uses another one must hold. */
const wordFor = (path: string): string =>
  fileNameOf(
    languageOf(path)?.importsFolders && path.includes('/')
      ? folderOf(path).slice(0, -1)
      : withoutExtension(path).replace(STANDS_FOR_FOLDER, ''),
  );

/** A script need have no extension. It is read in the language of the file that it may import. */
const isScript = (path: string): boolean => !fileNameOf(path).includes('.');

/** Fixtures often have the names of the program's own files, so in a place for tests the folder must be named too. */
function namesData(code: string, path: string, needsFolder: boolean): boolean {
  const parts = path.split('/').slice(needsFolder ? -2 : -1);
  return new RegExp(parts.map(escapeRegExp).join(String.raw`["'/\\, ]+`)).test(code);
}

/** Those of some files that the program imports, directly or not. A data file need only be named. */
export async function usedByProgram(
  sources: Sources,
  side: 'before' | 'after',
  paths: readonly string[],
  { claimOf, isExempt }: { claimOf: TestPaths['claimOf']; isExempt(path: string): boolean },
): Promise<Set<string>> {
  const used = new Set<string>();
  const seen = new Set(paths);
  // For each file that is looked for, the changed files that it leads to.
  let wanted = new Map(paths.map((path) => [path, [path]]));
  for (let step = 0; step < MOST_STEPS && wanted.size > 0; step++) {
    const byWord = groupBy(wanted.keys(), wordFor);
    const importers = (await sources.filesWith(side, [...byWord.keys()])).filter((path) => {
      const language = languageOf(path);
      const mayImport = language ? language.importsOf && !language.onlyForTests?.test(path) : isScript(path);
      return mayImport && !isExempt(path) && !TOOLING.test(path) && !FOREIGN.test(path);
    });
    const next = new Map<string, string[]>();
    for (const importer of importers) {
      const text = (await textOfFile(sources, side, importer)) ?? '';
      const usedIn = (code: string): string[] => {
        const modulesAs = memoised((path: string) => languageOf(path)?.importsOf?.(code) ?? []);
        const named = [...byWord].flatMap(([word, same]) => (code.includes(word) ? same : []));
        return named.filter(
          (path) =>
            modulesAs(isScript(importer) ? path : importer).some((module) => isModuleOf(module, importer, path)) ||
            (!isCode(path) && namesData(code, path, claimOf(path) === 'sure')),
        );
      };
      if ((isScript(importer) && !text.startsWith('#!')) || usedIn(text).length === 0) continue;
      const source = (await SourceReader.for([importer], sources.grammar)).read(importer, text);
      const reached = usedIn(source ? withoutComments(source) : text).flatMap((path) => wanted.get(path) ?? []);
      if (!claimOf(importer)) for (const path of reached) used.add(path);
      else if (!source?.tests.length && reached.length > 0 && !seen.has(`${importer} ${reached}`)) {
        seen.add(`${importer} ${reached}`);
        next.set(importer, unique(reached));
      }
    }
    wanted = next;
  }
  return used;
}

const GENERATED_MARK =
  /^\W*(?:@generated\b|Code generated .* DO NOT EDIT|(?:This file (?:was|is) )?auto-?(?:matically )?generated\b)/im;
/** Nobody writes code with lines of this average length. */
const MINIFIED_LINE = 500;

function isGenerated({ path, before, after }: ExactEdit): boolean {
  const looksSo = (text: string): boolean =>
    GENERATED_MARK.test(text.slice(0, 1000)) ||
    (text.length > 4 * MINIFIED_LINE && text.length / text.split('\n').length > MINIFIED_LINE);
  // A mark that the change adds to somebody's code does not make it generated.
  return FOREIGN.test(path) || (isCode(path) && [before, after].every((text) => text === undefined || looksSo(text)));
}

/** The one answer to "is this a test file?": policy's globs match it, and the program does not use it. */
export async function rolesOf(
  sources: Sources,
  edits: readonly ExactEdit[],
  { paths, reader, isExempt }: { paths: TestPaths; reader: SourceReader; isExempt(path: string): boolean },
): Promise<Map<string, Role>> {
  const claimOf = (path: string) => paths.claimOf(path);
  const declaresTests = ({ path, before, after }: ExactEdit): boolean =>
    [after, before].some((text) => text !== undefined && languageOf(path) && reader.read(path, text)?.tests.length);
  const isBeyondDoubt = (edit: ExactEdit): boolean =>
    claimOf(edit.path) === 'sure' &&
    // Where whole folders are imported, the compiler leaves the test files out.
    ((languageOf(edit.path)?.importsFolders && languageOf(edit.path)?.onlyForTests?.test(edit.path)) ||
      declaresTests(edit));
  const isSettings = (path: string): boolean => languageOf(path)?.settingsFiles?.test(path) === true;
  const importable = edits.filter((edit) => (claimOf(edit.path) ? !isBeyondDoubt(edit) : isSettings(edit.path)));
  const used = await Promise.all(
    (['before', 'after'] as const).map((side) =>
      usedByProgram(
        sources,
        side,
        importable.flatMap((edit) => (edit[side] === undefined ? [] : [edit.path])),
        { claimOf, isExempt },
      ),
    ),
  );
  const roleOf = (edit: ExactEdit): Role => {
    const { path } = edit;
    if (isExempt(path) && !claimOf(path)) return 'exempt';
    const isUsed = used.some((some) => some.has(path));
    if (!claimOf(path) && !isUsed && isSettings(path)) return 'settings';
    if (!claimOf(path) || isUsed) return isGenerated(edit) ? 'generated' : 'program';
    return claimOf(path) === 'likely' && !declaresTests(edit) ? 'unclear' : 'test';
  };
  return new Map(edits.map((edit) => [edit.path, roleOf(edit)]));
}
