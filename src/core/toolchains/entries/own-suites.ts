// Takes a project's own entry apart: the calls of one toolchain's runners, and checks for all else that it does.

import { EXIT_CODE } from '../../model/runners.js';
import { isPresent } from '../../util/collections.js';
import { entered } from '../../util/source-text.js';
import { callOf } from '../common/command.js';
import { stepsOf, unquoted } from '../common/shell.js';
import type { FoundCheck, Project } from '../project.js';
import type { Runner } from '../toolchain.js';
import type { Entry } from './entry.js';
import { justEntry } from './just.js';
import { makeEntry } from './make.js';

export interface OwnSuite {
  runner: Runner;
  /** All that comes before its program: earlier steps, a `cd` and variables. It is empty, or ends in a space. */
  lead: string;
  /** The words that start it, and its arguments. */
  start: string;
  args: string[];
  /** The way back from its folder. It is empty, or ends in a slash. */
  up: string;
}

export interface OwnSuites {
  entry?: Entry;
  suites: OwnSuite[];
  /** The runner that an entry calls once, if it has to be called whole. A variable can still ask that for a report. */
  wholeOf?: Runner;
  checks: FoundCheck[];
  notes: string[];
}

/** A command that works outside the entry. `up` is the way back from the folder that it runs in. */
type Standalone = (words: readonly string[], up: string) => string;

const NEEDLESS =
  /^(?:echo|printf|true|rm|open|set|go (?:clean|version|mod (?:download|tidy)|tool cover|install|get)|(?:\S*python\S* -m )?(?:coverage (?!run)|codecov|coveralls)\S*|(?:uv|poetry) sync|(?:source|\.) \S*activate|\S*python\S* (?:-V|--version)|(?:\S+ ){1,3}install|npm ci)(?: |$)/;
const REWRITES =
  /^(?:\S+ ){0,3}(?:fmt|format|black|isort|gofmt|goimports)(?: |$)(?!.*--(?:check|diff)|-[ld]\b)|--fix\b| -w /;
const EXAMINES =
  /(?:^|[ /])(?:\w*lint|golangci-lint|vet|staticcheck|clippy|gofmt|fmt|ruff|flake8|pycodestyle|black|isort|bandit|(mypy|pyright))(?: |$)/;
/** Such as `${ARGS}`, with which somebody runs only some of the tests. */
const ADDED_BY_CALLER = /^\$\{\w+\}$/;
const HAS_THRESHOLD = /fail-under/;
/** The runner is then out of reach: it is in a container, or needs rights that a check should not have. */
const OUT_OF_REACH = /(?:^|[\s;&(])(?:docker(?:-compose)?|podman|sudo|vagrant)\s/;
/** A package's own tests are found from its package.json. */
const OF_ANOTHER_TOOLCHAIN =
  /^(?:npm|pnpm|yarn|bun) (?:\S+ )*?(?:run )?test\b|^(?:\S*\/)?(?:go|cargo|dotnet|mvnw?|gradlew?) (?:\S+ )*?test\b|(?:^|[ /])(?:py\.?test|jest|vitest|mocha|tox|nox)(?: |$)/;

export const recipeEntries = (project: Project): Entry[] => [makeEntry(project), justEntry(project)].filter(isPresent);

export function wholeCheck({ whole, source }: Entry, command = whole): FoundCheck {
  return { name: 'test', type: 'test', runner: EXIT_CODE, command, what: `${source}, judged by its exit code` };
}

/** A pipe into a program that only formats the output does not belong in a check. */
const plain = (line: string): string => line.replace(/\s*(?:2>&1\s*)?\|\s*(?:tee|tparse|gotestfmt|cat)\b[^&|;]*$/, '');
/** Where a command runs, and with which variables, must be beyond doubt. */
const isSimple = (line: string): boolean =>
  !line.includes('--env-file') &&
  stepsOf(plain(line)).every(
    ({ joiner, words: [program, folder = ''] }) =>
      /^(?:&&|)$/.test(joiner) && program !== 'pushd' && (program !== 'cd' || /^(?!.*\.\.)[\w.][\w./-]*$/.test(folder)),
  );

function takeApart(entry: Entry, runners: readonly Runner[], standalone: Standalone): OwnSuites {
  const found: OwnSuites = { entry, suites: [], checks: [], notes: [] };
  const earlier: string[] = [];
  for (const line of entry.lines) {
    let folder = '';
    const exported: string[] = [];
    for (const { words } of stepsOf(plain(line))) {
      const at = words.findIndex((word) => !/^\w+=|^(?:env|export|time)$/.test(word));
      const variables = words.slice(0, at < 0 ? undefined : at).filter((word) => word.includes('='));
      const up = folder.replace(/[^/]+/g, '..');
      // An entry's $PWD is the project's folder.
      const fromRoot = (word: string): string => (up ? word.replaceAll('$PWD', `$PWD/${up.slice(0, -1)}`) : word);
      const own = words.slice(at).flatMap((word) => (/^\d?>/.test(word) ? [] : [fromRoot(word)]));
      const text = own.join(' ');
      const enter = folder ? `cd ${folder.slice(0, -1)} && ` : '';
      const lead = enter + [...entry.variables, ...exported, ...variables].map((each) => `${fromRoot(each)} `).join('');
      const runner = runners.find((each) => callOf(text, each));
      const call = runner && callOf(text, runner);
      const [examines, checksTypes] = EXAMINES.exec(text) ?? [];
      if (HAS_THRESHOLD.test(text))
        found.notes.push(`No check measures coverage, so none has the threshold of ${entry.source}.`);
      if (at < 0) exported.push(...variables);
      else if (own[0] === 'cd') folder = entered(folder, unquoted(own[1] ?? ''));
      else if (runner && call) {
        const before = earlier.map((step) => `${step} && `).join('');
        // An experiment must know a test's path when it sees one.
        const args = call.args.flatMap((arg) => (ADDED_BY_CALLER.test(arg) ? [] : [arg.replace(/^\$PWD\/(?=.)/, '')]));
        found.suites.push({ runner, lead: before + lead, start: call.before, args, up });
      } else if (NEEDLESS.test(text) || REWRITES.test(text) || OF_ANOTHER_TOOLCHAIN.test(text)) continue;
      else {
        const command = lead + standalone(own, up);
        const type = checksTypes ? 'typecheck' : 'lint';
        if (examines) found.checks.push({ name: type, type, command, what: `a step of ${entry.source}` });
        else if (found.suites.length > 0) found.checks.push(wholeCheck(entry, [...earlier, command].join(' && ')));
        else earlier.push(folder ? `(${command})` : command);
      }
    }
  }
  // It runs tests in some way of its own.
  if (found.suites.length === 0)
    found.checks = earlier.length > 0 ? [wholeCheck(entry, standalone(entry.whole.split(' '), ''))] : [];
  return found;
}

/** The first entry that calls one of some runners or, if none does, the first that runs anything. */
export function ownSuites(
  entries: readonly Entry[],
  runners: readonly Runner[],
  standalone: Standalone = (words) => words.join(' '),
): OwnSuites {
  const all = entries.map((entry): OwnSuites => {
    const none = { suites: [], checks: [], notes: [] };
    if (entry.lines.some((line) => OUT_OF_REACH.test(line)))
      return { ...none, notes: [`"${entry.whole}" uses containers or sudo, so no check is made from it.`] };
    if (entry.isExact && entry.lines.every(isSimple)) return takeApart(entry, runners, standalone);
    const calling = entry.lines.flatMap((line) =>
      runners.flatMap((runner) => (runner.call.test(line) ? [{ runner, line }] : [])),
    );
    if (calling.length === 0 && entry.lines.some((line) => OF_ANOTHER_TOOLCHAIN.test(line))) return none;
    const [{ runner, line = '' } = {}, second] = calling;
    // tox and nox make a new environment for each run, and keep variables out of it.
    const canReport = runner && !second && !entry.installs && !/[|>]|\b(?:for|while|xargs) /.test(line);
    const check = wholeCheck(entry, standalone(entry.whole.split(' '), ''));
    return { ...none, entry, checks: [check], ...(canReport && { wholeOf: runner }) };
  });
  return (
    all.find(({ suites }) => suites.length > 0) ??
    all.find(({ wholeOf }) => wholeOf) ??
    all.find(({ checks }) => checks.length > 0) ?? { suites: [], checks: [], notes: all.flatMap(({ notes }) => notes) }
  );
}

/** Some arguments without those that match. A match of `withValue` takes the next word along, unless it has its value. */
export function withoutOptions(args: readonly string[], alone: RegExp, withValue: RegExp): string[] {
  const takesNext = (arg = ''): boolean => withValue.test(arg) && !arg.includes('=');
  return args.filter((arg, at) => !alone.test(arg) && !withValue.test(arg) && !takesNext(args[at - 1]));
}

/** The usual check beside an entry that is called whole gets that entry's variables, as far as they are known. */
export const leadOf = ({ entry }: OwnSuites): string => (entry?.variables ?? []).map((each) => `${each} `).join('');

export const fromEntry = (what: string, { entry }: OwnSuites): string =>
  entry ? `${what}, from ${entry.source}` : what;
