import { expect, test } from 'vitest';
import { branch, everydayProject, FIX, FIXED_MATHS, outcomeOf } from '../support/everyday.js';
import { PLAN, planText, Sandbox, scratchFolder } from '../support/sandbox.js';
import { verify } from '../support/suites.js';

const UNTESTED = { 'maths.js': `${FIXED_MATHS}exports.more = 1;\n` };

function withRelease() {
  const box = everydayProject({ config: { base: ['main', 'release/*'] } });
  box.addRemote();
  box.git('push', '-q', 'origin', 'main:release/1');
  box.ok('hooks', 'install');
  box.git('switch', '-q', 'release/1');
  verify(box.write({ ...FIX, [PLAN]: planText('AC-1: It adds.') }).commit());
  box.git('push', '-q');
  return box;
}

test("a commit on a release branch does not pass on an earlier hotfix's criterion", () => {
  const box = withRelease();
  const tip = box.git('rev-parse', 'HEAD');
  const verdict = verify(box.write(UNTESTED).commit());
  expect([verdict.base, outcomeOf(verdict).reasons]).toEqual([tip, ['no-plan']]);
  expect(box.tryGit('push').code).toBe(1);
  box.git('switch', '-qc', 'hotfix');
  expect(box.check()).toMatchObject({ base: tip, base_ref: 'origin/release/1' });
  // A local branch is no base, whatever its name.
  box.git('branch', 'release/2');
  expect(box.check().base).toBe(tip);
});

test('init lists the release branches that the remote has', () => {
  const box = new Sandbox().write({ 'app.txt': '' });
  box.git('init', '-q');
  box.commit().addRemote();
  box.git('push', '-q', 'origin', 'main:release/1.2', 'main:2.x', 'main:release-notes');
  box.ok('init');
  expect(JSON.parse(box.read('.fable/config.json')).base).toEqual(['main', '[0-9]*.x', 'release/*']);
  expect(box.fable('doctor').stdout).not.toContain('release branches');
  expect(box.configure({}).fable('doctor').stdout).toContain('release branches');
});

test('a stacked branch is judged from its base once that passes, and ci takes the real target', () => {
  const box = everydayProject();
  box.addRemote();
  box.ok('hooks', 'install');
  const lower = branch(box, 'lower', FIX).git('rev-parse', 'HEAD');
  branch(box, 'upper', { 'maths.js': `// Sums.\n${FIXED_MATHS}` }, 'lower');
  expect(verify(box, '--base', 'lower').change_kind).toBe('maintenance');
  expect(box.tryGit('push', 'origin', 'upper')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('verify --commit lower'),
  });
  verify(box, '--commit', 'lower');
  expect(box.check()).toMatchObject({ allowed: true, base: lower });
  expect(box.tryGit('push', 'origin', 'upper').code).toBe(0);
  expect(box.json('ci').base).not.toBe(lower);
});

test('landed commits go to a second remote, and new ones on top of them do not', () => {
  const box = everydayProject();
  box.addRemote();
  const fork = new Sandbox(scratchFolder('fork.git'));
  fork.git('init', '-q', '--bare');
  box.git('remote', 'add', 'fork', fork.dir);
  box.git('push', '-q', 'fork', 'main');
  box.write({ 'maths.js': FIXED_MATHS }).commit().git('push', '-q', 'origin', 'main');
  box.ok('hooks', 'install');
  expect(box.tryGit('push', 'fork', 'main').code).toBe(0);
  expect(box.write(UNTESTED).commit().tryGit('push', 'fork', 'main').code).toBe(1);
});

test('a push to the base branch is judged from its old tip, whatever the local branch tracks', () => {
  const box = everydayProject();
  box.addRemote();
  box.write(UNTESTED).commit().git('push', '-qu', 'origin', 'main:other');
  box.ok('hooks', 'install');
  expect(box.write({ 'NEWS.md': 'More.' }).commit().tryGit('push', 'origin', 'main').code).toBe(1);
});
