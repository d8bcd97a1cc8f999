import { OUT_DIR } from '../../model/paths.js';
import { shellWord } from '../../util/phrases.js';
import { program } from '../common/command.js';
import { anyOf, fileArguments, hasOption, titlePattern } from '../common/filters.js';
import { hasFile, type Project } from '../project.js';
import type { Runner, RunnerSettings, Selection } from '../toolchain.js';

export interface ScriptRunner extends Runner {
  format: string;
  /** How it is started where no script does. */
  start: string;
  /** The arguments of a script that ours replace, or that would rewrite files or wait for an edit. */
  replaced?: RegExp;
  /** An option of ours that goes before the last word of its call, which then stays next to the test files. */
  lastOption?: string;
  /** Our arguments, given the script's own. `report` has no extension. */
  withReport(args: string, report: string, project: Project): string;
  /** The extension of its report. Without one, it prints the report. */
  extension?: string;
}

export const reportOf = (name: string): string => `${OUT_DIR}/${name}`;

/** Groups are joined in many ways, so only the test's own title is asked for. */
function byTitle({ tests, args }: Selection, option: string, ...rivals: string[]): string[] {
  const pattern = anyOf(tests.map(({ name }) => titlePattern(name)));
  return hasOption(args, option, ...rivals) ? [] : [option, `"${pattern}$"`];
}

function byFile({ tests, args, options }: Selection, ...flags: string[]): string[] {
  const files = fileArguments(tests);
  return files ? [...flags, ...files, ...options] : [...args];
}

const quotedIn = (list: string | undefined): string[] | undefined =>
  list?.match(/(?<=^[^"'`]*["'`]|,\s*["'`])[^"'`]+/g) ?? undefined;
const configOf = (project: Project, name: RegExp): string =>
  [...project.files]
    .filter((file) => name.test(file))
    .map(project.read)
    .join('\n');

export const RUNNERS: ScriptRunner[] = [
  {
    name: 'vitest',
    format: 'JSON',
    start: 'vitest',
    call: program(String.raw`vitest(?:\.mjs)?(?:\s+run)?`),
    replaced:
      /^ (?:watch|dev)(?= |$)| --(?:reporter|outputFile\S*?)[= ]\S+| (?:--(?:watch|run|ui|update)(?:=\w+)?|-[wu])(?= |$)/g,
    withReport: (args, report) =>
      `${args} --allowOnly=false --reporter=default --reporter=json --outputFile.json=${report}.json`,
    extension: 'json',
    stopsEarly: ['--bail=1'],
    isolatesFiles: true,
    resident: { call: /vitest(?:\.mjs)?(?:\s+run)?$/, temporary: /^[\w-]{21}$/, hasQuickWay: true, hasWorkers: true },
    reportElsewhere: (output) => /JSON report written to (.*\S)/.exec(output)?.[1],
    select: (selection) => [...byFile(selection), ...byTitle(selection, '-t', '--testNamePattern')],
    searches(project) {
      const config = configOf(project, /^vite(?:st)?\.config\.\w+$/);
      return /\b(?:projects|workspace)\b/.test(config)
        ? undefined
        : quotedIn(/\btest: *\{[^{}]*?\binclude: *\[([^\]]*)\]/.exec(config)?.[1]);
    },
  },
  {
    name: 'jest',
    format: 'JSON',
    start: 'jest',
    call: program(String.raw`jest(?:\.js)?|(?:react-scripts|craco|react-app-rewired) test`),
    replaced:
      / --outputFile[= ]\S+| (?:--(?:watch(?:All)?|json|ci|updateSnapshot)(?:=\w+)?|-u|(?:--bail|-b)(?:[= ]\d+)?)(?= |$)/g,
    withReport: (args, report) => `${args} --ci --bail=0 --watchAll=false --json --outputFile=${report}.json`,
    isolatesFiles: true,
    resident: { call: /jest(?:\.js)?$/ },
    forExperiments: (args) => [
      ...args.filter(
        (arg, at) => !/^(?:--bail|-b)(?:=|$)/.test(arg) && !/^(?:--bail|-b) \d+$/.test(`${args[at - 1]} ${arg}`),
      ),
      '--bail=0',
    ],
    extension: 'json',
    select: (selection) => [...byFile(selection, '--runTestsByPath'), ...byTitle(selection, '-t', '--testNamePattern')],
    searches: (project) =>
      quotedIn(/\broots"?: *\[([^\]]*)\]/.exec(configOf(project, /^(?:jest\.config\.\w+|package\.json)$/))?.[1])?.map(
        (root) => `${root.replace(/^(?:<rootDir>|\.)\/?|\/$/g, '') || '**'}/`,
      ),
  },
  {
    name: 'mocha',
    format: 'JSON',
    start: 'mocha',
    call: program(String.raw`_?mocha(?:\.js)?|ts-mocha`),
    replaced: / (?:--reporter(?:-options?)?|-R|-O)[= ]\S+| (?:--watch|-w|--bail|-b)(?= |$)/g,
    // On standard output, because Mocha before 9.1 cannot write this report to a file.
    withReport: (args) => `${args} --forbid-only --reporter json`,
    reportElsewhere: (_, settings) => /\boutput["']?\s*[=:]\s*["']?([^\s"',\]}]+)/.exec(settings)?.[1],
    diesOnLoad: true,
    needsAllFiles: true,
    stopsEarly: ['--bail'],
    exitCodeFor: (failures) => failures,
    select(selection) {
      const filter = byTitle(selection, '-g', '--grep', '-f', '--fgrep');
      return filter.length > 0 ? [...selection.args, ...filter] : undefined;
    },
    searches: (project, args) =>
      hasFile(project, /^\.mocharc|^test\/mocha\.opts$/) || /"mocha": *\{/.test(project.read('package.json'))
        ? undefined
        : [hasOption(args, '--recursive') ? 'test/' : 'test/*'],
  },
  {
    name: 'node:test',
    format: 'TAP',
    start: 'node --test',
    call: program(String.raw`(?:node|tsx)(?: \S+)*? --test`),
    replaced: / --test-reporter(?:-destination)?[= ]\S+| (?:--watch|--test-update-snapshots)(?= |$)/g,
    lastOption: '--test-reporter=tap',
    takesGlobs: true,
    withReport: (args) => args,
    // Node 20 matches one level's own title, and runs a group that matches whole. Its options must come first.
    select: ({ tests, args, options }) => [
      `"--test-name-pattern=^${anyOf(tests.map(({ name, groups }) => titlePattern(groups[0] ?? name)))}$"`,
      ...(fileArguments(tests) ? options : args),
      ...(fileArguments(tests) ?? []),
    ],
  },
  {
    name: 'tape',
    format: 'TAP',
    start: 'tape',
    call: program('tape'),
    takesGlobs: true,
    diesOnLoad: true,
    withReport(args, _, project) {
      const folder = ['test', 'tests'].find((name) => hasFile(project, new RegExp(`^${name}/`)));
      return args || (folder ? ` "${folder}/**/*.js"` : ' test.js');
    },
    select: ({ tests, options }) => fileArguments(tests) && [...options, ...(fileArguments(tests) ?? [])],
  },
  {
    name: 'ava',
    format: 'TAP',
    start: 'ava',
    call: program('ava'),
    replaced: / (?:--(?:watch|tap|verbose|update-snapshots)|-[wtuv])(?= |$)/g,
    withReport: (args) => `${args} --tap`,
  },
  {
    name: 'playwright',
    format: 'JSON',
    start: 'playwright test',
    call: program('playwright test'),
    replaced: / --reporter[= ]\S+| (?:--ui|--update-snapshots\S*|-u)(?= |$)/g,
    withReport: (args) => `${args} --forbid-only --reporter=json`,
    select: (selection) => [...selection.args, ...byTitle(selection, '-g', '--grep')],
  },
  {
    name: 'bun',
    format: 'JUnit',
    start: 'bun test',
    call: program('bun test'),
    replaced: / --reporter(?:-outfile)?[= ]\S+| (?:--watch|--update-snapshots|-u)(?= |$)/g,
    withReport: (args, report) => `${args} --reporter=junit --reporter-outfile=${report}.xml`,
    extension: 'xml',
    select: (selection) => [...byFile(selection), ...byTitle(selection, '-t', '--test-name-pattern')],
  },
  {
    name: 'deno',
    format: 'JUnit',
    start: 'deno test',
    call: program('deno test'),
    replaced: / --(?:reporter|junit-path)[= ]\S+| --watch(?= |$)/g,
    withReport: (args, report) => ` --junit-path=${report}.xml${args}`,
    extension: 'xml',
    select: (selection) => byFile(selection),
    // One file's wrong type would stop the tests of all the others.
    forExperiments: (args) =>
      args.some((arg) => /^--(?:no-)?check\b/.test(arg)) ? [...args] : ['--no-check', ...args],
    writingTo: (args, folder) =>
      args.some((arg) => /^(?:-[A-Z]*[AW][A-Z]*|--allow-(?:all|write))$/.test(arg))
        ? [...args]
        : [shellWord(`--allow-write=${folder}`), ...args],
  },
];

const SETUP = 'setupFiles(?:AfterEnv)?|globalSetup|passWithNoTests|testNamePattern|projects|reporters?';

export const SETTINGS: RunnerSettings[] = [
  {
    name: 'vitest',
    command: /\bvitest\b/,
    files: /^vite(?:st)?\.(?:[\w.]+\.)?(?:config|workspace)\.\w+$/,
    keys: `${SETUP}|include|exclude|includeSource|dir|root|workspace|allowOnly|retry|runner|dangerouslyIgnoreUnhandledErrors`,
  },
  {
    name: 'jest',
    command: /\b(?:jest|react-scripts)\b/,
    files: /^jest\.(?:[\w.]+\.)?config\.\w+$|^package\.json$/,
    keys: `${SETUP}|testMatch|testRegex|(?:test|module)PathIgnorePatterns|roots|rootDir|filter|runner|testRunner|testSequencer|testResultsProcessor|testFailureExitCode`,
  },
  {
    name: 'mocha',
    command: /\bmocha\b/,
    files: /^\.mocharc\.\w+$|^package\.json$/,
    keys: 'spec|ignore|exclude|f?grep|invert|extension|recursive|file|require|retries|reporter|dry-?[rR]un|pass-on-failing-test-suite',
  },
  {
    name: 'ava',
    command: /\bava\b/,
    files: /^ava\.config\.\w+$|^package\.json$/,
    keys: 'files|match|require|extensions|failWithoutAssertions',
  },
  {
    name: 'playwright',
    command: /\bplaywright\b/,
    files: /^playwright[\w.-]*\.config\.\w+$/,
    keys: 'testDir|testMatch|testIgnore|grep|grepInvert|retries|reporter|globalSetup|ignoreSnapshots|updateSnapshots',
  },
  {
    name: 'npm',
    command: /\b(?:npm|npx|pnpm)\b/,
    files: /^\.npmrc$/,
    keys: 'script-shell|node-options|if-present|ignore-scripts',
  },
];
