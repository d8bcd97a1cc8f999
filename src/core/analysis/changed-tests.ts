import type { Node } from 'web-tree-sitter';
import type { OwnTest } from '../model/plan.js';
import { isInFile, namesOf } from '../test-reports/naming.js';
import { type TestResult, titleOf } from '../test-reports/report.js';
import type { DeclaredTest, Source } from '../toolchains/syntax/language.js';
import { enclosingFinder, withoutComments } from '../toolchains/syntax/lookup.js';
import type { Span } from '../toolchains/syntax/nodes.js';
import { withReplaced } from '../toolchains/syntax/nodes.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import { grammarParsingOf, languageOf } from '../toolchains/table.js';
import { groupBy, weaklyMemoised } from '../util/collections.js';
import { fileNameOf, lineFinder, squeezed } from '../util/source-text.js';
import { escapeRegExp } from '../util/text.js';
import type { ExactEdit } from './sources.js';

/** A changed file that holds tests. `before` is absent for a new one. */
export interface TestFileEdit {
  path: string;
  before: Source | undefined;
  after: Source | undefined;
}

/** What the source says of a reported test. All cases of one table have the same `title`. */
export interface TestEdit extends Pick<OwnTest, 'file' | 'name' | 'origin'> {
  title: string;
  /** Its text, and the same without its name and comments. Absent for a test that a macro or a table makes. */
  code?: string | undefined;
  body?: string;
  line?: number;
}

interface Declaration extends TestEdit {
  file: string;
  groups: string[];
  reportedAs: string;
}

/** What a title has in its source, and not in a report: a value to fill in, or an escape. */
const PLACEHOLDER = /\$\{[^}]*\}|%[sdifjopO#$]|\$[\w.]+|\{\d*\}|\\(?:u\{?[\da-fA-F]+\}?|x\w\w|[a-z])/;

/** Some text without its comments and empty lines. Spaces stay, because they can be inside a string, or be syntax. */
const plainText = ({ text, comments }: Source, spans: readonly Span[], cut: readonly Span[] = []): string => {
  const gone = [...comments.map(({ at, text: { length } }): Span => [at, at + length]), ...cut];
  const marked = withReplaced(
    text,
    gone.map((span) => [span, '\0'.repeat(span[1] - span[0])]),
  );
  return spans.map((span) => marked.slice(...span).replace(/[ \t]*\0[\0;]*/g, '')).join('\n');
};

export interface Leaf {
  test: DeclaredTest;
  groups: string[];
  body: string;
}

/** The tests that hold no other. One that is only renamed has the same body. */
export const leavesOf = (source: Source | undefined): Leaf[] => (source ? findLeaves(source) : []);

const findLeaves = weaklyMemoised((source: Source): Leaf[] => {
  const tests = source.tests.filter(({ isCase }) => !isCase);
  const [around, code] = [enclosingFinder(tests), withoutComments(source)];
  return tests
    .filter(({ span }, at) => (tests[at + 1]?.span[0] ?? span[1]) >= span[1])
    .map((test) => ({
      test,
      groups: around(test.span[0])
        .slice(0, -1)
        .map(({ name }) => name),
      // A doctest is all comment.
      body: (code.slice(...test.span).trim() || source.text.slice(...test.span)).replace(test.name, ''),
    }));
});

/** What a file's tests share, such as hooks, tables and helpers, without its imports. */
export function sharedCodeOf(source: Source | undefined, isAllTests: boolean): string {
  if (!source) return '';
  const spans = isAllTests ? [[0, source.text.length] as const] : (source.testSpans ?? []);
  return plainText(
    source,
    spans,
    leavesOf(source).map(({ test }) => test.span),
  )
    .replace(source.language.importStatements ?? /$^/, '')
    .split('\n')
    .filter((line) => line.trim() !== '')
    .join('\n');
}

/** The test file that a snapshot is named after: beside it, or beside its folder. */
export const ownersOf = (path: string): string[] => {
  const owner = path.replace(/\.(?:snap|snapshot|ambr)$/, '');
  return owner === path ? [] : [owner, owner.replace(/__snapshots__\//, '')];
};

const isSnapshotOf = (snapshot: string, path: string): boolean =>
  fileNameOf(snapshot).startsWith(fileNameOf(path).replace(/\.\w+$/, '.'));

function declarationsOf({ path: file, before, after }: TestFileEdit, oldBodies: ReadonlySet<string>): Declaration[] {
  const titleOfLeaf = ({ test, groups }: Leaf): string => [...groups, test.name].join(' > ');
  const [had, lineOf] = [new Set(leavesOf(before).map(titleOfLeaf)), lineFinder(after?.text ?? '')];
  return leavesOf(after).map((leaf) => {
    const { test, groups, body } = leaf;
    return {
      file,
      name: test.name,
      origin: oldBodies.has(body) ? 'affected' : had.has(titleOfLeaf(leaf)) ? 'edited' : 'new',
      title: titleOfLeaf(leaf),
      code: after?.text.slice(...test.span),
      body,
      line: lineOf(test.span[0]),
      groups,
      reportedAs: test.title ?? after?.language.reportedName?.(test.name, file) ?? test.name.replace(/\\(\W)/g, '$1'),
    };
  });
}

/**
 * What the source suggests about the change's tests. It is only a hint: a title in the source need not be a test's
 * name, so the runner's reports decide which tests are new or changed.
 */
export class ChangedTests {
  /** The files in which something changed that is outside their tests, such as a table or a snapshot. */
  readonly affectedFiles: Set<string>;
  /** Whether something changed that any test may use, such as a helper or a fixture. */
  readonly hasSharedEdits: boolean;
  /** The tests that are written anew or otherwise than at the base. */
  readonly written: Declaration[];
  private readonly byName: Map<string, Declaration[]>;
  private readonly templates: [RegExp, Declaration][];
  private readonly oldNames: Set<string>;

  /** `others` are the changed files among the tests that are not source code, such as snapshots. */
  private constructor(
    readonly files: readonly TestFileEdit[],
    readonly others: readonly ExactEdit[],
    readonly isTestFile: (path: string) => boolean,
  ) {
    const olds = files.flatMap(({ before }) => leavesOf(before));
    const oldBodies = new Set(olds.map(({ body }) => body));
    this.oldNames = new Set(olds.map(({ test }) => test.name));
    const declarations = files.flatMap((file) => declarationsOf(file, oldBodies));
    const hasSharedEdit = ({ path, before, after }: TestFileEdit): boolean =>
      sharedCodeOf(before, isTestFile(path)) !== sharedCodeOf(after, isTestFile(path));
    const affected = files.filter(
      (file) => hasSharedEdit(file) || others.some(({ path }) => isSnapshotOf(path, file.path)),
    );
    this.affectedFiles = new Set(affected.map(({ path }) => path));
    this.hasSharedEdits =
      affected.some(({ after }) => after?.tests.length === 0) ||
      others.some((other) => !files.some(({ path }) => isSnapshotOf(other.path, path)));
    this.written = declarations.filter(({ origin }) => origin !== 'affected');
    this.byName = groupBy(declarations, ({ reportedAs }) => reportedAs);
    this.templates = declarations
      .filter(({ reportedAs }) => PLACEHOLDER.test(reportedAs))
      .map((each) => [
        new RegExp(`^${each.reportedAs.split(PLACEHOLDER).slice(0, 4).map(escapeRegExp).join('.*')}`, 's'),
        each,
      ]);
  }

  static of(reader: SourceReader, edits: readonly ExactEdit[], isTestFile: (path: string) => boolean): ChangedTests {
    const isSource = ({ path, isUnread }: ExactEdit): boolean => !isUnread && languageOf(path) !== undefined;
    const read = (path: string, text: string | undefined): Source | undefined => {
      const examplesIn = isTestFile(path) ? undefined : grammarParsingOf(path)?.examples;
      const withExamples = (source: Source, root?: Node): Source =>
        examplesIn && root ? { ...source, tests: examplesIn(root, path) } : source;
      return text ? reader.withSource(path, text, withExamples) : undefined;
    };
    const files = edits
      .filter(isSource)
      .map(({ path, before, after }) => ({ path, before: read(path, before), after: read(path, after) }));
    return new ChangedTests(
      files,
      edits.filter((edit) => !isSource(edit)),
      isTestFile,
    );
  }

  /** The names of the tests and groups that the change adds. */
  get newNames(): string[] {
    return this.written.flatMap(({ origin, name, groups }) => (origin === 'new' ? [name, ...groups] : []));
  }

  /** The same for the base's tests: `new` is then a test that is gone. */
  reversed(): ChangedTests {
    const files = this.files.map(({ path, before, after }) => ({ path, before: after, after: before }));
    return new ChangedTests(files, this.others, this.isTestFile);
  }

  /** Undefined for a test that no changed file is known to hold, or that nothing in its file has changed for. */
  editOf(test: TestResult): TestEdit | undefined {
    // Go and tape declare a test, and report its parts.
    const names =
      test.isGo || test.isAssertion
        ? [...test.groups, test.name]
        : namesOf(test).filter((name) => name.endsWith(test.name) || test.name.startsWith(name));
    // A doctest's name starts with its module's packages.
    const endings = /^[\w.]+$/.test(test.name)
      ? test.name
          .split('.')
          .slice(1)
          .map((_, at, all) => all.slice(at).join('.'))
      : [];
    const exact = [...names, ...endings].flatMap(
      (name) => this.byName.get(squeezed(name).replace(/ \(doctest \d+\)$/, ' (doctest)')) ?? [],
    );
    const own = test.isAssertion ? (test.groups.at(-1) ?? '') : test.name;
    const title = titleOf(test);
    // tape does not report the tests around a nested one.
    const matches = (
      exact.length > 0 ? exact : this.templates.flatMap(([pattern, each]) => (pattern.test(own) ? [each] : []))
    ).filter(
      ({ file, groups }) =>
        isInFile(test, file) !== false &&
        (test.isAssertion || groups.every((group) => PLACEHOLDER.test(group) || title.includes(group))),
    );
    const found = matches.find(({ origin }) => origin !== 'affected') ?? matches[0];
    if (found)
      return found.origin !== 'affected' || this.affectedFiles.has(found.file) || !this.oldNames.has(found.name)
        ? found
        : undefined;
    const file = [...this.affectedFiles].find((path) => isInFile(test, path));
    return file === undefined ? undefined : { file, name: test.name, origin: 'affected', title };
  }

  /** The tests that the change writes, and that no report has a trace of. */
  unreported(reported: readonly TestResult[]): Declaration[] {
    const ran = reported.filter(({ status }) => status !== 'skipped');
    const [found, titles] = [new Set(ran.map((test) => this.editOf(test))), ran.map(titleOf).join('\n')];
    const wordsOf = (title: string): string[] =>
      title
        .split(PLACEHOLDER)
        .join(' ')
        .match(/[\p{L}\p{N}]+/gu) ?? [];
    return this.written.filter(
      (each) => !found.has(each) && !wordsOf(each.reportedAs).every((word) => titles.includes(word)),
    );
  }
}
