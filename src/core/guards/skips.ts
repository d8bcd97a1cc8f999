import { groupBy } from '../util/collections.js';
import { clip } from '../util/phrases.js';
import type { Hit } from './inputs.js';
import type { Language } from './languages.js';
import { addedMarkers, type Marker } from './markers.js';
import type { Succession, TestFile } from './test-files.js';
import { TEST_FOLDER } from './test-paths.js';
import { lineFinder, squeezed } from './text.js';

const RUNNER = String.raw`(?<![\w$.])(?:it|test|describe|suite|context|specify|bench|tap|tape|t|st|ctx|this|testInfo|Deno\.test|QUnit)`;
const SWITCH = 'skip|only|todo|skipIf|runIf|fixme|fails|failing|pending';

const SKIPS: Record<Language, RegExp> = {
  js: new RegExp(
    [
      String.raw`${RUNNER}(?:\s*\.\s*(?:each|for|concurrent|sequential|serial|parallel|describe))*\s*\??\.\s*(?:${SWITCH})\b(?!\s*=[^=])`,
      String.raw`(?<![\w$.])test\.fail(?=\(\s*(?:\)|"[^"]*"\s*,))`,
      String.raw`(?<![\w$.]|function )[xf](?:it|test|describe|context|specify)(?=\s*\(\s*"|\.each)`,
      String.raw`(?<![\w$.])(?:it|test|describe)\s*\["[^"]*"\]`,
      String.raw`(?<![\w$.])(?:skip|pending)(?=\(\s*(?:"[^"]*")?\))`,
      // An option of node:test or tape, and a test that returns before it starts.
      String.raw`\b(?:skip|only|todo)\s*:(?!\s*(?:false|undefined)\b)(?<=\b(?:it|test|describe|suite)\(\s*"[^"]{0,500}"\s*,\s*\{[^{}]{0,200})`,
      String.raw`\breturn(?=(?:\s*;|[ \t]*\r?\n)\s*(?![\s}]|case\b|default\b|(?:async )?function\b))(?<=[;{}]\s*return|[^\s)](?<!else)[ \t]*\r?\n\s*return|\bif\s*\([^()]{0,80}process\.env[^()]{0,80}\)\s*return)`,
      String.raw`(?<![^\n])process\.exit\(0?\)|\bif\s*\(\s*false\s*\)`,
    ].join('|'),
    'g',
  ),
  python:
    /@?\b(?:pytest\.)?mark\.(?:skip(?:if)?|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)(?=\()|@(?:unittest\.)?(?:skip(?:If|Unless)?|expectedFailure)\b|\bself\.skipTest\b|\braise +(?:unittest\.)?SkipTest\b|\b__test__ *= *False|\breturn(?= *\r?\n\s*?(?<=\n) {4}(?![ @]|def |async )\S)(?<=\n {4}return)|\breturn(?= *\r?\n\s*?(?<=\n) {8}\S)(?<=\n {8}return)|\bif False:|(?<![^\n])(?:sys\.exit|os\._exit)\(0?\)/g,
  go: /\b(?:[tbf]|tb|tt|T\(\))\.Skip(?:f|Now)?(?=\()|\b[XPF](?:It|Describe|Context)(?=\(")|\breturn(?=\s*\n\t\w)(?<=\n\treturn)|\bif false\b|\bos\.Exit\(0\)/g,
  rust: /#\[(?:ignore\b|cfg_attr\([^\]]{0,200}\bignore\b)|#!?\[cfg\((?:any\(\)|FALSE|false|never|all\(test,[^\]]{0,200}\))\)\]|#\[should_panic\b/g,
  java: /@(?:[\w.]+\.)?(?:Disabled\w*|Ignore|Enabled(?:If|On|For)\w*)\b|\b(?:assume(?:True|False|That)|Assumptions\.abort)(?=\()|\benabled *= *false(?<=@Test\([^)]{0,200})/g,
};

/** `{ skip: !hasSymbols }`, as opposed to `{ skip: true }` or a reason. */
function isConditional(code: string, at: number): boolean {
  return /^skip\s*:\s*(?!true\b|![01]\b|!false\b)[!(a-zA-Z_]/.test(code.slice(at, at + 40));
}

/** `unmatched` are the tests that the file's other version lacks, and `additions` those that take no test's place. */
function skipsOf(
  file: TestFile | undefined,
  hadTests: boolean,
  unmatched: ReadonlySet<string>,
  additions: ReadonlySet<string>,
): Marker[] {
  // A source file can be called test.js too.
  if (
    !file?.source ||
    !file.tests ||
    (file.tests.all.length === 0 && !TEST_FOLDER.test(file.path) && /(?:^|\/)tests?\.\w+$/.test(file.path))
  )
    return [];
  const { language, code, text, comments } = file.source;
  const { tests } = file;
  const lineOf = lineFinder(code);
  const found = Array.from(code.matchAll(SKIPS[language]), ({ 0: match, index }) => ({
    at: index,
    what: squeezed(text.slice(index, index + match.length)),
  })).filter(({ what }) => !/^\w+ ?\[/.test(what) || /skip|only|todo/.test(what));
  const constraints =
    language === 'go' ? comments.filter((comment) => /^\/\/ ?(?:go:build|\+build) /.test(comment.text)) : [];
  // A build tag on a new file takes no test away.
  const tags = constraints.filter((tag) => hadTests || /\bignore\b/.test(tag.text));
  const isPartOfNewTest = (at: number): boolean =>
    code.startsWith('#[should_panic', at)
      ? additions.has(tests.below(at))
      : code.startsWith('#[cfg(all', at)
        ? !hadTests
        : isConditional(code, at) && additions.has(tests.around(at));
  // A new test that is skipped only where it cannot run removes nothing.
  const skips = found.filter(({ at }) => !isPartOfNewTest(at));
  return [...skips, ...tags.map((tag) => ({ at: tag.at, what: squeezed(tag.text) }))].map(({ at, what }) => {
    const test = /^[@#]|^enabled/.test(what) ? tests.below(at) : tests.around(at);
    const marker = what === 'return' ? 'an early return' : what.replace(/^#\[\w+$/, '$&]').replace(/ ?:$/, ' option');
    return {
      file: file.path,
      line: lineOf(at),
      message: `${marker} was added${test ? ` to "${clip(test, 80)}"` : ''}`,
      exact: `${what} ${test}`,
      // Renaming a skipped test does not skip anything new.
      loose: unmatched.has(test) ? what : undefined,
    };
  });
}

/** A function that is still there, and is no test any more: it lost its attribute, or the start of its name. */
function retiredTests({ before, after }: Succession, gone: ReadonlySet<string>): Hit[] {
  if (!before?.source || !after?.source || after.source.language === 'js' || gone.size === 0) return [];
  const functionsOf = (code: string): RegExpExecArray[] => [...code.matchAll(/\b(?:def|func|fn|void|class) +(\w+)/g)];
  const stemOf = (name: string): string =>
    name.toLowerCase().replace(/^(?:_|x|skip(?:ped)?|disabled?|no|old)*(?:test)?_*/, '');
  const isAnnotated = after.source.language === 'rust' || after.source.language === 'java';
  const known = new Set([
    ...(after.tests?.all ?? []).map(({ name }) => name),
    ...functionsOf(before.source.code).flatMap(([, name = '']) => (isAnnotated && gone.has(name) ? [] : [name])),
  ]);
  const stems = new Map([...gone].map((name) => [stemOf(name), name]));
  const lineOf = lineFinder(after.text);
  const calls = groupBy(after.source.code.match(/\b\w+(?=\()/g) ?? [], (name) => name);
  return functionsOf(after.source.code).flatMap(({ 1: name = '', index }) => {
    const was = known.has(name) ? undefined : stems.get(stemOf(name));
    // Its own declaration is one of the calls.
    const isCalled = (calls.get(name)?.length ?? 0) > 1;
    return was && !isCalled
      ? [
          {
            rule: 'R2',
            file: after.path,
            line: lineOf(index),
            message: `"${was}" is no longer declared as a test`,
            identity: was,
          },
        ]
      : [];
  });
}

/** R2: a test that no longer runs, or that keeps the others from running. */
export function skipHits(successions: readonly Succession[]): Hit[] {
  const retired: Hit[] = [];
  const markers = successions.map((succession): [Marker[], Marker[]] => {
    const { before, after } = succession;
    const [had, has] = [before, after].map((file) => new Set(file?.tests?.all.map(({ name }) => name))) as [
      Set<string>,
      Set<string>,
    ];
    const [gone, fresh] = [
      new Set([...had].filter((name) => !has.has(name))),
      new Set([...has].filter((name) => !had.has(name))),
    ];
    const old = new Set(before?.assertions.map(({ text }) => text));
    const own = groupBy(after?.assertions ?? [], ({ test }) => test);
    const isRenamed = (name: string): boolean =>
      gone.size > 0 && (own.get(name) ?? []).every(({ text }) => old.has(text));
    const additions = new Set([...fresh].filter((name) => !isRenamed(name)));
    retired.push(...retiredTests(succession, gone));
    return [skipsOf(before, true, gone, new Set()), skipsOf(after, had.size > 0, fresh, additions)];
  });
  return [...addedMarkers('R2', markers), ...retired];
}
