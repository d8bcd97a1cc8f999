import { describe, expect, test } from 'vitest';
import { Scene } from '../../support/scene.js';
import { statesOf } from '../../support/verdicts.js';

describe('rule 1: a run proves one line at one head', () => {
  test('"binding": "content" carries a pass, and says so', () => {
    const scene = Scene.change(undefined, { config: { binding: 'content' } });
    scene.prove();
    expect(scene.commit('--amend').check()).toMatchObject({
      verdict: 'PASS',
      criteria: [{ proof: [{ carried: true }] }],
    });
    expect(scene.check().notes).toContainEqual(expect.stringContaining('Carried from another commit'));
    expect(statesOf(scene.write({ 'app.txt': 'other' }).check())).toEqual(['stale']);
  });

  test('editing a criterion voids that criterion and no other; reformatting voids none', () => {
    const scene = Scene.change(['AC-1: One.', 'AC-2: Two.']);
    scene.prove(['AC-1', 'AC-2']);
    expect(statesOf(scene.plan('[x] **AC-001:** One.', 'AC-2: Two, at once.').check())).toEqual(['verified', 'edited']);
  });

  test.each([
    ['an empty commit', (scene) => scene.commit('--allow-empty'), 'The files are the same'],
    ['a reword', (scene) => scene.commit('--amend'), 'The files are the same'],
    ['a revert of the fix', (scene) => scene.write({ 'app.txt': 'broken\n' }).commit(), 'app.txt changed'],
    ['an edit on disk', (scene) => scene.write({ 'app.txt': 'broken\n' }), 'app.txt changed'],
    ['an untracked file', (scene) => scene.write({ 'new.txt': '' }), 'new.txt changed'],
    ['a deleted file', (scene) => scene.remove('app.txt'), 'app.txt changed'],
  ])('%s makes it stale, and says why', (_, edit, why) => {
    const scene = Scene.change();
    scene.prove();
    expect(scene.check().verdict).toBe('PASS');
    edit(scene);
    expect(scene.check().reasons).toEqual([
      {
        code: 'stale',
        scenario: 'AC-1',
        message: expect.stringContaining(why),
        text: expect.stringContaining(why),
        next: 'git fable add-evidence -c AC-1 -t test --command "grep fixed app.txt"',
      },
    ]);
  });

  test('a run on a fix that is then discarded proves nothing', () => {
    const scene = Scene.change().write({ 'app.txt': 'broken' }).commit().write({ 'app.txt': 'fixed' });
    scene.prove();
    scene.reset();
    expect(statesOf(scene.check())).toEqual(['stale']);
  });
});
