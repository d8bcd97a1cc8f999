import type { Policy } from '../model/policy.js';
import { exemptionOf } from '../plan/exemptions.js';
import { SourceReader } from '../toolchains/syntax/reader.js';
import { languageOf } from '../toolchains/table.js';
import { memoised, once, unique } from '../util/collections.js';
import type { ExactEncoding } from '../util/text.js';
import { ChangedTests, ownersOf } from './changed-tests.js';
import { doctestDocuments } from './doctest-documents.js';
import { harmlessnessIn } from './harmless.js';
import { namedExemptFiles } from './named-files.js';
import type { Split } from './parts.js';
import { partsOf } from './parts.js';
import { withRemainingUses } from './remaining-uses.js';
import type { Role } from './roles.js';
import { rolesOf } from './roles.js';
import type { ExactEdit, Sources } from './sources.js';
import { exactEdit, isMedia } from './sources.js';
import { TestPaths } from './test-paths.js';

/** A larger generated file is not even parsed. */
const LARGEST_GENERATED = 200_000;

/** All that the diff shows by itself. */
export interface Analysis extends Split {
  reader: SourceReader;
  roleOf(path: string): Role;
  encodingOf(path: string): ExactEncoding;
  /** Whether a file is among the tests, or can have tests inside it. */
  holdsTests(path: string): boolean;
  /** The files whose edit may change what the program does. */
  behaviour: string[];
  /** Whether the change may have added or edited a test. */
  hasTestEdits: boolean;
  /** The changed test files whose tests no guard can see. */
  unread: string[];
  /** Those of `behaviour` that are there on both sides, and that do not parse. */
  unparsed: string[];
  tests(): ChangedTests;
  /** Whether policy exempts each of some files, and no source file or test names one. */
  areExempt(paths: readonly string[]): Promise<boolean>;
}

export interface Subject {
  policy: Policy;
  /** The changed files that must be accounted for. */
  paths: readonly string[];
  /** Links, submodules, and files with a new mode. */
  unusual: ReadonlySet<string>;
}

/** The changed files, and the test files that own a changed snapshot. Media are never taken apart. */
async function readEdits(sources: Sources, isWanted: (path: string) => boolean): Promise<ExactEdit[]> {
  const changed = new Set(sources.edits.map(({ path }) => path));
  const owners = unique([...changed].flatMap(ownersOf)).filter((path) => languageOf(path) && !changed.has(path));
  const unchanged = await Promise.all(
    owners.map(async (path) => {
      const id = await sources.idAt('after', path);
      return id ? [{ path, before: id, after: id }] : [];
    }),
  );
  const edits = [...sources.edits.filter(({ path }) => isWanted(path)), ...unchanged.flat()].map(async (edit) => {
    const exact = isMedia(edit.path) ? undefined : await exactEdit(sources, edit);
    return exact ?? { ...edit, encoding: 'utf8' as const, isUnread: true };
  });
  return Promise.all(edits);
}

/** Examples in documentation are tests only in a project that runs them. */
async function filesWithChangedExamples(
  sources: Sources,
  { checks }: Policy,
  edits: readonly ExactEdit[],
): Promise<Set<string>> {
  const areRun = memoised(
    async (words: string[]) =>
      Object.values(checks).some(({ command }) => words.some((word) => command.includes(word))) ||
      (await sources.filesWith('after', words)).length > 0,
  );
  const found = new Set<string>();
  for (const { path, before = '', after = '' } of edits) {
    const { pattern, words } = languageOf(path)?.examples ?? {};
    if (pattern && words && String(before.match(pattern)) !== String(after.match(pattern)) && (await areRun(words)))
      found.add(path);
  }
  return found;
}

export async function analyse(sources: Sources, { policy, paths, unusual }: Subject): Promise<Analysis> {
  const isExempt = exemptionOf(policy, await namedExemptFiles(sources, policy, paths));
  const testPaths = new TestPaths({ tests: policy.tests, settings: policy.guardSettings });
  const edits = await readEdits(sources, (path) => !isExempt(path) || testPaths.claimOf(path) !== undefined);
  const reader = await SourceReader.for(
    edits.map(({ path }) => path),
    sources.grammar,
  );
  const roles = await rolesOf(sources, edits, { paths: testPaths, reader, isExempt });
  for (const path of await doctestDocuments(sources, policy, paths)) roles.set(path, 'test');
  const roleOf = (path: string): Role =>
    roles.get(path) ?? (testPaths.claimOf(path) ? 'test' : isExempt(path) ? 'exempt' : 'program');

  const isHarmless = harmlessnessIn(sources, edits, reader);
  const readable = new Map(
    edits.filter(({ path, isUnread }) => !isUnread && !unusual.has(path)).map((edit) => [edit.path, edit]),
  );
  const ids = new Map(sources.edits.map((edit) => [edit.path, edit]));
  const accounted = unique(paths)
    .filter((path) => !isExempt(path) && roleOf(path) !== 'test')
    .map(
      (path): ExactEdit =>
        readable.get(path) ?? { path, before: '', after: '', ...ids.get(path), encoding: 'utf8', isUnread: true },
    );
  const harmless = new Set<string>();
  for (const edit of accounted) {
    const isBulky = roleOf(edit.path) === 'generated' && (edit.after?.length ?? 0) > LARGEST_GENERATED;
    if (!edit.isUnread && !isBulky && (await isHarmless(edit))) harmless.add(edit.path);
  }
  const behaviour = accounted.filter(({ path }) => !harmless.has(path));
  const { parts, moves } = partsOf(reader, accounted, { roleOf, harmless, policy });

  const isTest = (path: string): boolean => roleOf(path) === 'test';
  const withExamples = await filesWithChangedExamples(
    sources,
    policy,
    edits.filter(({ path }) => !isTest(path)),
  );
  const holdsTests = (path: string): boolean =>
    isTest(path) ||
    withExamples.has(path) ||
    (roleOf(path) === 'unclear' && !languageOf(path)) ||
    languageOf(path)?.inlineTests !== undefined;
  const ofTests = edits.filter(({ path }) => holdsTests(path));
  const hasError = ({ path, before, after }: ExactEdit): boolean =>
    before !== undefined && after !== undefined && reader.withTree(path, after, ({ hasError }) => hasError) === true;
  return {
    reader,
    roleOf,
    encodingOf: (path) => readable.get(path)?.encoding ?? 'utf8',
    holdsTests,
    behaviour: behaviour.map(({ path }) => path),
    hasTestEdits: ofTests.length > 0,
    unread: edits.flatMap(({ path, before }) =>
      before && !languageOf(path) && testPaths.isTestCode(path) ? [path] : [],
    ),
    unparsed: behaviour
      .slice(0, 20)
      .flatMap((edit) => (roleOf(edit.path) === 'program' && !edit.isUnread && hasError(edit) ? [edit.path] : [])),
    parts: await withRemainingUses(sources, parts, { claimOf: (path) => testPaths.claimOf(path), isExempt }),
    moves,
    tests: once(() => ChangedTests.of(reader, ofTests, isTest)),
    areExempt: async (some) => some.every(exemptionOf(policy, await namedExemptFiles(sources, policy, some))),
  };
}
