import type { GuardRules } from '../model/guard-rules.js';
import { DEFAULT_POLICY } from '../model/policy.js';
import { languageOf } from '../toolchains/table.js';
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
  /(?:[._-](?:test|spec|cy)|^test[_-].*|^tests?|(?:Tests?|IT))\.\w+$|^Test[A-Z].*\.java$|\.(?:feature|bats)$/;
const OTHER_CODE = /\.(?:scala|swift|exs?|dart|lua|sh|bash|bats|feature|t)$/;
const SUPPORT = /(?:^|[/._-])(?:helpers?|utils?|support|setup|common|lib|conftest|mod|__init__|config)(?:[/._-]|$)/i;
const SHELVED =
  /(?:^|\/)(?:[._][^_/][^/]*|(?:disabled?|skip(?:ped)?|old|archived?|attic|ignored?|quarantined?|backup|bak|broken|unused)(?:[_-]tests?)?)\//i;
export const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|spec|e2e)\//;

/** What a path says about a file's part in the tests. */
export class TestPaths {
  private readonly isListed: (path: string) => boolean;

  constructor({ tests, settings }: GuardRules) {
    const matchers = [DEFAULT_POLICY.tests, tests, settings.control?.testGlobs ?? []].map(globMatcher);
    this.isListed = (path) => matchers.some((matches) => matches(path));
  }

  /** A test, a fixture or a helper. */
  isAmongTests(path: string): boolean {
    return this.isListed(path) || (path.endsWith('.java') && TEST_NAME.test(fileNameOf(path)));
  }

  /** Code that can hold tests, or their assertions. */
  isTestCode(path: string): boolean {
    const isCode = languageOf(path) !== undefined || OTHER_CODE.test(path);
    return isCode && !FOREIGN.test(path) && !FIXTURE.test(path) && this.isAmongTests(path);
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
