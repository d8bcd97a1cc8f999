import { expect, test } from 'vitest';
import { concernsOf } from '../../src/core/render/concerns.js';
import { evidenceCheckRun } from '../../src/core/render/github-checks.js';
import { markdownSummary } from '../../src/core/render/markdown-summary.js';
import { html } from '../../src/core/render/page/html.js';
import { renderPage } from '../../src/core/render/page/page.js';
import { loadColouring } from '../../src/core/render/page/syntax.js';
import { renderReport } from '../../src/core/render/report.js';
import { PLAIN } from '../../src/core/render/style.js';
import { renderCheck } from '../../src/core/render/verdict.js';
import { diffLines } from '../../src/core/util/line-diff.js';
import { planned } from '../support/lab.js';

const tests = (...rows) => `const maths = require('../maths.js');\n${rows.join('\n')}\n`;
const BASE = {
  'maths.js': 'exports.add = function (a, b) {\n  return a - b;\n};\n',
  'app.css': 'a { color: red }\n',
  'test/add.test.js': tests("test('adds', () => {\n  equal(maths.add(2, 3), -1);\n});"),
};
const EDITS = {
  'maths.js':
    "exports.add = function (a, b) {\n  if (a === null) {\n    throw new Error('none');\n  }\n  return a + b;\n};\n",
  'app.css': 'a { color: blue }\n',
  'test/add.test.js': tests("test('adds', () => {\n  equal(maths.add(2, 3), 5);\n});"),
};
const DIFFERENCE = {
  file: 'maths.js',
  name: 'add',
  line: 2,
  call: 'add(null, 1)',
  before: '-1',
  after: 'throws',
  test: 'test()',
  test_file: 'test/add.test.js',
  untested: false,
};
const APPROVAL = { id: 'AP-1', covers: 'A finding', reason: 'It is meant', by: 'Test', signed_by: null };

const { verdict: plain } = await planned(BASE, EDITS);
const verdict = { ...plain, title: 'Add the numbers', differences: [DIFFERENCE], approvals: [APPROVAL] };

const reportOf = (judged) => renderReport({ verdict: judged, records: [], files: [], generatedAt: 'now' });
const pageOf = (judged) =>
  renderPage({
    verdict: judged,
    reasons: [],
    records: [],
    files: [],
    generatedAt: 'now',
    criteria: new Map(),
    current: new Set(),
    outputs: new Map(),
    diff: ['maths.js', 'app.css'].map((path) => ({
      path,
      hunks: [diffLines(BASE[path], EDITS[path])],
      linesLeftOut: 0,
    })),
  });

test('the summary for a pull request', () => {
  expect(markdownSummary(verdict).replace(/\b[0-9a-f]{7}\b/g, 'xxxxxxx')).toMatchInlineSnapshot(`
    "### PASS: Add the numbers

    ⚠️ **It passes, but 1 part is not verified.** Tested, 1/1 verified, 1 changed test, 1 approval. Parts: 1 proven, 1 not verified.

    <sub>At xxxxxxx, against xxxxxxx (main).</sub>

    #### Look at these

    - **Also changes:** add (maths.js:2)
      \`\`\`
      add(null, 1)   before: -1   now: throws
      \`\`\`
    - **Approved:** A finding. Reason: It is meant (AP-1, by Test, self-attested)
    - **Not verified:** app.css. No test checks this edit of a style sheet.
    - **Changed test:** "adds" (test/add.test.js:2). It fails on the new code without this edit.
      \`\`\`diff
      - equal(maths.add(2, 3), -1);
      + equal(maths.add(2, 3), 5);
      \`\`\`
    - **Gap:** maths.js:3. This statement never runs in a test. Add a test that gets here, and assert what it leads to.

    #### What its tests prove

    - ✅ adds (failed before, passes now)

    <details><summary>2 parts</summary>

    | Part | State | Tests, or why |
    | --- | --- | --- |
    | app.css | unmeasured, not verified | No test checks this edit of a style sheet. |
    | add (maths.js:2) | proven | "adds" |

    </details>"
  `);
});

test.each([
  ['the terminal', (judged) => renderCheck(judged, PLAIN)],
  ['the comment', (judged) => evidenceCheckRun(judged, new Map()).summary],
  ['the report', reportOf],
  ['the page', (judged) => pageOf(judged).replace(/.*<\/style>/s, '')],
])('%s has the title, and then the same places in the same order', (_, render) => {
  const text = render(verdict);
  const places = [
    'Add the numbers',
    'add(null, 1)',
    'It is meant',
    'app.css',
    'add(2, 3), -1',
    'add(2, 3), 5',
    'maths.js:3',
  ].map((each) => text.indexOf(each));
  expect([places.includes(-1), places]).toEqual([false, places.toSorted((a, b) => a - b)]);
  expect(text.split('add(2, 3), -1')).toHaveLength(2);
});

test('a PASS looks all green only if nothing is left unverified', () => {
  const whole = { ...plain, parts: plain.parts.filter(({ state }) => state === 'proven') };
  expect([plain, whole].map((each) => /<header class="(\w+)"/.exec(pageOf(each))[1])).toEqual(['waived', 'verified']);
  expect([plain, whole].map((each) => markdownSummary(each).includes('1 part is not verified'))).toEqual([true, false]);
});

test("on the page a part's state and tests stand just above its code", () => {
  const text = pageOf(verdict).replace(/.*<h2>The change|<[^>]+>/gs, '');
  expect(text).toMatch(/\(a, b\) \{✓proven add\s+Proven by &quot;adds&quot;\.− {2}return a - b;/);
  expect(text).toMatch(/unmeasured, not verified\s+No test checks this edit of a style sheet\.\s*−a \{ color: red/);
});

test('differences, gaps and changed tests are annotations at their lines', () => {
  const { annotations } = evidenceCheckRun(verdict, new Map());
  expect(annotations.map(({ path, line, title }) => `${path}:${line} ${title}`)).toEqual([
    'app.css:1 Not verified',
    'maths.js:2 It also changes',
    'test/add.test.js:2 An old test changed',
    'maths.js:3 Not executed',
    'maths.js:2 Executed',
  ]);
});

test('quoted code cannot leave its fence, and a title is no markup', () => {
  const before = '````\n# Heading\n/close';
  const text = markdownSummary({
    ...plain,
    title: '<b>@all</b>',
    changed_tests: [{ ...plain.changed_tests[0], before }],
  });
  expect(text).toContain('### PASS: &lt;b&gt;@&#8203;all&lt;/b&gt;');
  expect(text).toContain('  `````diff\n  - ````\n  - # Heading\n  - /close\n');
});

test('many gaps hide no warning, and the report still has them all', () => {
  const gaps = Array.from({ length: 30 }, (_, n) => ({
    kind: 'hollow',
    file: 'a.js',
    line: n + 1,
    message: 'M',
    fix: 'F',
  }));
  const many = { ...plain, gaps, warnings: [{ code: 'stub', message: 'It has a TODO' }] };
  expect(renderCheck(many, PLAIN)).toMatch(/a\.js:6\..*\nWarning: It has a TODO\n {2}… and 24 more/);
  expect(reportOf(many)).toMatch(/It has a TODO.*<details><summary>25 more.*a\.js:30\./s);
});

test('an old test is quoted from its own file, or from the helper that is named, and one edit once', async () => {
  const base = {
    'maths.js': 'exports.rate = () => 2;\n',
    'test/rate.js': 'exports.RATE = 2;\n',
    'test/a.test.js': tests(
      ...['one', 'two'].map((name) => `test('${name}', () => equal(maths.rate(), require('./rate.js').RATE));`),
    ),
    'test/b.test.js': tests('const OTHER = 1;', "test('other', () => equal(OTHER > 0, true));"),
  };
  const { verdict: changed } = await planned(base, {
    'maths.js': 'exports.rate = () => 3;\n',
    'test/rate.js': 'exports.RATE = 3;\n',
    'test/b.test.js': base['test/b.test.js'].replace('= 1', '= 7'),
  });
  expect(concernsOf(changed).filter(({ label }) => label === 'Changed test')).toMatchObject([
    {
      subject: '"one", "two" (test/a.test.js)',
      text: 'They fail on the new code without this edit of test/rate.js.',
      quote: { before: 'exports.RATE = 2;', after: 'exports.RATE = 3;' },
    },
  ]);
});

test('colours follow a comment over its lines, and lose no character', async () => {
  const colouring = await loadColouring();
  const lines = ['/* if', 'while */ const a = "<b>";', ''];
  const tokens = [...colouring('src/a.mjs', lines, [2]).values()];
  expect(tokens.map((line) => line.map(([text]) => text).join(''))).toEqual(lines);
  expect(tokens[1].filter(([, colour]) => colour)).toEqual([
    ['while */', 'comment'],
    ['const', 'keyword'],
    ['"<b>"', 'string'],
  ]);
  expect([colouring('a.unknown', lines, [1]).size, colouring('a.js', ['x'.repeat(3000)], [1]).size]).toEqual([0, 0]);
});

test('of a long file only the piece with a shown line is coloured, and a piece ends outside a function', async () => {
  const lines = Array.from({ length: 3000 }, (_, at) => [
    `def f${at}():`,
    '    """',
    '',
    '    if',
    '    """',
    '',
  ]).flat();
  const tokens = (await loadColouring())('a.py', lines, [9004]);
  expect([tokens.get(9004), tokens.size < 2000]).toEqual([[['    if', 'string']], true]);
});

test('the page shows code that looks like a CI command as it is, and no log obeys it', () => {
  expect(html`${'::Item::new()'} ${'##[error]'}`.source).toBe('&#58;:Item::new() #&#35;[error]');
});

test('a changed test past those that are quoted is not called gone', async () => {
  const expecting = (sum) => ({
    'test/add.test.js': tests(
      ...Array.from({ length: 201 }, (_, at) => `test('adds ${at}', () => equal(maths.add(${at}, 3), ${sum(at)}));`),
    ),
  });
  const { verdict: many } = await planned(
    { ...BASE, ...expecting((at) => at - 3) },
    { ...EDITS, ...expecting((at) => at + 3) },
  );
  expect(many.changed_tests.map(({ now }) => now === null)).toEqual(Array(201).fill(false));
  expect(many.changed_tests.filter(({ now }) => now === '')).toHaveLength(1);
});
