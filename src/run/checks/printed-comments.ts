import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { TestResult } from '../../core/test-reports/report.js';
import { tokensIn } from '../../core/test-reports/tokens.js';
import { language as javascript } from '../../core/toolchains/javascript/language.js';
import { MIB } from '../../core/util/limits.js';
import { decodeLoosely } from '../../core/util/text.js';

/** The start of the text that a call prints as a TAP comment. */
const PRINTED = /\.comment\(\s*["'`]([^"'`$\\\n]+)|\.(?:log|info|write)\(\s*["'`]# ([^"'`$\\\n]+)/g;

/** tape prints `t.comment('AC-2')` just as it prints a test's name. Only the source tells the two apart. */
export function withoutPrintedComments(tests: TestResult[], root: string, files: readonly string[]): TestResult[] {
  if (!tests.some(({ isAssertion }) => isAssertion)) return tests;
  const comments = files
    .filter(
      (file) =>
        javascript.files.test(file) && (statSync(join(root, file), { throwIfNoEntry: false })?.size ?? MIB) < MIB,
    )
    .flatMap((file) => Array.from(decodeLoosely(readFileSync(join(root, file))).matchAll(PRINTED)))
    .map(([, comment, logged = '']) => (comment ?? logged).trim())
    .filter((text) => tokensIn(text).length > 0);
  const isComment = (heading = ''): boolean =>
    comments.some((text) => heading.startsWith(text) && tokensIn(heading)[0]?.id === tokensIn(text)[0]?.id);
  return tests.map((test) =>
    test.isAssertion && isComment(test.groups.join(' > ')) ? { ...test, groups: [], isAssertion: false } : test,
  );
}
