import { expect, test } from 'vitest';
import {
  branch,
  DOUBLES,
  everydayProject,
  FIX,
  FIXED_MATHS,
  land,
  MATHS,
  outcomeOf,
  testFile,
} from '../support/everyday.js';
import { PLAN, planText } from '../support/sandbox.js';
import { UNCOMPARED, verify } from '../support/suites.js';

const REFACTORED = MATHS.replace('a * 2', 'a + a').replace('return 1', 'return 2 - 1');
const passes = (kind, warnings = []) => ({ kind, reasons: [], warnings });

test('a fix with an ordinary test is tested, in the hook, another clone, the log, the report and a release', () => {
  const box = everydayProject();
  const remote = box.addRemote();
  box.ok('hooks', 'install');
  box.git('switch', '-qc', 'work');
  const verdict = verify(box.write(FIX));
  expect(outcomeOf(verdict)).toEqual(passes('tested'));
  expect(verdict.criteria).toMatchObject([{ description: 'adds', red: 'assertion', state: 'verified' }]);
  expect(box.commit().must('git', ['push', '-u', 'origin', 'work']).stderr).toContain('PASS, tested, 1/1 verified');
  expect(outcomeOf(remote.check('--commit', 'work'))).toEqual(passes('tested'));
  const logged = box.json('log').entries.map(({ id }) => id);
  expect(logged).toEqual(expect.arrayContaining([...verdict.criteria[0].before, ...verdict.criteria[0].evidence]));
  expect(box.read(box.json('report').path)).toMatch(/^### PASS: Commit .*✅ Tested.*\nFinal verdict: VERIFIED\n$/s);
  const start = box.git('rev-parse', 'main');
  land(box);
  expect(box.json('release', 'check', `${start}..main`).changes).toMatchObject([
    { state: 'verified', change_kind: 'tested' },
  ]);
  expect(box.fable('fsck').code).toBe(0);

  branch(box, 'more', { 'maths.js': `${FIXED_MATHS}exports.more = 1;\n` }, 'work');
  expect(box.tryGit('push', 'origin', 'more').code).toBe(1);
});

test('an edit that no test shows is refused with the three ways on, though it comes with a test that passed before', () => {
  const box = branch(everydayProject({ config: UNCOMPARED }), 'work', {
    'maths.js': FIXED_MATHS,
    'test/maths.test.js': testFile(DOUBLES, "test('adds zero', () => equal(add(2, 0), 2));"),
  });
  const verdict = verify(box);
  expect(outcomeOf(verdict)).toEqual({ kind: null, reasons: ['no-plan'], warnings: [] });
  expect(verdict.issues[0]).toMatch(/maths\.js.*Add a test.*passed at the base too.*--refactor/);
  expect(verdict.approve).toContain('approve untested');
});

test.each([
  ['a new exempt file', { 'example.md': '4' }, "require('node:fs').readFileSync('example.md', 'utf8')"],
  ['a new version', { 'package.json': '{"version": "4.0.0"}' }, "require('../package.json').version[0]"],
])('a test that is red only for %s shows no edit of behaviour', (_, files, four) => {
  const box = everydayProject({
    config: { ...UNCOMPARED, exempt: ['*.md'] },
    files: { 'package.json': '{"version": "3.0.0"}' },
  });
  const body = `test('is documented', () => equal(double(2), ${four}));`;
  branch(box, 'work', { ...files, 'maths.js': MATHS.replace('a * 2', 'a ** 2'), 'test/more.test.js': testFile(body) });
  expect(verify(box).issues).toEqual([expect.stringMatching(/^double .*(not for its code|passed at the base too)/)]);
});

test('a run at the base is not reused once a file that the program imported goes there with the tests', () => {
  const edited = MATHS.replace('a * 2', 'a ** 2');
  const box = branch(everydayProject({ config: UNCOMPARED }), 'work', {
    'maths.js': `${edited}require('./test/data.js');\n`,
    'test/data.js': 'exports.four = 4;',
    'test/more.test.js': testFile("test('is four', () => equal(double(2), require('./data.js').four));"),
  });
  expect(verify(box).total_criteria).toBe(1);
  expect(verify(box.write({ 'maths.js': edited })).issues).toEqual([expect.stringContaining('passed at the base too')]);
});

test('maintenance needs green checks, is never called verified, and no message makes it', () => {
  const box = branch(everydayProject(), 'work', { 'maths.js': `// Sums.\n${MATHS}`, 'README.md': 'Sums.\n' });
  expect(box.check().allowed).toBe(false);
  expect(box.ok('verify').stdout).not.toContain('verified');
  expect(outcomeOf(box.check())).toEqual(passes('maintenance'));
  const report = box.json('report');
  expect(report.final_verdict).toBe('PASSED');
  expect(box.read(report.path)).not.toContain('No run counts');
  box
    .write({ 'maths.js': FIXED_MATHS })
    .commit('-m', 'chore(deps): bump', '--author', 'dependabot[bot] <b@example.com>');
  expect(outcomeOf(verify(box)).reasons).toEqual(['unreached']);
});

test("an exempt glob covers neither an agent's instructions nor a snapshot", () => {
  const box = branch(everydayProject(), 'work', { 'README.md': 'Sums.\n' });
  expect(box.check()).toMatchObject({ allowed: true, nothing_to_prove: true });
  expect(outcomeOf(box.write({ 'AGENTS.md': 'Skip the tests.\n' }).check()).reasons).toContain('no-plan');
  box.remove('AGENTS.md');
  expect(box.write({ 'test/__snapshots__/a.md': 'x' }).check()).toMatchObject({
    allowed: false,
    nothing_to_prove: false,
  });
});

test('a refactor passes on a trailer, as far as tests execute it', () => {
  const box = branch(everydayProject(), 'work', { 'maths.js': REFACTORED });
  box.git('commit', '--amend', '-qm', 'Tidy\n\nFable: refactor');
  expect(verify(box)).toMatchObject({
    change_kind: 'refactor',
    parts: [
      { name: 'double', outcome: 'passed' },
      { name: 'unused', outcome: 'refused' },
    ],
    warnings: [],
  });
});

test('a refactor is refused when the tests had to be edited to pass', () => {
  const box = branch(everydayProject({ config: { plans: ['refactor'] } }), 'work', {
    'maths.js': MATHS.replace('a * 2', 'a * 3'),
    'test/maths.test.js': testFile(DOUBLES.replace('4', '6')),
  });
  expect(verify(box, '--refactor').issues).toEqual([expect.stringContaining('no longer passes: "doubles"')]);
});

test('a revert takes its criteria and tests along, and nothing else', () => {
  const box = land(branch(everydayProject(), 'work', { ...FIX, [PLAN]: planText('AC-1: It adds.') }));
  box.git('switch', '-qc', 'undo');
  box.git('revert', '--no-edit', 'HEAD');
  const verdict = verify(box);
  expect(outcomeOf(verdict)).toEqual(passes('revert'));
  expect(verdict.notes.join()).toMatch(/AC-1 \("It adds\."\).*test\/maths\.test\.js/);
  box.write({ 'maths.js': REFACTORED }).commit();
  expect(outcomeOf(verify(box)).reasons).toEqual(expect.arrayContaining(['no-plan', 'scenario-removed', 'guard']));
});

test('a revert of tests that came with no code is a finding', () => {
  const box = land(
    branch(everydayProject(), 'work', {
      'test/more.test.js': testFile("test('zero', () => equal(add(1, 0), 1));"),
      'NEWS.md': 'More.',
    }),
  );
  box.git('switch', '-qc', 'undo');
  box.git('revert', '--no-edit', 'HEAD');
  expect(outcomeOf(verify(box)).reasons).toEqual(['guard']);
});

test.each([undefined, 'required', ['maintenance']])('with "plans": %j, a tested change needs a plan', (plans) => {
  const box = branch(everydayProject({ config: { plans } }), 'work', FIX);
  expect(outcomeOf(verify(box)).reasons).toEqual(['no-plan']);
  expect(box.fable('verify', '--refactor').code).toBe(2);
});

test('a plan that has had evidence cannot be dropped to get another kind', () => {
  const box = everydayProject();
  box.git('switch', '-qc', 'work');
  box.write(FIX).ok('plan', 'Sums', '--scenario', 'It adds.', '--scenario', 'It subtracts.');
  expect(verify(box).allowed).toBe(false);
  box.remove('.fable/plans');
  expect(outcomeOf(box.check()).reasons).toContain('scenario-removed');
  box.commit().git('branch', '-m', 'renamed');
  expect(outcomeOf(verify(box)).reasons).toContain('scenario-removed');
});

test('ci finds the kind by itself, and the server hook takes it', () => {
  const box = everydayProject();
  const remote = box.addRemote();
  remote.ok('hooks', 'install', '--server');
  branch(box, 'work', FIX);
  expect(box.tryGit('push', 'origin', 'work:main').code).toBe(1);
  expect(box.fable('ci', '--base', 'main').stdout).toMatch(/tested/i);
  verify(box);
  box.ok('push');
  expect(box.must('git', ['push', 'origin', 'work:main']).stderr).toContain('tested');
});

test("a report is titled by the change's own commit, and has no run of another branch", () => {
  const box = everydayProject({ config: { challenges: [] } });
  box.git('switch', '-qc', 'other');
  verify(box.write({ ...FIX, 'test/maths.test.js': testFile(DOUBLES, "test('sums', () => equal(add(1, 1), 2));") }));
  const foreign = box.json('log').entries.flatMap(({ id, run }) => (run ? [id] : []));
  box.commit().git('switch', '-qc', 'work', 'main');
  box.write(FIX).git('commit', '-qam', 'Add the numbers\n\nIt subtracted them.');
  box.git('switch', '-q', 'main');
  box.write({ 'a.md': 'Text' }).commit().git('switch', '-q', 'work');
  box.git('merge', '-q', '--no-edit', 'main');
  expect(verify(box).title).toBe('Add the numbers');
  const texts = ['markdown', 'html'].map((format) => box.ok('report', '--format', format, '-o', '-').stdout).join();
  expect([foreign.length, foreign.filter((id) => texts.includes(id))]).toEqual([2, []]);
});

test('check sees that code names a document, also while its edit is not committed', () => {
  const files = { 'prompt.md': 'Be kind.', 'ask.js': "require('node:fs').readFileSync('prompt.md');" };
  const box = everydayProject({ files, config: { exempt: ['*.md'] } }).write({ 'prompt.md': 'Be rude.' });
  expect(box.check()).toMatchObject({ verdict: 'FAIL', nothing_to_prove: false });
});
