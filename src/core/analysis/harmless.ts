// Which edits leave the program as it was. Only the diff decides, and any doubt makes an edit one of behaviour.

import type { Layout } from '../toolchains/syntax/language.js';
import { normalisedSyntax } from '../toolchains/syntax/normalised.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import { ecosystemOf, grammarParsingOf, isLockfile, languageOf, versionsIn } from '../toolchains/table.js';
import { memoised } from '../util/collections.js';
import { fileNameOf } from '../util/source-text.js';
import { DATA_FILE, dataWithoutVersions } from './data-files.js';
import type { ExactEdit, Sources } from './sources.js';
import { textOfFile } from './sources.js';
import { FOREIGN } from './test-paths.js';

/** Where a lockfile fetches from: each registry, and each repository or file by itself. */
function placesFetchedIn(text: string): Set<string> {
  const fetched = text.replace(
    /"(?:funding|deprecated|homepage|support|authors)": *(?:"(?:[^"\\]|\\.)*"|\{[^{}]*\}|\[[^\][]*\])|^\s*deprecated:.*/gm,
    '',
  );
  const places = Array.from(
    fetched.matchAll(/([a-z+]+:\/\/[^/\s"']+)([^\s"'#?]*)|\b(?:github|file|link|portal):[^\s"'#]+/g),
    ([all, origin, path = '']) =>
      origin && !/git|codeload/.test(origin) ? origin : all.replace(path, path.replace(/\/[0-9a-f]{40}.*/, '')),
  );
  // npm installs whatever `resolved` points at under the entry's name.
  const swaps = Array.from(
    fetched.matchAll(
      /node_modules\/((?:@[^/"]+\/)?[^/"]+)": \{[^{}]*?"resolved": "[^"]*?\/((?:@[^/"]+\/)?[^/"]+)\/-\//g,
    ),
  )
    .filter(([all, name, real]) => name !== real && !all.includes(`"name": "${real}"`))
    .map(([, name, real]) => `${name} ${real}`);
  return new Set([...places, ...swaps]);
}

const VERSION_CONSTANT =
  /^((?:export |pub )?(?:const |var |static )?(__version__|VERSION|[Vv]ersion)\b[^=\n]{0,30}= *["'])(\d+\.\d+\.\d[\w.+-]*)(?=["'];?(?:[ \t]*(?:#|\/\/).*)?\r?$)/gm;

/** A constant holds the project's own version if its name or its file's says so, or if a changed manifest has that version. */
function withoutOwnVersion(path: string, text: string, versions: ReadonlySet<string>): string {
  return text.replace(VERSION_CONSTANT, (whole, start, name, value) =>
    name === '__version__' || /^_?version\./i.test(fileNameOf(path)) || versions.has(value) ? start : whole,
  );
}

/** The versions that the changed manifests give the project, before and after. */
function ownVersions(edits: readonly ExactEdit[]): Set<string> {
  const manifests = edits.filter(({ path }) => ecosystemOf(path) && !isLockfile(path));
  return new Set(
    manifests.flatMap(({ before, after }) =>
      [before, after].flatMap((text) => /\bversion"? *[:=] *["']([^"']+)/.exec(text ?? '')?.[1] ?? []),
    ),
  );
}

/** Gives the test for an edit that surely leaves the program as it was. */
export function harmlessnessIn(
  sources: Sources,
  edits: readonly ExactEdit[],
  reader: SourceReader,
): (edit: ExactEdit) => Promise<boolean> {
  const versions = ownVersions(edits);
  const readsTypes = memoised(async ({ files, packages }: NonNullable<Layout['typeReaders']>) => {
    const manifests = (await sources.filesWith('after', packages)).filter(
      (path) => ecosystemOf(path) && !FOREIGN.test(path),
    );
    return manifests.length > 0 || [...(await sources.listing('after')).keys()].some((path) => files.test(path));
  });
  const documented = memoised(async ({ words, pattern }: NonNullable<Layout['docReaders']>) => {
    const paths = (await sources.filesWith('after', words)).filter((path) => languageOf(path) && !FOREIGN.test(path));
    const texts = await Promise.all(paths.map((path) => textOfFile(sources, 'after', path)));
    return new Set(texts.flatMap((text = '') => Array.from(text.matchAll(pattern), ([, name]) => name)));
  });
  /** Whether the edit is of documentation that belongs to something whose documentation is read. */
  const editsReadDocs = async ({ path, before = '', after = '' }: ExactEdit, layout?: Layout): Promise<boolean> => {
    const docs = layout?.docReaders;
    if (!docs || String(before.match(docs.texts)) === String(after.match(docs.texts))) return false;
    const names = await documented(docs);
    return [...path.split(/[/.]/), ...(before.match(docs.owners) ?? [])].some((name) => names.has(name));
  };
  return async (edit) => {
    const { path, before, after } = edit;
    const parsing = grammarParsingOf(path);
    const isSame = async (
      read: (text: string) => string | undefined | Promise<string | undefined>,
    ): Promise<boolean> => {
      const old = await read(before ?? '');
      return old !== undefined && old === (await read(after ?? ''));
    };
    const hasSameSyntax = (erasesTypes: boolean): Promise<boolean> =>
      isSame((text) => normalisedSyntax(reader, { path, text: withoutOwnVersion(path, text, versions) }, erasesTypes));
    if (before === undefined || after === undefined) {
      if (!parsing?.mayBeEmpty?.(path)) return false;
    } else if (isLockfile(path)) {
      const had = placesFetchedIn(before);
      return [...placesFetchedIn(after)].every((place) => had.has(place));
    } else if (DATA_FILE.test(path)) return isSame((text) => dataWithoutVersions(path, text));
    else if (await isSame((text) => versionsIn(path)?.without?.(text, fileNameOf(path)))) return true;
    const readers = parsing?.layout?.typeReaders;
    if (!parsing?.holdsOnlyTypes?.(path, `${before}${after}`) && !(await hasSameSyntax(true))) return false;
    if (await editsReadDocs(edit, parsing?.layout)) return false;
    return !readers || (await hasSameSyntax(false)) || !(await readsTypes(readers));
  };
}
