import { globMatcher } from '../util/globs.js';
import { type Call, callOf } from './common/command.js';
import { fileArguments } from './common/filters.js';
import { unquoted } from './common/shell.js';
import type { Runner, WantedTest } from './toolchain.js';

/** cmd.exe takes no more than 8,191 characters. */
const LONGEST_COMMAND = 8000;
/** Options whose value can be a test's path, and yet is no choice of tests. */
const TAKES_A_PATH =
  /^(?:-[rcpI]|--(?:require|import|loader|file|config|ignore\S*|exclude|deselect|root\S*|dir|cov|project|preload|bootstrap|setupFiles\w*|testPathIgnorePatterns|test-dir|tsconfig))$/;

/** Whether a file is one that an argument stands for: by its path, its folder or a glob. */
export function matcherOf(word: string): (file: string) => boolean {
  const path = unquoted(word).replace(/^\.\/+|\/+$|::.*/g, '');
  return path === '.' || path === '' ? () => true : globMatcher([path, `${path}/`]);
}

/** The arguments of a call that name test files, or their folders. */
export function pathArguments({ args }: Call, runner: Runner | undefined, testFiles: readonly string[]): number[] {
  if (runner?.takesNoFiles) return [];
  return args.flatMap((word, at) =>
    !/^["']?[-!]/.test(word) && !TAKES_A_PATH.test(args[at - 1] ?? '') && testFiles.some(matcherOf(word)) ? [at] : [],
  );
}

export const filesBelow = (folder: string, files: readonly string[]): string[] =>
  files.flatMap((file) => (file.startsWith(folder) ? [file.slice(folder.length)] : []));

/** How a glob's signs are escaped depends on the runner's version, so such a file is found by its tests' names alone. */
const canName = ({ takesGlobs }: Runner, file: string): boolean => !takesGlobs || !/[[\]{}*?]|[@+!]\(/.test(file);

const takesFiles = (runner: Runner, { args }: Call): boolean => !runner.takesNoFiles && !runner.onlySearches?.(args);

/** With its file in place of `tests/test_a.py::TestUnit`, a command would run tests that the check leaves out. */
const namesPartOfFile = ({ args }: Call, paths: readonly number[]): boolean =>
  paths.some((at) => args[at]?.includes('::'));

/** A command that runs only some of its tests. Files are given from the root. Undefined if there is no way to ask. */
export function narrowedCommand(
  command: string,
  runner: Runner,
  wanted: readonly WantedTest[],
  testFiles: readonly string[],
): string | undefined {
  const call = callOf(command, runner);
  if (!call || wanted.length === 0) return undefined;
  const paths = pathArguments(call, runner, filesBelow(call.folder, testFiles));
  if (namesPartOfFile(call, paths)) return undefined;
  const tests = wanted.map((test) => ({
    ...test,
    file: filesBelow(call.folder, test.file && canName(runner, test.file) ? [test.file] : [])[0],
  }));
  const options = call.args.filter((_, at) => !paths.includes(at));
  const args = runner.select?.({ tests, args: call.args, options });
  const narrowed = args && `${[call.before, ...args].join(' ')}${call.after}`;
  if (!narrowed || narrowed.length <= LONGEST_COMMAND) return narrowed;
  // Too many names: their files may still fit.
  const files = takesFiles(runner, call) && !runner.needsAllFiles ? fileArguments(tests) : undefined;
  const byFile = files && `${[call.before, ...options, ...files].join(' ')}${call.after}`;
  return byFile && byFile.length <= LONGEST_COMMAND ? byFile : undefined;
}

/** A command that runs only some files, given from the root. Undefined if the runner takes none. */
export function commandForFiles(
  command: string,
  runner: Runner,
  files: readonly string[],
  testFiles: readonly string[],
): string | undefined {
  const call = callOf(command, runner);
  if (!call || !takesFiles(runner, call) || !files.every((file) => canName(runner, file))) return undefined;
  const own = filesBelow(call.folder, files);
  const args = own.length > 0 ? fileArguments(own.map((file) => ({ name: '', groups: [], file }))) : undefined;
  if (!args) return undefined;
  const paths = pathArguments(call, runner, filesBelow(call.folder, testFiles));
  if (namesPartOfFile(call, paths)) return undefined;
  const narrowed = `${[call.before, ...call.args.filter((_, at) => !paths.includes(at)), ...args].join(' ')}${call.after}`;
  return narrowed.length <= LONGEST_COMMAND ? narrowed : undefined;
}

/** A command with other arguments for its runner. */
export function withArguments(
  command: string,
  runner: Runner,
  change: ((args: string[]) => string[]) | undefined,
): string {
  const call = change && callOf(command, runner);
  return call ? `${[call.before, ...change(call.args)].join(' ')}${call.after}` : command;
}
