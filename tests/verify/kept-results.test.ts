import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { NODE_TEST } from '../support/suites.js';

const testFile = (body) =>
  `const { equal } = require('node:assert');\nrequire('node:test')('total', () => { ${body} });\n`;
const shop = (fee, discount) =>
  `const { isSale } = require('./sale.js');\nexports.fee = () => ${fee};\nexports.discount = () => ${discount};\nexports.total = () => exports.fee() - (isSale() ? 5 : exports.discount());\n`;
const TOTAL = "equal(require('../shop.js').total(), 15);";

/** A verified change of two functions. Its test proves `discount` only while there is no sale. */
function verified({ isSale = 'false', files = {}, config = {}, body = TOTAL } = {}) {
  const box = Sandbox.adopted({
    config: { checks: { unit: NODE_TEST }, reuse: true, plans: 'optional', exempt: ['**/*.md'], ...config },
    files: {
      'README.md': '# Shop\n',
      'other.js': 'exports.other = 1;\n',
      'sale.js': `const fs = require('node:fs');\nexports.isSale = () => ${isSale};\n`,
      'shop.js': shop(10, 0),
      ...files,
    },
  });
  box.env.GIT_FABLE_CACHE = scratchFolder('cache');
  box.git('switch', '-qc', 'work');
  box.write({ 'shop.js': shop(20, 5), 'test/shop.test.js': testFile(body) }).commit();
  const verify = (...flags) => {
    const { stdout, stderr } = box.fable('verify', '--json', ...flags);
    const [ran, reused] = ['ran', 'reused'].map((word) =>
      Number(new RegExp(`experiments: .*?(\\d+) ${word}`).exec(stderr)?.[1] ?? 0),
    );
    return {
      ran,
      reused,
      hasRunSuite: stderr.includes('▸ unit\n'),
      states: JSON.parse(stdout).parts.map(({ state }) => state),
    };
  };
  expect(verify()).toMatchObject({ reused: 0, states: ['proven', 'proven'] });
  const rebasedOnto = (edits) => {
    box.git('switch', '-q', 'main');
    box.write(edits).commit().git('switch', '-q', 'work');
    box.git('rebase', '-q', 'main');
    return verify;
  };
  const keptFiles = () =>
    readdirSync(box.env.GIT_FABLE_CACHE, { recursive: true }).filter((path) => path.includes(join('results', '/')));
  return { box, verify, rebasedOnto, keptFiles };
}

test('after a rebase onto edits that no experiment has read, only the suite runs', () => {
  const { rebasedOnto, verify } = verified();
  const edits = { 'README.md': '# The shop\n', 'docs/new.md': 'New\n', 'other.js': 'exports.other = 2;\n' };
  expect(rebasedOnto(edits)()).toEqual({ ran: 0, reused: 7, hasRunSuite: true, states: ['proven', 'proven'] });
  expect(verify('--rerun')).toMatchObject({ ran: 7, reused: 0 });
});

test.each([
  ['a module that it loads', {}, { 'sale.js': 'exports.isSale = () => true;\n' }],
  [
    'a document that it reads by a computed name',
    { isSale: "fs.readFileSync(['READ', 'ME.m', 'd'].join(''), 'utf8').includes('Sale')" },
    { 'README.md': 'Sale\n' },
  ],
  ['a file that it only looks for', { isSale: "fs.existsSync('sale.flag')" }, { 'sale.flag': '' }],
  ['a document that it only looks for', { isSale: "fs.existsSync('SALE.md')" }, { 'SALE.md': '' }],
  [
    'a file that a child process reads',
    { isSale: "require('node:child_process').execSync('cat sale.txt').length > 0", files: { 'sale.txt': '' } },
    { 'sale.txt': 'on' },
  ],
  [
    'the history',
    { isSale: "require('node:child_process').execSync('git show HEAD:other.js').includes('2')" },
    { 'other.js': 'exports.other = 2;\n' },
  ],
])('a stale result proves no part, when what changes is %s', (_, options, edits) => {
  expect(verified(options).rebasedOnto(edits)()).toMatchObject({ reused: 0, states: ['proven', 'unreached'] });
});

test('nor when a variable of the environment changes', () => {
  const { box, rebasedOnto } = verified({ isSale: 'process.env.SALE' });
  box.env.SALE = 'on';
  expect(rebasedOnto({ 'README.md': 'Typo\n' })()).toMatchObject({ reused: 0, states: ['proven', 'unreached'] });
});

test('a trial is made again before any other experiment runs', () => {
  const { verify, rebasedOnto } = verified();
  const withMutants = rebasedOnto({ 'README.md': 'Typo\n' })('--mutants', '--verbose');
  expect(withMutants).toMatchObject({ reused: 6, states: ['proven', 'proven'] });
  expect(verify()).toMatchObject({ ran: 0 });
});

test('ci reuses nothing, and neither does a project that has turned reuse off', () => {
  const { box, rebasedOnto } = verified();
  rebasedOnto({ 'README.md': 'Typo\n' })();
  expect(box.fable('ci', '--base', 'main', '--no-push').stderr).toMatch(/experiments: \d+ ran \d/);
  expect(verified({ config: { reuse: false } }).rebasedOnto({ 'README.md': 'Typo\n' })()).toMatchObject({ reused: 0 });
});

test('what has printed a secret is not kept, and purge removes what is', () => {
  const token = `['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_')`;
  const { box, keptFiles } = verified({ body: `equal(require('../shop.js').total(), 15, ${token});` });
  const kept = keptFiles().map((path) => box.read(join(box.env.GIT_FABLE_CACHE, path)));
  expect([kept.length > 0, kept.join().includes('wWPw5k4a')]).toEqual([true, false]);
  box.ok('purge', box.check().checks[0].evidence, '--reason', 'It leaked');
  expect(keptFiles()).toEqual([]);
});
