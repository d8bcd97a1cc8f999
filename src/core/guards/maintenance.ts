// Which edits leave the program as it was. Only the diff decides, and any doubt makes an edit one of behaviour.

import type { GuardRules } from '../model/guard-rules.js';
import { DEFAULT_POLICY } from '../model/policy.js';
import { essenceOf } from '../toolchains/syntax/essence.js';
import { SourceReader } from '../toolchains/syntax/reader.js';
import { ecosystemOf, isLockfile, languageOf } from '../toolchains/table.js';
import { globMatcher } from '../util/globs.js';
import { fileNameOf } from '../util/source-text.js';
import { DATA_FILE, dataWithoutVersions } from './data-files.js';
import { type Sources, type TextEdit, withTexts } from './inputs.js';
import { FIXTURE, FOREIGN, TestPaths } from './test-paths.js';

/** Once this many edits change behaviour, the answer is known, and the rest are taken to do so too. */
const ENOUGH = 20;

/** Where a lockfile fetches from: each registry, and each repository or file by itself. */
function sourcesIn(text: string): Set<string> {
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
async function ownVersions(sources: Sources): Promise<Set<string>> {
  const versions = new Set<string>();
  for await (const { before, after } of withTexts(
    sources,
    sources.edits.filter(({ path }) => ecosystemOf(path) && !isLockfile(path)),
  ))
    for (const text of [before, after]) versions.add(/\bversion"? *[:=] *["']([^"']+)/.exec(text ?? '')?.[1] ?? '');
  return versions;
}

/** The default globs also match source, such as `api_spec.py` or `app/fixtures/`. These match nothing else. */
const SURELY_TEST =
  /(?:^|\/)(?:tests?|e2e|cypress|testdata|step_definitions|spec|__\w+__|[^/]*\.Tests)\/|\.(?:test|spec|cy)\.|_test\.go$|(?:^|\/)conftest\.py$|\.feature$/;

function declaresTests(reader: SourceReader, { path, before, after }: TextEdit): boolean {
  return [before, after].some((text) => text !== undefined && reader.read(path, text)?.tests.length);
}

async function isMaintenance(
  reader: SourceReader,
  { path, before, after }: TextEdit,
  versions: ReadonlySet<string>,
): Promise<boolean> {
  if (/\.d\.[cm]?ts$/.test(path) && !/\bconst\s+enum\b/.test(`${before}${after}`)) return true;
  // A new file, or a deleted one, that holds nothing but types.
  if (before === undefined || after === undefined)
    return /\.[cm]?ts$/.test(path) && essenceOf(reader, path, before ?? after ?? '') === essenceOf(reader, path, '');
  if (isLockfile(path) || path.endsWith('.lock')) {
    const had = sourcesIn(before);
    return [...sourcesIn(after)].every((source) => had.has(source));
  }
  const withoutVersions = ecosystemOf(path)?.withoutVersions;
  const isSame = async (
    essence: (text: string) => string | undefined | Promise<string | undefined>,
  ): Promise<boolean> => {
    const old = await essence(before);
    return old !== undefined && old === (await essence(after));
  };
  if (DATA_FILE.test(path)) return isSame((text) => dataWithoutVersions(path, text));
  if (withoutVersions && (await isSame((text) => withoutVersions(fileNameOf(path), text)))) return true;
  return isSame((text) => essenceOf(reader, path, withoutOwnVersion(path, text, versions)));
}

export interface EditSurvey {
  /** The files whose edit may change what the program does. */
  behaviour: string[];
  /** Whether the change may have added or edited a test. */
  hasTestEdits: boolean;
  /** The changed test files whose tests no guard can see. */
  unread: string[];
}

/** `paths` are the changed files that are not exempt. Of those, `unusual` are links or submodules, or have a new mode. */
export async function surveyEdits(
  sources: Sources,
  rules: GuardRules,
  paths: readonly string[],
  unusual: ReadonlySet<string>,
): Promise<EditSurvey> {
  const [isTest, testPaths] = [globMatcher(rules.tests), new TestPaths(rules)];
  const isGuess = rules.tests.join() === DEFAULT_POLICY.tests.join();
  const others = new Set(paths.filter((path) => !isTest(path) || (isGuess && !SURELY_TEST.test(path))));
  const versions = await ownVersions(sources);
  const edits = sources.edits.filter(({ path }) => others.has(path) && !unusual.has(path));
  const reader = await SourceReader.for(
    edits.map(({ path }) => path),
    sources.grammar,
  );
  let found = 0;
  for await (const edit of withTexts(sources, edits)) {
    const isRead = edit.ids.before === undefined || edit.before !== undefined;
    if (isRead && ((isTest(edit.path) && declaresTests(reader, edit)) || (await isMaintenance(reader, edit, versions))))
      others.delete(edit.path);
    else if (++found >= ENOUGH) break;
  }
  const changed = sources.edits.map(({ path }) => path);
  return {
    behaviour: [...others],
    hasTestEdits: changed.some((path) => isTest(path) || languageOf(path)?.inlineTests),
    unread: sources.edits
      .filter(
        ({ path, before }) =>
          before && !languageOf(path) && !FIXTURE.test(path) && !FOREIGN.test(path) && testPaths.isTestCode(path),
      )
      .map(({ path }) => path),
  };
}
