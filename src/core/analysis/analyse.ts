import type { Policy } from '../model/policy.js';
import { exemptionOf } from '../plan/exemptions.js';
import { SourceReader } from '../toolchains/syntax/reader.js';
import { languageOf } from '../toolchains/table.js';
import { once, unique } from '../util/collections.js';
import type { ExactEncoding } from '../util/text.js';
import { ChangedTests, ownersOf } from './changed-tests.js';
import { harmlessnessIn } from './harmless.js';
import type { Part } from './parts.js';
import { partsOf } from './parts.js';
import type { Role } from './roles.js';
import { rolesOf } from './roles.js';
import type { ExactEdit, Sources } from './sources.js';
import { exactEdit, isMedia } from './sources.js';
import { TestPaths } from './test-paths.js';

/** Once this many edits change behaviour, the answer is known, and the rest are taken to do so too. */
const ENOUGH = 20;
/** A larger generated file is not even parsed. */
const LARGEST_GENERATED = 200_000;

/** All that the diff shows by itself. What only `verify` needs is worked out when it is first asked for. */
export interface Analysis {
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
  parts(): ReturnType<typeof partsOf>;
  tests(): ChangedTests;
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

export async function analyse(sources: Sources, { policy, paths, unusual }: Subject): Promise<Analysis> {
  const [isExempt, accounted] = [exemptionOf(policy), new Set(paths)];
  const testPaths = new TestPaths({ tests: policy.tests, settings: policy.guardSettings });
  const edits = await readEdits(sources, (path) => !isExempt(path) || testPaths.claimOf(path) !== undefined);
  const reader = await SourceReader.for(
    edits.map(({ path }) => path),
    sources.grammar,
  );
  const roles = await rolesOf(sources, edits, { paths: testPaths, reader, isExempt });
  const roleOf = (path: string): Role =>
    roles.get(path) ?? (testPaths.claimOf(path) ? 'test' : isExempt(path) ? 'exempt' : 'program');

  const isHarmless = harmlessnessIn(sources, edits, reader);
  const readable = new Map(
    edits.filter(({ path, isUnread }) => !isUnread && !unusual.has(path)).map((edit) => [edit.path, edit]),
  );
  const behaviour: string[] = [];
  for (const path of [...accounted].filter((each) => !isExempt(each) && roleOf(each) !== 'test')) {
    const edit = behaviour.length < ENOUGH ? readable.get(path) : undefined;
    const isBulky = roleOf(path) === 'generated' && (edit?.after?.length ?? 0) > LARGEST_GENERATED;
    if (!edit || isBulky || !(await isHarmless(edit))) behaviour.push(path);
  }

  const isTest = (path: string): boolean => roleOf(path) === 'test';
  const holdsTests = (path: string): boolean =>
    isTest(path) || (roleOf(path) === 'unclear' && !languageOf(path)) || languageOf(path)?.inlineTests !== undefined;
  const ofTests = edits.filter(({ path }) => holdsTests(path));
  const hasError = ({ path, before, after }: ExactEdit): boolean =>
    before !== undefined && after !== undefined && reader.withTree(path, after, ({ hasError }) => hasError) === true;
  const examined = behaviour.flatMap((path) => readable.get(path) ?? []);
  return {
    reader,
    roleOf,
    encodingOf: (path) => readable.get(path)?.encoding ?? 'utf8',
    holdsTests,
    behaviour,
    hasTestEdits: ofTests.length > 0,
    unread: edits.flatMap(({ path, before }) =>
      before && !languageOf(path) && testPaths.isTestCode(path) ? [path] : [],
    ),
    unparsed: examined
      .slice(0, ENOUGH)
      .flatMap((edit) => (roleOf(edit.path) === 'program' && hasError(edit) ? [edit.path] : [])),
    parts: once(() => {
      const { parts, code } = partsOf(reader, examined, roleOf);
      const whole = behaviour
        .filter((path) => !readable.has(path))
        .map((path): Part => ({ path, kind: 'file', isAdded: false }));
      return { parts: [...parts, ...whole], code };
    }),
    tests: once(() => ChangedTests.of(reader, ofTests, isTest)),
  };
}
