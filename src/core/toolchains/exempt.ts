import { globMatcher } from '../util/globs.js';
import { fileNameOf } from '../util/source-text.js';
import { TOOLCHAINS } from './table.js';

const ALWAYS = ['**/*.{md,rst}', '{LICENSE,CHANGE}*', '.github/**', '.gitignore'];

/** What is no part of the program: pages, benchmarks, and the settings of other tools. A linter's are exempt only if no check runs it. */
const WHERE_PRESENT: [glob: string, linter?: RegExp][] = [
  ['docs/**'],
  ['{bench,benches,benchmark,benchmarks}/**'],
  ['**/*.bench.*'],
  ['.{vscode,idea,devcontainer}/**'],
  ['.editorconfig'],
  ['.{mailmap,git-blame-ignore-revs}'],
  ['{AUTHORS,CONTRIBUTORS,CODEOWNERS}'],
  ['.readthedocs.*'],
  ['.bumpversion.*'],
  ['{,.}renovate.json*'],
  ['.pre-commit-config.yaml', /pre-commit/],
  ['.flake8', /flake8|lint/],
  ['.golangci.*', /lint/],
];

/** `exempt` for a new config. It names only what the project has, and no folder that is a package itself. */
export function exemptIn(files: ReadonlySet<string>, commands: readonly string[]): string[] {
  const paths = [...files];
  const isOwnProject = (path: string): boolean =>
    path.includes('/') && TOOLCHAINS.some(({ packageFile }) => packageFile?.test(fileNameOf(path)));
  const present = WHERE_PRESENT.filter(([glob, linter]) => {
    const matches = paths.filter(globMatcher([glob]));
    return matches.length > 0 && !matches.some(isOwnProject) && !commands.some((command) => linter?.test(command));
  });
  return [...ALWAYS, ...present.map(([glob]) => glob)];
}
