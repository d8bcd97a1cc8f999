import { expect, test } from 'vitest';
import { planText, Sandbox } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

/** The branch `work` has been pushed as main. `other` left main before that, and has a plan of its own. */
function twoChanges() {
  const box = provable({ config: { guards: ['control', 'secret'] } });
  box.addRemote();
  box.git('switch', '-qc', 'other', 'main');
  box
    .write({ b: '', '.fable/plans/other.md': planText('AC-2: There is b.'), 'test/b.txt': 'AC-2 has b :: test -e b\n' })
    .commit();
  box.git('branch', '-f', 'main', 'work');
  box.git('push', '-q', 'origin', 'main');
  return box;
}

test.each([
  ['into main', 'main', 'other'],
  ['of main into the branch', 'other', 'main'],
  ["of the remote's main into the branch", 'other', 'origin/main'],
  ['of main with a message of its own', 'other', 'main', 'chore: sync'],
  ['into main whose message says the opposite', 'main', 'other', "Merge branch 'main' into other"],
])(
  'a merge %s that is verified before its commit passes then, and once it is pushed',
  (_, branch, merged, message?) => {
    const box = twoChanges();
    const judged = { allowed: true, base: box.git('rev-parse', 'work'), criteria: [{ id: 'AC-2' }] };
    box.git('switch', '-q', branch);
    box.git('merge', '-q', '--no-commit', merged);
    expect(verify(box)).toMatchObject(judged);
    box.git('commit', '-q', ...(message ? ['-m', message] : ['--no-edit']));
    expect(box.check()).toMatchObject(judged);
    box.git('push', '-q', 'origin', 'HEAD:main');
    expect(box.check()).toMatchObject(judged);
  },
);

test('a landed commit is judged for its whole plan, though its only run names a later criterion', () => {
  const box = Sandbox.adopted();
  box.addRemote();
  const start = box.git('rev-parse', 'HEAD');
  box.plan('AC-1: One.').commit();
  box.plan('AC-1: One.', 'AC-2: Two.').write({ 'app.txt': 'fixed' }).commit().prove('AC-2');
  box.git('push', '-q');
  expect(box.check()).toMatchObject({ base: start, reasons: [{ code: 'missing', scenario: 'AC-1' }] });
});

test('a run against an old base does not bring back the policy of that time', () => {
  const box = Sandbox.adopted();
  box.addRemote();
  const start = box.git('rev-parse', 'HEAD');
  box
    .configure({ checks: { unit: { type: 'test', command: 'false' } } })
    .write({ 'more.txt': '' })
    .commit();
  box.configure({}).plan('AC-1: One.').write({ 'app.txt': 'fixed' }).commit().git('push', '-q');
  box.record('AC-1', 'true', 'test', '--base', start);
  expect(box.check()).toMatchObject({ base: start, criteria: [{ state: 'ad-hoc' }] });
});

test('a run against a later base closes no criterion of a landed plan, and hides no edit of policy', () => {
  const box = Sandbox.adopted();
  box.addRemote();
  box
    .configure({ exempt: ['**'] })
    .plan('AC-1: One.', 'AC-2: Two.')
    .write({ 'app.txt': 'half' })
    .commit();
  box.plan('AC-1: One, reworded.', 'AC-2: Two.').write({ 'app.txt': 'fixed' }).commit();
  box.record('AC-1', 'true', 'test', '--base', 'HEAD~');
  box.git('push', '-q');
  expect(box.check().reasons).toMatchObject([{ code: 'policy-changed' }, { code: 'missing', scenario: 'AC-2' }]);
});

test('a landed commit whose only criterion is waived keeps the run of its guards', () => {
  const box = Sandbox.adopted({ config: { guards: ['control'] } });
  box.addRemote();
  box.write({ 'app.txt': 'fixed' }).commit().plan('AC-1: One.').commit();
  verify(box);
  box.ok('approve', 'AC-1', '--reason', 'No device');
  box.git('push', '-q');
  expect(box.check().verdict).toBe('PASS');
});

test('the first push of a base branch judges an earlier plan that was never proven, until verify proves it', () => {
  const box = twoChanges();
  box.git('switch', '-q', 'main');
  box.git('cherry-pick', 'other');
  box.git('remote', 'remove', 'origin');
  verify(box);
  box.git('init', '-q', '--bare', '../new.git');
  box.git('remote', 'add', 'origin', '../new.git');
  box.ok('hooks', 'install');
  expect(box.tryGit('push', 'origin', 'main').stderr).toMatch(/AC-1 +missing.*Next: git fable verify\n.*refused/s);
  verify(box);
  expect(box.tryGit('push', 'origin', 'main')).toMatchObject({ code: 0, stderr: expect.stringContaining('2/2') });
});

test('a stale criterion blames the new commit, not work that was thrown away', () => {
  const box = provable();
  verify(box);
  verify(box.write({ 'app.txt': 'fixed twice' }));
  box.git('checkout', 'app.txt');
  expect(box.commit('--allow-empty').check().issues[0]).toContain('The files are the same');
});
