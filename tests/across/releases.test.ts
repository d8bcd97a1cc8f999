import { expect, test } from 'vitest';
import { planText, Sandbox } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

const summary = ({ changes }) => changes.map(({ state, via, commits }) => `${state} ${via} ${commits}`);

test('merges, squashes and rebases pass as they were verified, and what moved or never was does not', () => {
  const box = Sandbox.adopted({ config: { exempt: ['docs/**'] } });
  let count = 0;
  const release = (from = 'v1') => box.json('release', 'check', `${from}..main`);
  /** A proven branch whose code comes before its plan. It ends on main. */
  const branch = () => {
    const name = `change-${++count}`;
    box.git('switch', '-qc', name);
    box
      .write({ [name]: name })
      .commit()
      .write({ [`.fable/plans/${name}.md`]: planText(`AC-${count}: Part ${count} works.`) })
      .commit();
    box.record(`AC-${count}`, `cat ${name}`);
    box.git('switch', '-q', 'main');
    return name;
  };
  box.git('tag', '-am', 'One', 'v1');

  const merged = branch();
  box.write({ 'docs/a.md': 'Text' }).commit().git('merge', '-q', merged);
  box.git('merge', '-q', '--squash', branch());
  box.commit();
  const rebased = branch();
  box.git('cherry-pick', '-x', `main..${rebased}`);
  expect(release().code).toBe(0);
  expect(summary(release())).toEqual([
    'nothing-to-prove commit 1',
    'verified merge 1',
    'verified content 1',
    'verified content 2',
  ]);
  box.git('tag', 'v2');

  const moved = branch();
  box.git('switch', '-q', moved);
  box.write({ late: 'x' }).commit().git('switch', '-q', 'main');
  box.git('merge', '-q', '--no-ff', moved);
  box.git('merge', '-q', '--no-ff', '--no-commit', branch());
  box.write({ smuggled: 'x' }).commit();
  const behind = branch();
  box.write({ direct: 'x' }).commit().git('merge', '-q', '--squash', behind);
  box.commit();
  const refused = release('v2');
  expect(summary(refused)).toEqual(['moved merge 1', 'moved merge 1', 'unverified commit 1', 'moved commit 1']);
  expect(refused).toMatchObject({ code: 1, next: expect.stringContaining('git fable verify --commit main --base v2') });
  expect(
    ['v2', 'v2...main', 'main..v1', 'nope..main'].map((range) => box.fable('release', 'check', range).code),
  ).toEqual([2, 2, 2, 2]);
});

test('a change is judged under the policy of its day, and verifying the release commit covers the rest', () => {
  const box = provable({ config: { guards: ['secret', 'control'] } });
  box.git('tag', 'v1', 'main');
  verify(box);
  box.git('switch', '-q', 'main');
  box.git('merge', '-q', '--squash', 'work');
  box.commit().git('tag', 'v2');
  const direct = box.write({ direct: 'x' }).commit().git('rev-parse', 'HEAD');
  expect(summary(box.json('release', 'check', 'v1..'))).toEqual(['verified content 1', 'unverified commit 1']);
  verify(box, '--commit', direct, '--base', 'v1');
  box.configure({ checks: { unit: { type: 'test', command: 'other' } } }).commit();
  expect(['v2', direct, 'main'].map((to) => box.fable('release', 'check', `v1..${to}`).code)).toEqual([0, 0, 1]);
});

test('a failure on a merge stands, a released plan vouches for nothing new, and a covering run keeps every change listed', () => {
  const box = provable({ rows: ['AC-1 works :: grep fixed app.txt', 'alone :: test ! -e rival'] });
  verify(box);
  box.git('switch', '-q', 'main');
  box.git('tag', 'v1');
  box.write({ rival: 'x' }).commit().git('tag', 'v2');
  box.git('merge', '-q', 'work');
  expect(summary(box.json('release', 'check', 'v2..'))).toEqual(['verified merge 1']);
  verify(box);
  expect(summary(box.json('release', 'check', 'v2..'))).toEqual(['unverified merge 1']);

  box.git('tag', 'v3');
  box.remove('rival');
  expect(verify(box.write({ hotfix: 'x' }).commit()).allowed).toBe(true);
  expect(box.json('release', 'check', 'v3..')).toMatchObject({
    code: 1,
    next: expect.stringContaining('verify the release commit'),
  });
  verify(box, '--base', 'v1');
  expect(summary(box.json('release', 'check', 'v1..'))).toEqual([
    'covered commit 1',
    'covered merge 1',
    'covered commit 1',
  ]);
});

test('the verify that a failed release asks for covers it, though the tests have passed there against another base', () => {
  const box = provable();
  verify(box);
  box.git('switch', '-q', 'main');
  box.git('tag', 'v1');
  box.write({ unplanned: 'x' }).commit().git('rebase', '-q', 'main', 'work');
  verify(box);
  const { code, next } = box.json('release', 'check', 'v1..');
  expect([code, next]).toEqual([1, expect.stringContaining('git fable verify --commit HEAD --base v1')]);
  verify(box, '--commit', 'HEAD', '--base', 'v1');
  expect(box.json('release', 'check', 'v1..').verdict).toBe('PASS');
});
