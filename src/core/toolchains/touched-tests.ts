import type { LineTest } from '../model/plan.js';
import { isInFile, namesOf } from '../test-reports/naming.js';
import { type TestResult, titleOf } from '../test-reports/report.js';
import { groupBy } from '../util/collections.js';
import { changedRows, fileNameOf, lineFinder, squeezed } from '../util/source-text.js';
import { escapeRegExp } from '../util/text.js';
import { type DeclaredTest, type Source, withReplaced } from './syntax/language.js';
import { enclosingFinder, withoutComments } from './syntax/lookup.js';

/** A changed file that holds tests. `before` is absent for a new one. */
export interface ChangedTests {
  path: string;
  before: Source | undefined;
  after: Source | undefined;
}

/** What a test of a report is, for the change. All cases of one table have the same `title`. */
export interface Touch extends Pick<LineTest, 'file' | 'name' | 'origin'> {
  title: string;
  /** Its text, and the same without its name and comments. Absent for a test that a macro or a table makes. */
  code?: string | undefined;
  body?: string;
  row?: number;
}

interface Declaration extends Touch {
  file: string;
  groups: string[];
  reportedAs: string;
}

const PLACEHOLDER = /\$\{[^}]*\}|%[sdifjopO#$]|\$[\w.]+|\{\d*\}/;
const IMPORT =
  /^[ \t]?(?:import\b[^;]*?["'][^"'\n]*["']\)?;?|import\b.*|from \S+ import (?:\([^)]*\)|.*)|use [^;]*;|.*\brequire\(.*)$/gm;

export function leavesOf(source: Source | undefined): { test: DeclaredTest; groups: string[]; body: string }[] {
  const tests = source?.tests.filter(({ isCase }) => !isCase) ?? [];
  const [around, code] = [enclosingFinder(tests), source ? withoutComments(source) : ''];
  return tests
    .filter(({ span }, at) => (tests[at + 1]?.span[0] ?? span[1]) >= span[1])
    .map((test) => ({
      test,
      groups: around(test.span[0])
        .slice(0, -1)
        .map(({ name }) => name),
      // A doctest is all comment. A test that is only renamed has the same body.
      body: squeezed(code.slice(...test.span).trim() || (source?.text.slice(...test.span) ?? '')).replace(
        test.name,
        '',
      ),
    }));
}

/** A file's test code, or with `withoutTests` only what its tests share, such as hooks, tables and helpers. */
export function testCodeOf(source: Source | undefined, isAllTests: boolean, withoutTests: boolean): string {
  if (!source) return '';
  const spans = withoutTests ? leavesOf(source).map(({ test }) => test.span) : [];
  const text = withReplaced(
    withoutComments(source),
    spans.map((span) => [span, ' '.repeat(span[1] - span[0])]),
  );
  const code = isAllTests ? text : (source.testSpans ?? []).map((span) => text.slice(...span)).join('\n');
  // The tests have left very long blanks, over which IMPORT would take minutes.
  return code.replace(/[ \t]{2,}/g, ' ').replace(IMPORT, '');
}

/** The test file that a snapshot is named after: beside it, or beside its folder. */
export const ownersOf = (path: string): string[] => {
  const owner = path.replace(/\.(?:snap|snapshot|ambr)$/, '');
  return owner === path ? [] : [owner, owner.replace(/__snapshots__\//, '')];
};

/** Tells which of a report's tests a change added or edited. Reports and sources name tests differently, so it goes by names. */
export class TouchedTests {
  /** Whether something changed that any test may use, such as a helper or a fixture. */
  readonly hasSharedEdits: boolean;
  readonly newNames: string[];
  private readonly byName: Map<string, Declaration[]>;
  private readonly templates: [RegExp, Declaration][];
  private readonly addedRows: [path: string, text: string][];
  /** The files in which something changed that is outside their tests. */
  private readonly affectedFiles: Set<string>;
  private readonly oldNames: Set<string>;

  /** `others` are the changed files among the tests that are not source code, such as snapshots. */
  constructor(
    readonly files: readonly ChangedTests[],
    readonly others: readonly string[],
    private readonly isTestFile: (path: string) => boolean,
  ) {
    const olds = files.flatMap(({ before }) => leavesOf(before));
    const oldBodies = new Set(olds.map(({ body }) => body));
    this.oldNames = new Set(olds.map(({ test }) => test.name));
    const declarations = files.flatMap(({ path: file, before, after }) => {
      const titleOfLeaf = ({ test, groups }: ReturnType<typeof leavesOf>[number]): string =>
        [...groups, test.name].join(' > ');
      const rowOf = lineFinder(after?.text ?? '');
      const had = new Set(leavesOf(before).map(titleOfLeaf));
      return leavesOf(after).map((leaf): Declaration => {
        const { test, groups, body } = leaf;
        const origin = oldBodies.has(body) ? 'affected' : had.has(titleOfLeaf(leaf)) ? 'edited' : 'new';
        // A doctest of a file's own docs is reported under that file's name.
        const reportedAs =
          test.name === '(doctest)'
            ? `${fileNameOf(file).replace(/\.rs$/, '')} (doctest)`
            : test.name.replace(/\\(.)/g, '$1');
        return {
          file,
          name: test.name,
          origin,
          title: titleOfLeaf(leaf),
          code: after?.text.slice(...test.span),
          body,
          row: rowOf(test.span[0]),
          groups,
          reportedAs: test.title ?? reportedAs,
        };
      });
    });
    const byFile = groupBy(declarations, ({ file }) => file);
    const sharedEdit = ({ path, before, after }: ChangedTests): boolean =>
      squeezed(testCodeOf(before, isTestFile(path), true)) !== squeezed(testCodeOf(after, isTestFile(path), true));
    const isSnapshotOf = (snapshot: string, path: string): boolean =>
      fileNameOf(snapshot).startsWith(fileNameOf(path).replace(/\.\w+$/, '.'));
    this.affectedFiles = new Set(
      files
        .filter((file) => sharedEdit(file) || others.some((other) => isSnapshotOf(other, file.path)))
        .map(({ path }) => path),
    );
    this.hasSharedEdits =
      files.some((file) => file.after && !byFile.has(file.path) && sharedEdit(file)) ||
      others.some((other) => !files.some(({ path }) => isSnapshotOf(other, path)));
    this.newNames = declarations.flatMap(({ origin, name, groups }) => (origin === 'new' ? [name, ...groups] : []));
    this.byName = groupBy(declarations, ({ reportedAs }) => reportedAs);
    this.templates = declarations
      .filter(({ reportedAs }) => PLACEHOLDER.test(reportedAs))
      .map((each) => [
        new RegExp(`^${each.reportedAs.split(PLACEHOLDER).slice(0, 4).map(escapeRegExp).join('.*')}`, 's'),
        each,
      ]);
    this.addedRows = files.map(({ path, before, after }) => {
      const [, rows] = changedRows(
        testCodeOf(before, isTestFile(path), true),
        testCodeOf(after, isTestFile(path), true),
      );
      return [path, rows.map(({ text }) => text).join('\n')];
    });
  }

  /** The same for the base's tests: `new` is then a test that is gone. */
  reversed(): TouchedTests {
    const files = this.files.map(({ path, before, after }) => ({ path, before: after, after: before }));
    return new TouchedTests(files, this.others, this.isTestFile);
  }

  /** Undefined for a test that is in no changed file, or that nothing in its file has changed for. */
  of(test: TestResult): Touch | undefined {
    const mayBeIn = (file: string): boolean => isInFile(test, file) !== false;
    // Go and tape declare a test, and report its parts.
    const names =
      test.isGo || test.isAssertion
        ? [...test.groups, test.name]
        : namesOf(test).filter((name) => name.endsWith(test.name) || test.name.startsWith(name));
    const exact = names.flatMap((name) => this.byName.get(name.replace(/ \(doctest \d+\)$/, ' (doctest)')) ?? []);
    const matches = (
      exact.length > 0
        ? exact
        : this.templates.flatMap(([pattern, each]) =>
            pattern.test(test.isAssertion ? (test.groups.at(-1) ?? '') : test.name) ? [each] : [],
          )
    ).filter(({ file }) => mayBeIn(file));
    const title = titleOf(test);
    const inGroups = matches.filter(({ groups }) =>
      groups.every((group) => PLACEHOLDER.test(group) || title.includes(group)),
    );
    const found = inGroups.find(({ origin }) => origin !== 'affected') ?? inGroups[0];
    if (found)
      return found.origin !== 'affected' || this.affectedFiles.has(found.file) || !this.oldNames.has(found.name)
        ? found
        : undefined;

    // A macro or a table makes this test.
    const word = new RegExp(`(?<![\\w-])${escapeRegExp(test.name.slice(0, 200))}(?![\\w-])`);
    const [file] =
      (test.name.length >= 4 && this.addedRows.find(([path, text]) => mayBeIn(path) && word.test(text))) || [];
    if (file) return { file, name: test.name, origin: 'new', title };
    const affected = [...this.affectedFiles].find((path) => isInFile(test, path));
    return affected === undefined ? undefined : { file: affected, name: test.name, origin: 'affected', title };
  }
}
