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
import { scratchFolder } from '../support/sandbox.js';
import { UNCOMPARED, verify } from '../support/suites.js';

const BROKEN = { 'test/old.test.js': testFile("test('broken', () => equal(1, 2));") };
const setAside = (box, name, ...flags) => box.fable('approve', '--test', name, '--reason', 'Known', ...flags);

test('a test that fails at the base too can be set aside for every change that leaves it alone', () => {
  const box = branch(everydayProject({ files: BROKEN }), 'work', FIX);
  const refused = verify(box);
  expect(refused.issues).toEqual([expect.stringContaining('fails at the base too')]);
  expect(refused.next).toMatch(/approve --test "?broken"? .*--expires/);
  expect(setAside(box, 'broken').code).toBe(2);
  expect(setAside(box, 'doubles', '--expires', '7d').code).toBe(2);
  expect(setAside(box, 'broken', '--expires', '7d').code).toBe(0);
  const verdict = verify(box);
  expect(outcomeOf(verdict)).toEqual({ kind: 'tested', reasons: [], warnings: ['known-failure'] });
  expect(verdict.approvals).toHaveLength(1);

  expect(verify(branch(box, 'other', { 'maths.js': `// Sums.\n${MATHS}` })).allowed).toBe(true);
  branch(box, 'edits', { 'test/old.test.js': BROKEN['test/old.test.js'].replace('1, 2', '1, 3') });
  expect(outcomeOf(verify(box)).reasons).toEqual(['check-failed']);
  branch(box, 'namesake', { 'test/new.test.js': BROKEN['test/old.test.js'] });
  expect(outcomeOf(verify(box)).reasons).toEqual(['check-failed']);
});

test('a test that the change breaks is not offered, and its approval lifts nothing', () => {
  const box = branch(everydayProject(), 'work', { ...FIX, 'maths.js': FIXED_MATHS.replace('a * 2', 'a * 3') });
  expect(verify(box).next).not.toContain('approve');
  setAside(box, 'doubles', '--expires', '7d');
  expect(outcomeOf(verify(box)).reasons).toContain('check-failed');
});

test('a known failure does not excuse an exit code that something else may have caused', () => {
  const command = 'node --test --test-reporter=tap; node -e "process.exit(1)"';
  const config = { checks: { unit: { type: 'test', runner: 'node:test', command } } };
  const box = branch(everydayProject({ config, files: BROKEN }), 'work', FIX);
  expect(verify(box).next).not.toContain('approve');
  setAside(box, 'broken', '--expires', '7d');
  expect(outcomeOf(verify(box)).reasons).toContain('check-failed');
});

function flakyOnce() {
  const marker = JSON.stringify(`${scratchFolder('state')}/ran`);
  const body = `const fs = require('fs'); const had = fs.existsSync(${marker}); fs.writeFileSync(${marker}, ''); equal(had, true);`;
  const box = branch(
    everydayProject({ files: { 'test/old.test.js': testFile(`test('flaky', () => { ${body} });`) } }),
    'work',
    FIX,
  );
  const failure = verify(box).checks[0].evidence;
  return { box, failure, verdict: verify(box) };
}

test('a test that has flaked on this content is offered', () => {
  const { box, verdict } = flakyOnce();
  expect(verdict.next).toMatch(/approve --test "?flaky/);
  setAside(box, 'flaky', '--expires', '7d');
  expect(box.check().allowed).toBe(true);
});

test("a green rerun from before a failure's approval counts, where the test belongs to no criterion", () => {
  const { box, failure } = flakyOnce();
  box.ok('approve', failure, '--reason', 'A flake');
  expect(box.check().allowed).toBe(true);
});

test('approve takes several subjects, and records none if one is wrong', () => {
  const box = branch(everydayProject(), 'work', {
    'maths.js': `/* eslint-disable */\n${MATHS}`,
    'test/maths.test.js': testFile(DOUBLES.replace('test(', 'test.skip(')),
  });
  const ids = box.json('guard').findings.map(({ id }) => id);
  expect(ids).toHaveLength(2);
  expect(box.fable('approve', ...ids, 'AC-9', '--reason', 'Meant').code).toBe(2);
  expect(box.json('guard').findings).toHaveLength(2);
  box.ok('approve', ...ids, '--reason', 'Meant');
  expect(box.json('guard').passed).toBe(true);
});

test.each([
  ['a namesake', "test('doubles', () => equal(1, 2));", 'doubles'],
  [
    'the test around it',
    "test('all', async (t) => { await t.test('font', () => equal(1, 2)); equal(double(3), 6); });",
    'all > font',
  ],
])('a known failure does not hide a new failure of %s', (_, row, name) => {
  const box = everydayProject({ files: { 'test/old.test.js': testFile(row) } });
  branch(box, 'work', { ...FIX, 'maths.js': FIXED_MATHS.replace('a * 2', name === 'doubles' ? 'a * 3' : 'a * a') });
  expect(verify(box).next).not.toContain('approve');
  expect(setAside(box, name, '--expires', '7d').code).toBe(0);
  expect(outcomeOf(verify(box)).reasons).toContain('check-failed');
});

test('a test that is set aside proves no fix, and the verdict says so', () => {
  const box = everydayProject({ config: UNCOMPARED, files: { 'test/maths.test.js': testFile(ADDS) } });
  verify(branch(box, 'first', { 'maths.js': `// Sums.\n${MATHS}` }));
  setAside(box, 'adds', '--expires', '7d');
  branch(box, 'fix', { 'maths.js': FIXED_MATHS, 'test/maths.test.js': testFile(ADDS.replace('2, 3', '1, 4')) });
  expect(verify(box).issues).toEqual([expect.stringContaining('"adds" is set aside')]);
  expect(verify(box.write({ 'test/maths.test.js': testFile(ADDS.replace('adds', 'sums')) })).issues).toEqual([]);
});
