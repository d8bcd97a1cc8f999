import type { TestResult } from '../test-reports/report.js';
import { titleOf } from '../test-reports/report.js';
import type { Source } from '../toolchains/syntax/language.js';
import { withoutComments } from '../toolchains/syntax/lookup.js';
import { groupBy, likeness } from '../util/collections.js';
import { diffLines } from '../util/line-diff.js';
import type { TestEdit, TestFileEdit } from './changed-tests.js';
import { leavesOf, sharedCodeOf } from './changed-tests.js';

// What has become of the base's tests.

const wordsOf = (text: string): string[] =>
  text
    .replace(/(?:(?<![a-zA-Z\d])[Aa]|(?<=[a-z])A)[Cc][-_]?\d+/g, ' ')
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

export interface ReportedTest {
  test: TestResult;
  edit: TestEdit | undefined;
}

const SIMILAR_NAME = 0.5;
const SIMILAR_BODY = 0.85;

/** Which of the target's new tests an old one has become. A name that only gained or lost an id is no guess. */
export function successorOf(
  old: ReportedTest,
  candidates: readonly ReportedTest[],
): (ReportedTest & { isGuess: boolean }) | undefined {
  const nameOf = ({ test }: ReportedTest): string[] =>
    wordsOf(test.isAssertion ? titleOf(test) : test.name).filter((word) => word !== 'test');
  const titleWords = ({ test }: ReportedTest): string => wordsOf(titleOf(test)).join();
  const same = candidates.find((each) => titleWords(each) === titleWords(old));
  if (same) return { ...same, isGuess: false };
  const scoreOf = (each: ReportedTest): number =>
    Math.max(
      // The cases of one table have one name in the source.
      old.edit && old.edit.title === each.edit?.title ? 1 : 0,
      likeness(nameOf(old), nameOf(each)) / SIMILAR_NAME,
      likeness(wordsOf(old.edit?.body ?? ''), wordsOf(each.edit?.body ?? '')) / SIMILAR_BODY,
    );
  const [best] = candidates.map((each) => ({ each, score: scoreOf(each) })).sort((a, b) => b.score - a.score);
  return best && best.score >= 1 ? { ...best.each, isGuess: true } : undefined;
}

const isSubsequence = (few: readonly string[], many: readonly string[]): boolean =>
  many.reduce((found, word) => found + Number(word === few[found]), 0) >= few.length;

/** Whether test code replaces a member of something that its file imports, in a way that lasts beyond that test. */
export function replacesImport(source: Source, code = source.code): boolean {
  const imported = new Set(
    source.text
      .match(/^.*\b(?:import|require)\b.*/gm)
      ?.join()
      .match(/\w+/g),
  );
  if (/\bpatch\b.*\.start\(\)/.test(code)) return true;
  return [
    ...code.matchAll(
      /(?<![\w.])(\w+)(?:\.\w+)+ *=[^=>]|(?<![\w.])(?:setattr|Object\.(?:assign|defineProperty))\((\w+)/g,
    ),
  ].some(([, owner, first]) => imported.has(owner ?? first ?? ''));
}

export const importsIn = ({ text, language }: Source): string[] => text.match(language.importStatements ?? /$^/) ?? [];

export const KEYWORD = /^(?:const|let|var|import|from|require|as|type|use|static)$/;

/** Whether a name that a file imported before now comes from another module. */
export function rebindsImport(before: Source, after: Source): boolean {
  const bindingsOf = (source: Source): [name: string, module: string][] =>
    importsIn(source).flatMap((statement) => {
      const [module = ''] = source.language.importsOf?.(statement.trim()) ?? [];
      const names = statement.replace(/(["']).*\1/, '').match(/[\w$]+/g) ?? [];
      const isOfPath = (name: string): boolean => module.split('/').slice(0, -1).includes(name);
      return names.filter((name) => !KEYWORD.test(name) && !isOfPath(name)).map((name) => [name, module]);
    });
  const had = groupBy(bindingsOf(before), ([name]) => name);
  return bindingsOf(after).some(([name, module]) => had.get(name)?.every(([, old]) => old !== module));
}

/** Whether a file only gained tests, and what those import, and none of them can have changed what the others see. */
export function onlyGainedTests({ before, after }: TestFileEdit, isAllTests: boolean): boolean {
  if (!before || !after || rebindsImport(before, after)) return false;
  const had = new Set(leavesOf(before).map(({ body }) => body));
  if (
    leavesOf(after).some(
      ({ body }) => !had.has(body) && (after.language.lastingMock?.test(body) || replacesImport(after, body)),
    )
  )
    return false;
  const bodies = new Set(leavesOf(after).map(({ test, body }) => test.name + body));
  const [old = [], now = []] = [before, after].map((source) => withoutComments(source).match(/\w+/g) ?? []);
  return (
    leavesOf(before).every(({ test, body }) => bodies.has(test.name + body)) &&
    sharedCodeOf(before, isAllTests) === sharedCodeOf(after, isAllTests) &&
    (!isAllTests || isSubsequence(old, now))
  );
}

const MOST_LINES = 12;

function excerpt(lines: readonly string[]): string {
  const filled = lines.filter((line) => line.trim() !== '');
  const shared = filled.reduce(
    (least, line) => Math.min(least, line.length - line.trimStart().length),
    Number.POSITIVE_INFINITY,
  );
  const shown = filled.map((line) => line.slice(shared).trimEnd().slice(0, 300));
  return [...shown.slice(0, MOST_LINES), ...(shown.length > MOST_LINES ? ['…'] : [])].join('\n');
}

/** The lines in which some texts differ, before and now. Where a side has none, it is given whole if `isShort`. */
export function differenceOf(pairs: readonly [before: string, now: string][], isShort: boolean): [string, string] {
  const lines = pairs.flatMap(([before, now]) => diffLines(before, now));
  const [gone = [], fresh = []] = ['removed', 'added'].map((wanted) => lines.filter(({ kind }) => kind === wanted));
  const isWhole = isShort && (gone.length === 0 || fresh.length === 0);
  const side = (without: string, own: typeof lines): string =>
    excerpt((isWhole ? lines.filter(({ kind }) => kind !== without) : own).map(({ text }) => text));
  return [side('added', gone), side('removed', fresh)];
}
