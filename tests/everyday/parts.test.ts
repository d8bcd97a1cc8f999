import { expect, test } from 'vitest';
import { branch, DOUBLES, everydayProject, FIX, land, MATHS, testFile } from '../support/everyday.js';
import { codesOf } from '../support/sandbox.js';
import { tally, UNCOMPARED, verify } from '../support/suites.js';

const UNTESTED = MATHS.replace('return 1', 'return 2');
const stop = (box) =>
  JSON.parse(box.run('git', ['fable', 'agent', 'hook', 'stop', '--harness', 'claude'], { input: '{}' }).stdout || '{}');

/** Another change lands in the same file, and the branch is rebased onto it. */
function rebased(box, name = 'work') {
  box.git('switch', '-q', 'main');
  box
    .write({
      'maths.js': box.read('maths.js').replace('};\nexports.unused', '};\nexports.other = 1;\n\nexports.unused'),
    })
    .commit();
  box.git('rebase', '-q', 'main', name);
  return box;
}

test('an untested part takes one approval, which outlasts a rebase, reaches another clone, and is used up once it lands', () => {
  const box = everydayProject();
  const remote = box.addRemote();
  branch(box, 'work', { ...FIX, 'maths.js': UNTESTED.replace('a - b', 'a + b') });
  expect(codesOf(verify(box))).toEqual(['unreached']);
  expect(stop(box).reason).toMatch(
    /unused \(maths.js:6\): no test executes.*Add a test.*ask for: git fable approve untested/s,
  );
  box.ok('approve', 'untested', '--reason', 'It is a label');
  expect(verify(rebased(box))).toMatchObject({
    verdict: 'PASS',
    parts: [{ state: 'proven' }, { outcome: 'not-verified' }],
  });
  expect(stop(box).systemMessage).toContain('Not verified: unused (maths.js:8)');
  box.git('push', '-q', 'origin', 'main');
  box.ok('push');
  expect(remote.check('--commit', 'work')).toMatchObject({ verdict: 'PASS', approvals: [{ reason: 'It is a label' }] });

  const [start, edited] = [box.git('rev-parse', 'main'), box.read('maths.js')];
  land(box);
  expect(box.json('release', 'check', `${start}..main`).changes).toMatchObject([{ state: 'passed' }]);
  box.write({ 'maths.js': edited.replace('return 2', 'return 1') }).commit();
  box.write({ 'README.md': 'So that it is no revert.', 'a.css': '' }).commit();
  expect(codesOf(verify(branch(box, 'again', { 'maths.js': edited, 'b.css': '' })))).toEqual(['unreached']);
  expect(box.fable('fsck').code).toBe(0);
});

test('a claim and an approved finding outlast a rebase, and the claim lapses with another edit', () => {
  const zero = "test('zero', () => equal(add(1, 0), 1));";
  const box = everydayProject({ config: UNCOMPARED, files: { 'test/maths.test.js': testFile(DOUBLES, zero) } });
  branch(box, 'work', { 'maths.js': MATHS.replace('a * 2', 'a + a'), 'test/maths.test.js': testFile(DOUBLES) });
  box.ok('approve', verify(box, '--refactor').findings[0].id, '--reason', 'It repeats another');
  expect(verify(rebased(box))).toMatchObject({ verdict: 'PASS', change_kind: 'refactor' });
  expect(codesOf(verify(box.write({ 'maths.js': box.read('maths.js').replace('a + a', 'a ** 2') })))).toEqual([
    'no-plan',
  ]);
});

test('a feature goes with its tests on one approval', () => {
  const files = {
    'share.js': 'exports.link = (id) => id + 1;',
    'test/share.test.js': testFile("test('links', () => equal(require('../share.js').link(1), 2));"),
  };
  const box = branch(everydayProject({ files }), 'work', { 'a.css': '' });
  box.git('rm', '-q', ...Object.keys(files));
  const { reasons, approve } = verify(box);
  expect(reasons).toMatchObject([{ code: 'guard' }]);
  box.ok(...approve.split(' ').slice(2));
  expect(box.check()).toMatchObject({ verdict: 'PASS', parts: [{ state: 'unmeasured' }, { state: 'removed' }] });
});

test('a blank line does not clear a failure: the test runs five more times, outside the sandbox', () => {
  const runs = tally();
  const body = `const fs = require('node:fs'), path = ${JSON.stringify(runs.path)};
    try { fs.appendFileSync(path, 'ran\\n') } catch { return }
    if (fs.readFileSync(path, 'utf8') === 'ran\\n') throw new Error('lost a race');`;
  const box = branch(everydayProject(), 'work', {
    ...FIX,
    'test/race.test.js': testFile(`test('races', () => {${body}});`),
  });
  expect(verify(box).allowed).toBe(false);
  const verdict = verify(box.write({ 'maths.js': `${FIX['maths.js']}\n` }));
  expect(verdict).toMatchObject({
    verdict: 'PASS',
    warnings: [{ code: 'flaky', message: expect.stringContaining('"races"') }],
  });
  expect(runs.rows()).toHaveLength(7);
});

test('verify starts nothing for a document, unless code names it', () => {
  const box = everydayProject({ files: { 'bot.js': "exports.file = 'prompts/system.md';" } });
  expect(branch(box, 'docs', { 'README.md': 'Sums.' }).ok('verify').all).not.toContain('ran 1 test');
  expect(codesOf(branch(box, 'prompt', { 'prompts/system.md': 'Be brief.' }).check())).toEqual(['check-missing']);
  expect(verify(box)).toMatchObject({ verdict: 'PASS', parts: [{ outcome: 'not-verified' }] });
});

test('a new migration is proven by a test that needs it, and no other is', () => {
  const schema = `const { readdirSync } = require('node:fs');
const steps = readdirSync(__dirname + '/migrations').flatMap((name) => require('./migrations/' + name).steps.slice());
exports.columns = () => steps;
`;
  const box = everydayProject({ files: { 'schema.js': schema, 'migrations/1.js': "exports.steps = ['id'];\n" } });
  const rows =
    "const { columns } = require('../schema.js');\ntest('note', () => equal(columns().includes('note'), true));";
  branch(box, 'work', {
    'migrations/2.js': "exports.steps = ['note'];\n",
    'migrations/3.js': "exports.steps = ['wipe'];\n",
    'test/schema.test.js': testFile(rows),
  });
  expect(verify(box).parts).toMatchObject([
    { file: 'migrations/2.js', state: 'proven' },
    { file: 'migrations/3.js', state: 'covered', outcome: 'refused' },
  ]);
});
