import { EXIT_CODE } from '../model/runners.js';
import { fileNameOf } from '../util/source-text.js';
import { cmake } from './cmake.js';
import { callOf } from './common/command.js';
import { OTHER_VERSIONS } from './common/versions.js';
import { dotnet } from './dotnet.js';
import { go } from './go/index.js';
import { java } from './java/index.js';
import { javascript } from './javascript/index.js';
import { php } from './php.js';
import { python } from './python/index.js';
import { ruby } from './ruby.js';
import { rust } from './rust/index.js';
import type { Comparing } from './syntax/comparing.js';
import type { Language, Parsing } from './syntax/language.js';
import type { Packages, Runner, Toolchain, Versions } from './toolchain.js';

export const TOOLCHAINS: readonly Toolchain[] = [javascript, python, go, rust, java, ruby, php, dotnet, cmake];

const LANGUAGES = TOOLCHAINS.flatMap(({ languages }) => languages);
const RUNNERS = TOOLCHAINS.flatMap(({ runners }) => runners);

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ files }) => files.test(path));
}

/** The runner that a check names or, if it names none, the one that its command calls. */
export function runnerOf({ runner, command }: { runner?: string | undefined; command: string }): Runner | undefined {
  if (runner === EXIT_CODE) return undefined;
  return RUNNERS.find((each) => (runner ? each.name === runner : callOf(command, each)));
}

/** The toolchain that a file lists dependencies for. */
export function ecosystemOf(path: string): (Packages & { name: string }) | undefined {
  const toolchain = TOOLCHAINS.find(({ packages }) => packages?.manifest.test(path));
  return toolchain?.packages && { ...toolchain.packages, name: toolchain.name };
}

const VERSIONS = [...TOOLCHAINS.flatMap(({ versions = [] }) => versions), ...OTHER_VERSIONS];

export const versionsIn = (path: string): Versions | undefined => VERSIONS.find(({ file }) => file.test(path));

/** Those of ecosystems that have no toolchain. */
const OTHER_LOCKFILES = /^(?:flake|Podfile|mix|pubspec|stack\.yaml|MODULE\.bazel|Chart|renv)\.lock$/;

export function isLockfile(path: string): boolean {
  return (
    OTHER_LOCKFILES.test(fileNameOf(path)) ||
    TOOLCHAINS.some(({ packages }) => packages?.lockfile?.test(fileNameOf(path)))
  );
}

/** The toolchains that a check may use: its runner's or, if that is not known, all. */
export function toolchainsOf(check: Parameters<typeof runnerOf>[0]): readonly Toolchain[] {
  const runner = runnerOf(check);
  return TOOLCHAINS.filter(({ runners }) => !runner || runners.includes(runner));
}

/** Undefined for a file that no grammar reads. */
export function grammarParsingOf(path: string): Parsing | undefined {
  const parsing = languageOf(path)?.parsing;
  return parsing && 'grammars' in parsing ? parsing : undefined;
}

export const grammarNameOf = (path: string): string | undefined =>
  Object.entries(grammarParsingOf(path)?.grammars ?? {}).find(([, files]) => files.test(path))?.[0];

/** All that the package ships. */
export const GRAMMARS = [
  'bash',
  ...LANGUAGES.flatMap(({ parsing }) => ('grammars' in parsing ? Object.keys(parsing.grammars) : [])),
];

/** Code in a language that has no toolchain. Its tests can run, and nothing can be read or altered in it. */
const OTHER_CODE =
  /\.(?:scala|groovy|fs|vb|swift|c|cc|cpp|cxx|cu|h|hpp|mm?|astro|coffee|elm|erl|exs?|dart|lua|hs|ml|nim|zig|jl|[rR]|p[lm]|pyx|sol|clj[sc]?|sh|bash|zsh|ps1|bats|feature|t)$/;

export const isCode = (path: string): boolean => languageOf(path) !== undefined || OTHER_CODE.test(path);

/** Whether a failure only says that a name does not exist. */
export const lacksName = (message = ''): boolean =>
  LANGUAGES.some(({ missingName }) => missingName?.test(message.slice(0, 20_000)));

/** Whether a failure is a crash on a value that is not there. */
export const lacksValue = (message = ''): boolean =>
  LANGUAGES.some(({ missingValue }) => missingValue?.test(message.slice(0, 20_000)));

/** Whether a failure only says that a test which is marked to fail has passed. */
export const isUnexpectedPass = (message = ''): boolean =>
  LANGUAGES.some(({ unexpectedPass }) => unexpectedPass?.test(message.slice(0, 2000)));

export const FORCED_VARIABLES: Record<string, string> = Object.assign(
  {},
  ...TOOLCHAINS.map(({ variables }) => variables),
);

/** Undefined for a file whose old and new behaviour cannot be compared. */
export const comparingOf = (path: string): Comparing | undefined => grammarParsingOf(path)?.functions?.comparing;
