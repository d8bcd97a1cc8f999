import type { GuardRules } from '../model/guard-rules.js';
import { DEFAULT_POLICY } from '../model/policy.js';
import { isCode, languageOf } from '../toolchains/table.js';
import { globMatcher } from '../util/globs.js';
import { fileNameOf } from '../util/source-text.js';

/** Other people's code, and what is built from ours. */
export const FOREIGN = /(?:^|\/)(?:node_modules|vendor|third_party|\.venv|\.yarn)\/|\.min\.js$|^\.pnp\./;
export const FIXTURE = /(?:^|\/)(?:_*(?:fixtures?|mocks|snapshots)_*|testdata|test-data)\//i;
/** Where a project that the tests use as input would be. */
export const DEEP_IN_TESTS = /(?:^|\/)(?:tests?|__tests__|spec)\/[^/]+\//;
export const DOCUMENT =
  /\.(?:mdx?|markdown|rst|adoc|html?)$|(?:^|\/)(?:readme|changelog)[^/]*$|(?:^|\/)docs?\/.*\.txt$/i;

const TEST_NAME =
  /(?:[._-](?:test|spec|cy)|^test[_-].*|^tests?|(?:Tests?|IT))\.\w+$|^Test[A-Z]\w*\.\w+$|\.(?:feature|bats)$/;
const SUPPORT = /(?:^|[/._-])(?:helpers?|utils?|support|setup|common|lib|conftest|mod|__init__|config)(?:[/._-]|$)/i;
const SHELVED =
  /(?:^|\/)(?:[._][^_/][^/]*|(?:disabled?|skip(?:ped)?|old|archived?|attic|ignored?|quarantined?|backup|bak|broken|unused)(?:[_-]tests?)?)\//i;
export const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|spec|e2e)\//;

/** The default globs also match source, such as `api_spec.py` or `src/e2e/`. These places are only ever meant for tests. */
const TEST_PLACE =
  /(?:^|\/)(?:tests?|testdata|step_definitions|__\w+__|[^/]*\.Tests)\/|^(?!(?:.*\/)?(?:src|lib|app)\/).*\b(?:e2e|cypress|spec)\/|\.(?:test|spec|cy)\.|\.feature$/;
const HELPER_NAME = /^test[_-](?:helpers?|utils?|support|setup)\./;

export const hasTestName = (path: string): boolean =>
  TEST_NAME.test(fileNameOf(path)) && !SUPPORT.test(fileNameOf(path));

/** What a path says about a file's part in the tests. */
export class TestPaths {
  private readonly isListed: (path: string) => boolean;
  private readonly isInPolicy: (path: string) => boolean;
  private readonly hasOwnGlobs: boolean;

  constructor({ tests, settings }: Pick<GuardRules, 'tests' | 'settings'>) {
    this.isInPolicy = globMatcher(tests);
    this.hasOwnGlobs = tests.join() !== DEFAULT_POLICY.tests.join();
    const matchers = [DEFAULT_POLICY.tests, tests, settings.control?.testGlobs ?? []].map(globMatcher);
    this.isListed = (path) => matchers.some((matches) => matches(path));
  }

  /** How far a path alone shows that a file belongs to the tests. */
  claimOf(path: string): 'sure' | 'likely' | undefined {
    const isOnlyForTests = languageOf(path)?.onlyForTests?.test(path) === true;
    if (this.hasOwnGlobs) return this.isInPolicy(path) ? 'sure' : undefined;
    if (!isOnlyForTests && !this.isInPolicy(path)) return undefined;
    return isOnlyForTests || TEST_PLACE.test(path) || HELPER_NAME.test(fileNameOf(path)) ? 'sure' : 'likely';
  }

  /** Whether a guard should protect a file as a test, a fixture or a helper. No setting of policy narrows this. */
  isAmongTests(path: string): boolean {
    return this.isListed(path) || languageOf(path)?.onlyForTests?.test(path) === true;
  }

  /** Code that can hold tests, or their assertions. */
  isTestCode(path: string): boolean {
    return isCode(path) && !FOREIGN.test(path) && !FIXTURE.test(path) && this.isAmongTests(path);
  }

  /** Whether a file that declares no test is still one: a script that fails by itself, and is not a helper. */
  looksLikeTest(path: string, text: string, asserts: boolean): boolean {
    if (TEST_NAME.test(fileNameOf(path))) return !SUPPORT.test(fileNameOf(path));
    const isModule = /^\s*(?:export |module\.exports|exports\.|package )/m.test(text);
    return !isModule && !SUPPORT.test(path) && (asserts || (text.trim() !== '' && !DEEP_IN_TESTS.test(path)));
  }

  /** Whether a runner that found a test file at one path will find it at another. */
  staysInReach(from: string, to: string): boolean {
    const loses = (pattern: RegExp, part = (path: string): string => path): boolean =>
      pattern.test(part(from)) && !pattern.test(part(to));
    if (!this.isTestCode(to) || (SHELVED.test(to) && !SHELVED.test(from))) return false;
    const ownRule = languageOf(to)?.staysInReach;
    if (ownRule) return ownRule(from, to);
    return to.includes('__tests__/') || !loses(TEST_NAME, fileNameOf);
  }
}

/** Settings and tools import the tests' helpers, and are no part of the program. */
export const TOOLING =
  /\.(?:config|conf|setup|\w*rc|stories|bench)\.\w+$|^(?:\.|(?:setup|bench)\.)|^(?:scripts|tools|docs?|examples?|bench\w*)\//;
