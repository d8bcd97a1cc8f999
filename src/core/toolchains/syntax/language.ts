import type { Node } from 'web-tree-sitter';
import type { Functions } from './functions.js';
import type { Span } from './nodes.js';

/** A test, or a group of tests. */
export interface DeclaredTest {
  name: string;
  /** It starts at its first attribute or decorator. */
  span: Span;
  /** What a report may call it in place of its name. */
  title?: string | undefined;
  /** A part of a test function, which shares that function's assertions. */
  isCase?: boolean;
}

/** A source file taken apart, so that a marker in a string or a comment is never taken for code. */
export interface Source {
  language: Language;
  text: string;
  /** The text at the same offsets, with comments and the insides of strings blank. */
  code: string;
  comments: { at: number; text: string }[];
  /** In the order of their starts. */
  tests: DeclaredTest[];
  /** Where a file of the program has its tests. Undefined in a language that keeps them in files of their own. */
  testSpans?: Span[] | undefined;
}

/** One version of a file, as it is compared with the other. */
export interface Compared {
  text: string;
  root: Node;
  /** False where something in the project reads types that its compiler would erase. */
  erasesTypes: boolean;
}

/** What can change in a file while the program stays the same. Whatever is not named here counts. */
export interface Layout {
  /** Gives the test for nodes that do nothing, such as a type that is erased. */
  idleIn?(file: Compared): (node: Node) => boolean;
  /** The node that another one only wraps. `holder` is the type of the nearest node around it that is no wrapper. */
  inside?(node: Node, holder: string, file: Compared): Node | null | undefined;
  /** Whether the blank text between a node and the next one means something. */
  gapCounts?(node: Node, gap: string): boolean;
  /** A string in one spelling. */
  plainString?(literal: string): string;
  /** The types of the lists whose order means nothing. */
  unordered?: string[];
  /** The types of the lists in which a last comma changes the meaning. */
  commaCounts?: RegExp;
  /** Matches a comment that a compiler, a bundler or a runner obeys. */
  directive?: RegExp;
  /** Matches a file whose comments are read by the program, or by its compiler. */
  readsComments?: RegExp;
  /** The files, and the packages in a manifest, that make a project read its types. */
  typeReaders?: { files: RegExp; packages: string[] };
  /** Other files can read a file's documentation as the program runs. */
  docReaders?: {
    /** Such a file has one of these words, and the first group of `pattern` says whose documentation it reads. */
    words: string[];
    pattern: RegExp;
    /** The documentation in a file, and the names that it can belong to. */
    texts: RegExp;
    owners: RegExp;
  };
}

/** How a language is read from its syntax tree. */
export interface Parsing {
  /** The names of its grammars, each with the files that it is for. The first that matches is taken. */
  grammars: Record<string, RegExp>;
  /** Where a file has its code, if the rest of it is markup. */
  codeIn?(text: string): Span[];
  /** Types of nodes. */
  comments: string[];
  literals: string[];
  /** A tree-sitter query with the captures `@name` and `@test`, or `@case` for a part of a test. Or code that finds them. */
  tests: string | ((root: Node, source: Pick<Source, 'text' | 'code' | 'comments'>) => DeclaredTest[]);
  testSpans?(root: Node, text: string): Span[];
  /** The examples in a file's documentation that a runner can execute. */
  examples?(root: Node, path: string): DeclaredTest[];
  /** Without it, every edit counts as one of behaviour. */
  layout?: Layout;
  /** Whether a file may hold nothing that runs, such as one of types. */
  mayBeEmpty?(path: string): boolean;
  /** Whether all of it is erased, whatever it declares. */
  holdsOnlyTypes?(path: string, text: string): boolean;
  /** Without it, nothing is probed or altered. */
  functions?: Functions;
  /** Comments that a runner executes or compares, and that therefore count as code. */
  liveComments?(source: Pick<Source, 'text' | 'comments' | 'tests'>): Span[];
}

export interface CompileError {
  /** As the compiler gives it. */
  file: string;
  line: number;
  column: number | undefined;
  /** It only says that something is left unused. */
  isAboutUnused: boolean;
}

/** For a language in which one test that does not compile stops its neighbours. */
export interface Compiling {
  errorsIn(output: string): CompileError[];
  /** What must go with a node for the rest to be well formed. Undefined unless it can go by itself. */
  removable(node: Node, text: string): Span | undefined;
}

export interface Language {
  files: RegExp;
  /** A language with no grammar has a pattern in its place. Its first group that matches is a test's name. */
  parsing: Parsing | { declaration: RegExp };
  /** These two match in `code`. */
  skips: RegExp;
  assertions: RegExp;
  /** Matches an assertion that almost any value passes. Like the next two, it sees no spaces, and one kind of quotes. */
  weakAssertion?: RegExp;
  /** Matches one that only asks whether its argument is true, and one that names only what it expects. */
  truthAssertion?: RegExp;
  outcomeAssertion?: RegExp;
  /** Matches the head of a handler that catches a failed assertion. Default: every one does. */
  catchesAssertion?: RegExp;
  /** What tells a linter, a type checker or a coverage tool to look away: the start of a comment, or some code. */
  suppressions?: { comment?: RegExp; code?: RegExp; forOneLine: RegExp };
  /** Matches code that asks whether a test is running, and code that ends the process as a success. */
  seesRunner?: RegExp;
  endsProcess?: RegExp;
  /** Matches a skip that depends on something, from its start. */
  conditionalSkip?: RegExp;
  /** Skips that are written as comments. A file that had no test may gain one, unless it `alwaysSkips`. */
  skipComment?: { pattern: RegExp; alwaysSkips: RegExp };
  /** Matches a marker that is in order on a new test, or in a file that had none. */
  partOfNewTest?: RegExp;
  /** What makes a function a test. A title does not count: such a test cannot lose it and stay. */
  marksTestsBy?: 'name' | 'attribute';
  /** Matches a file of the program that may have tests in it. */
  inlineTests?: RegExp;
  /** Matches each example in documentation. They are tests in a project that has one of `words` in a file or a command. */
  examples?: { pattern: RegExp; words: string[] };
  /** Whether a runner that found a test file at one path will find it at another. */
  staysInReach?(from: string, to: string): boolean;
  compiling?: Compiling;
  /** The modules that some code imports, as paths with no extension. A relative one starts with a dot. */
  importsOf?(code: string): string[];
  /** An import names a folder, and brings all of its files. */
  importsFolders?: boolean;
  /** Matches each statement that does nothing but import. */
  importStatements?: RegExp;
  /** Matches the path of settings that are written as code. */
  settingsFiles?: RegExp;
  /** Matches a path that can only be a test's, whatever folder it is in. */
  onlyForTests?: RegExp;
  /** Matches a file without which no test below its folder loads. */
  loadedForFolder?: RegExp;
  /** Whether a runner loads a file for tests that never name it. */
  affectsOtherTests?(path: string, code: string): boolean;
  /** Matches test code that leaves a mock in place for the tests after it. */
  lastingMock?: RegExp;
  /** Matches what the runtime says of a name that does not exist, and of a file that does not load. */
  missingName?: RegExp;
  loadError?: RegExp;
  /** Matches what it says when code uses a value that is not there. */
  missingValue?: RegExp;
  /** Matches the failure of a test that is marked to fail, and has passed. */
  unexpectedPass?: RegExp;
  /** The part of a file's path that errors give. Default: all of it. */
  pathInErrors?(path: string): string;
  /** What a report calls a declared test, where that is not its name. */
  reportedName?(name: string, path: string): string | undefined;
}

export interface Trees {
  /** The tree lives only for as long as `use` runs. Undefined if the file has no grammar, or is too garbled to parse. */
  withTree<T>(path: string, text: string, use: (root: Node) => T): T | undefined;
}
