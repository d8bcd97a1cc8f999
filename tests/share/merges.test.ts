import { expect, test } from 'vitest';
import { planText } from '../support/sandbox.js';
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
])('a merge %s that is verified before its commit passes then, and once it is pushed', (_, branch, merged) => {
  const box = twoChanges();
  const judged = { allowed: true, base: box.git('rev-parse', 'work'), criteria: [{ id: 'AC-2' }] };
  box.git('switch', '-q', branch);
  box.git('merge', '-q', '--no-commit', merged);
  expect(verify(box)).toMatchObject(judged);
  box.git('commit', '-q', '--no-edit');
  expect(box.check()).toMatchObject(judged);
  box.git('push', '-q', 'origin', 'HEAD:main');
  expect(box.check()).toMatchObject(judged);
});

test('the first push of a base branch names the plans that were not judged', () => {
  const box = twoChanges();
  box.git('switch', '-q', 'main');
  box.git('cherry-pick', 'other');
  box.git('remote', 'remove', 'origin');
  verify(box);
  box.git('init', '-q', '--bare', '../new.git');
  box.git('remote', 'add', 'origin', '../new.git');
  box.ok('hooks', 'install');
  expect(box.tryGit('push', 'origin', 'main').stderr).toMatch(
    /PASS.*only the newest plan is judged.*proven or not: work/s,
  );
});

test('a stale line blames the new commit, not work that was thrown away', () => {
  const box = provable();
  verify(box);
  verify(box.write({ 'app.txt': 'fixed twice' }));
  box.git('checkout', 'app.txt');
  expect(box.commit('--allow-empty').check().issues[0]).toContain('The files are the same');
});
