import { globMatcher } from '../util/globs.js';
import { fileNameOf, folderOf } from '../util/source-text.js';
import { callOf } from './common/command.js';
import type { Project } from './project.js';
import { filesBelow, matcherOf, pathArguments } from './selection.js';
import { NOT_OURS, separateFolders, within } from './subfolders.js';
import { runnerOf, TOOLCHAINS, toolchainsOf } from './table.js';
import type { Toolchain } from './toolchain.js';

interface TestCheck {
  type: string;
  runner?: string | undefined;
  command: string;
}

/** Tests in a language that no toolchain has. */
const OTHER_TESTS =
  /(?:[._-](?:test|spec)|Tests?)\.(?:swift|dart|exs|lua|scala|sh|hs|zig|clj)$|\.bats$|^tests?\/[^/]+\.sh$/;
const PACKAGE_SCRIPT = /\b(?:npm|npx|pnpm|yarn|bunx?|node)\b/;

function testFilesOf(project: Project, toolchain: Toolchain): string[] {
  return [...project.files].filter((file) => !NOT_OURS.test(file) && toolchain.runnerFinds(file, project));
}

/** The test files that a check appears to run, going by its command and its runner's settings. */
export function testFilesRunBy(project: Project, check: TestCheck): string[] {
  const runner = runnerOf({ command: check.command, runner: check.runner === 'exit-code' ? undefined : check.runner });
  const toolchain = TOOLCHAINS.find(({ runners }) => runner && runners.includes(runner));
  const call = runner && callOf(check.command, runner);
  if (!runner || !toolchain || !call) {
    // What such a command runs is not known. A package's script is taken to run JavaScript, and any other anything.
    const folder = callOf(check.command)?.folder ?? '';
    const possible = TOOLCHAINS.filter((each) =>
      toolchain ? each === toolchain : each.name === 'npm' || !PACKAGE_SCRIPT.test(check.command),
    );
    const others = possible.length > 1 ? [...project.files].filter((file) => OTHER_TESTS.test(file)) : [];
    return [...possible.flatMap((each) => testFilesOf(project, each)), ...others].filter((file) =>
      file.startsWith(folder),
    );
  }
  const here = within(project, call.folder);
  const files = filesBelow(call.folder, testFilesOf(project, toolchain));
  const named = pathArguments(call, runner, files).map((at) => matcherOf(call.args[at] ?? ''));
  const searched = named.length === 0 ? runner.searches?.(here, call.args) : undefined;
  const isFound = searched
    ? globMatcher(searched)
    : (file: string) => named.length === 0 || named.some((matches) => matches(file));
  const beyond = toolchain.stopsAtSeparate ? separateFolders(here, toolchain) : [];
  return files
    .filter((file) => isFound(file) && !beyond.some((folder) => file.startsWith(`${folder}/`)))
    .map((file) => call.folder + file);
}

export function unrunTestFiles(project: Project, checks: readonly TestCheck[]): string[] {
  const run = new Set(checks.flatMap((check) => (check.type === 'test' ? testFilesRunBy(project, check) : [])));
  const others = [...project.files].filter((file) => OTHER_TESTS.test(file) && !NOT_OURS.test(file));
  return [...TOOLCHAINS.flatMap((toolchain) => testFilesOf(project, toolchain)), ...others]
    .filter((file) => !run.has(file))
    .sort();
}

/** What a check's `paths` keep out of its workspace, though its runner would read it. */
export function leftOutBy(
  project: Project,
  check: TestCheck,
  isKept: (path: string) => boolean,
): { tests: string[]; settings: string[] } {
  const folder = callOf(check.command, runnerOf(check))?.folder ?? '';
  const tests = check.type === 'test' ? testFilesRunBy(project, check) : [];
  const folders = new Set([folder, ...tests.filter(isKept).map(folderOf)]);
  const isSetting = (name: string): boolean =>
    name === '.gitattributes' ||
    toolchainsOf(check).some(
      ({ projectFile, packages, settings = [] }) =>
        projectFile.test(name) ||
        packages?.lockfile?.test(name) ||
        packages?.alsoRead?.test(name) ||
        settings.some(({ command, files }) => command.test(check.command) && files.test(name)),
    );
  const settings = [...project.files].filter(
    (file) =>
      !isKept(file) && isSetting(fileNameOf(file)) && [...folders].some((each) => each.startsWith(folderOf(file))),
  );
  return { tests: tests.filter((file) => !isKept(file)), settings };
}
