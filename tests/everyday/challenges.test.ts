import { expect, test } from 'vitest';
import {
  ADDS,
  branch,
  DOUBLES,
  everydayProject,
  FIX,
  FIXED_MATHS,
  MATHS,
  outcomeOf,
  testFile,
} from '../support/everyday.js';
import { newKey, withKey } from '../support/keys.js';
import { codesOf, PLAN, planText } from '../support/sandbox.js';
import { provable, UNCOMPARED, verify } from '../support/suites.js';

const challenges = ['compare', 'hollow', 'old-tests', 'reach'];
const project = (config = {}) => everydayProject({ config: { challenges, ...config } });
const HALF = 'exports.half = (a) => a / 2;\n';
const half = "require('../maths.js').half";
const withHalf = (...rows) => ({ 'maths.js': MATHS + HALF, 'test/maths.test.js': testFile(DOUBLES, ...rows) });
const stop = (box) =>
  JSON.parse(box.run('git', ['fable', 'agent', 'hook', 'stop', '--harness', 'claude'], { input: '{}' }).stdout || '{}');

test('a criterion whose test never calls the new code is refused, and one waiver by a person lifts that', () => {
  const files = withHalf(`test('AC-1 halves', () => equal(typeof ${half}, 'function'));`);
  const box = branch(project(), 'work', { ...files, [PLAN]: planText('AC-1: It halves.') });
  const verdict = verify(box);
  expect([codesOf(verdict), verdict.criteria[0].red]).toEqual([['unreached', 'unreached'], 'missing-name']);
  box.ok('approve', 'AC-1', '--reason', 'It is only exported');
  expect(box.check()).toMatchObject({ verdict: 'PASS', criteria: [{ waived: true }] });
  expect(stop(box).systemMessage).toMatch(/PASS.*Approved: .*unreached.*It is only exported.*Not verified: half/s);
});

test('check requires each challenge for these very tests, and dropping one is an edit of policy', () => {
  const box = branch(everydayProject(), 'work', FIX);
  verify(box);
  const config = JSON.parse(box.read('.fable/config.json'));
  box.configure({ ...config, challenges }).commit('--amend');
  box.ok('guard');
  expect(box.check().allowed).toBe(false);
  expect(verify(box)).toMatchObject({
    verdict: 'PASS',
    challenges: [{ state: 'found' }, { state: 'held' }, { state: 'nothing-to-try' }, { state: 'held' }],
  });
  box.git('switch', '-q', 'main');
  box.git('merge', '-q', 'work');
  branch(box, 'next', { '.fable/config.json': JSON.stringify({ ...config, challenges: ['reach'] }) });
  expect(codesOf(box.check())).toEqual(['policy-changed']);
});

test('a test that is mapped later is challenged anew, and each statement names its criteria', () => {
  const rows = [`test('AC-1 halves', () => equal(${half}(4), 2));`, ADDS];
  const source = `${FIXED_MATHS.replace('a + b', '{\n  return a + b;\n}')}exports.half = (a) => {\n  return a / 2;\n};\n`;
  const box = branch(project(), 'work', {
    ...withHalf(...rows),
    'maths.js': source,
    [PLAN]: planText('AC-1: Half of 4 is 2.', 'AC-2: 7 and 8 make 15.'),
  });
  expect(codesOf(verify(box))).toEqual(['unmapped']);
  box.ok('map', 'AC-2', '--test', 'adds');
  const verdict = verify(box);
  expect(verdict.changed_statements.map(({ executed_by }) => executed_by)).toEqual([['AC-2'], ['AC-1']]);
  expect(verdict.warnings).toMatchObject([{ code: 'unmentioned', message: expect.stringContaining('7, 8, 15') }]);
});

test('an old test that is bent needs an approval, which covers that edit alone', () => {
  const bent = (body) => ({
    'maths.js': FIXED_MATHS.replace('a * 2', 'a * 3'),
    'test/maths.test.js': testFile(`test('doubles', () => double(1) && equal(${body}, 4));`, ADDS),
  });
  const box = branch(project({ ...UNCOMPARED, guards: [] }), 'work', bent('2 * 2'));
  expect(verify(box)).toMatchObject({
    reasons: [{ code: 'test-changed' }],
    changed_tests: [{ test: 'doubles', scenario: null }],
  });
  box.ok('approve', 'test-changed', '--reason', 'It triples now');
  expect(box.check()).toMatchObject({ verdict: 'PASS', approvals: [{ covers: expect.stringContaining('"doubles"') }] });
  expect(codesOf(verify(box.write(bent('4'))))).toEqual(['test-changed']);
});

test('with no plan, a snapshot that changes beside a new test is a criterion and a warning', () => {
  const compares =
    "test('matches', () => equal(String(add(5, 3)), require('fs').readFileSync('test/sum.txt', 'utf8')));";
  const box = everydayProject({
    config: { challenges },
    files: { 'test/sum.test.js': testFile(compares), 'test/sum.txt': '2' },
  });
  const verdict = verify(branch(box, 'work', { ...FIX, 'test/sum.txt': '8' }));
  expect(outcomeOf(verdict)).toEqual({ kind: 'tested', reasons: [], warnings: ['test-changed'] });
  expect(verdict.changed_tests).toMatchObject([{ test: 'matches', before: '2', now: '8' }]);
});

test('code that no probe can see neither blocks nor counts, and the verdict says so', () => {
  const box = provable({ config: { challenges } }).write({ 'lib.rb': 'def add; end\n' });
  expect(verify(box)).toMatchObject({
    verdict: 'PASS',
    warnings: [],
    parts: [{ state: 'proven' }, { state: 'unmeasured' }],
  });
  expect(box.fable('check').stdout).toContain('Not verified: lib.rb. git fable cannot see a test execute this code.');
});

test('emptied code that does not load is no test noticing', () => {
  const files = withHalf(`test('halves', () => ${half}(4));`);
  const box = branch(project(), 'work', { ...files, 'maths.js': `${files['maths.js']}exports.half(2).toFixed();\n` });
  expect(verify(box)).toMatchObject({ verdict: 'FAIL', parts: [{ state: 'hollow' }, {}] });
});

test('jobs hand their challenges on, ci tries mutants and signs, and a survivor fails only where policy asks', () => {
  const key = newKey('ci@example.com');
  const source = `${MATHS}exports.half = (a) => {\n  if (a < 0) return 0;\n  return a / 2;\n};\n`;
  const files = { ...withHalf(`test('halves', () => equal(${half}(4), 2));`), 'maths.js': source };
  const box = branch(project({ signers: { runs: [key.row] }, challenges: [...challenges, 'mutants'] }), 'work', files);
  expect(codesOf(verify(box))).toContain('mutant-survived');
  withKey(box, key).ok('approve', 'mutant-survived', '--reason', 'Half of 0 is 0 either way');
  expect(new Set(codesOf(box.check()))).not.toContain('mutant-survived');
  expect(box.check().allowed).toBe(false);
  const bundle = box.path('.fable/out/job.bundle');
  box.ok('ci', '--base', 'main', '--save', bundle);
  expect(withKey(box, key).json('ci', '--base', 'main', '--from', bundle)).toMatchObject({
    verdict: 'PASS',
    gaps: [{ kind: 'mutant-survived', fix: expect.stringContaining('boundary') }, {}],
  });
  expect(box.check().verdict).toBe('PASS');
});

test('a criterion whose test failed cannot be reworded while that test goes, and other history is quoted', () => {
  const box = provable({
    config: { challenges },
    lines: ['AC-1: It is hard.', 'AC-2: It is dropped.'],
    rows: ['AC-1 hard :: false'],
  });
  box.plan('AC-1: It is hard.').commit();
  expect(verify(box).warnings).toMatchObject([
    { code: 'dropped', message: expect.stringContaining('"It is dropped."') },
  ]);
  const withTest = (name) =>
    box.plan('AC-1: It is easy.').write({ 'test/change.txt': `${name} :: grep fixed app.txt\n` });
  expect(verify(withTest('AC-1 easy')).reasons).toMatchObject([
    { code: 'scenario-removed', message: expect.stringContaining('"It is hard."') },
  ]);
  box.ok('blocker', 'resolve', box.json('blocker', 'add', 'Which one?').id);
  expect(verify(withTest('AC-1 hard'))).toMatchObject({
    verdict: 'PASS',
    warnings: [
      { code: 'reworded', message: expect.stringContaining('"It is hard."') },
      { code: 'dropped' },
      { code: 'blocker-resolved' },
    ],
  });
});

test('a factory does not cover for a method that nothing asserts, nor does a mock of fs hide what ran', () => {
  const source = `${MATHS}class Cart {\n  off() {\n    this.n = 1;\n  }\n}\nexports.cart = Object.freeze(() => new Cart());\n`;
  const row =
    "test('off', (t) => { t.mock.method(require('fs'), 'mkdirSync', () => {}); require('../maths.js').cart().off(); });";
  expect(verify(branch(project(), 'work', { ...withHalf(row), 'maths.js': source }))).toMatchObject({
    reasons: ['off (maths.js:9)', 'cart (maths.js:13)'].map((part) => ({
      code: 'hollow',
      message: expect.stringContaining(part),
    })),
    gaps: [
      { kind: 'hollow', line: 9 },
      { kind: 'hollow', line: 13 },
    ],
  });
});
