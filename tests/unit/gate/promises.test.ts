import { describe, expect, test } from 'vitest';
import { Scene } from '../../support/scene.js';
import { codesOf, PLAN, planText, removedIn } from '../../support/verdicts.js';

const TWO = ['AC-1: One.', 'AC-2: Two. {test, screenshot}'];

function promised() {
  const scene = Scene.change(TWO);
  scene.prove();
  return scene;
}

describe('rule 7: promises do not shrink quietly', () => {
  test('deleting the whole plan is no way out', () => {
    const scene = promised();
    scene.remove(PLAN);
    scene.write({ '.fable/plans/easy.md': '# Easy\n- AC-7: Something else.\n' }).commit().prove('AC-7');
    expect(removedIn(scene.check())).toEqual(['AC-1', 'AC-2']);
  });

  test('before its first evidence a plan can shrink', () => {
    const scene = Scene.change(TWO);
    scene.resolve(scene.block('A blocker is no evidence'));
    scene.plan('AC-1: One.').commit().prove();
    expect(scene.check().verdict).toBe('PASS');
  });

  test.each([
    ['removing a line', ['AC-1: One.']],
    ['weakening its type', ['AC-1: One.', 'AC-2: Two. {log}']],
    ['dropping one type', ['AC-1: One.', 'AC-2: Two.']],
    ['adding unchanged', ['AC-1: One.', 'AC-2: Two. {test, screenshot, unchanged}']],
    ['renumbering another line into its place', ['AC-2: One. {test, screenshot}']],
  ])('%s needs an approval, even after an amend', (_, lines) => {
    const scene = promised()
      .plan(...lines)
      .commit('--amend');
    expect(removedIn(scene.check())).toEqual(['AC-2']);
    scene.approve('AC-2', 'Agreed');
    expect(scene.check()).toMatchObject({ approvals: [{ subject: 'AC-2', reason: 'Agreed', by: 'Test' }] });
    expect(removedIn(scene.check())).toEqual([]);
  });

  test('approving a weakening approves no more than that', () => {
    const scene = promised().plan('AC-1: One.', 'AC-2: Two.');
    scene.approve('AC-2', 'No screen here');
    expect(codesOf(scene.check())).toEqual(['missing']);
    expect(removedIn(scene.plan('AC-1: One.', 'AC-2: Two. {log}').check())).toEqual(['AC-2']);
  });

  test('renumbering, rewording and strengthening are free', () => {
    const scene = promised().plan('AC-1: One, better. {test, lint}', 'AC-9: Two. {test, screenshot}');
    expect(removedIn(scene.check())).toEqual([]);
    scene.prove();
    expect(
      removedIn(scene.plan('AC-1: One, better. {test, lint}', 'AC-9: Two, reworded. {test, screenshot}').check()),
    ).toEqual([]);
  });

  test('a criterion that was committed after the first evidence is promised too', () => {
    const scene = promised()
      .plan(...TWO, 'AC-3: Three.')
      .commit();
    expect(
      removedIn(
        scene
          .plan(...TWO)
          .commit()
          .check(),
      ),
    ).toEqual(['AC-3']);
  });

  test('a landed criterion cannot go, even with no evidence at hand', () => {
    const scene = Scene.adopted({ files: { [PLAN]: planText(...TWO) } });

    scene.remove(PLAN);
    expect(removedIn(scene.check())).toEqual(['AC-1', 'AC-2']);
    expect(scene.write({ '.fable/plans/renamed.md': planText(...TWO) }).check()).toMatchObject({
      verdict: 'PASS',
      nothing_to_prove: true,
    });
  });
});

describe('rule 8: blockers block', () => {
  test('resolving one leaves another open', () => {
    const scene = Scene.change();
    scene.prove();
    const [first, second] = ['Waiting for keys', 'Waiting for data'].map((text) => scene.block(text));
    scene.resolve(first);
    expect(scene.check()).toMatchObject({ reasons: [{ code: 'blocked' }], blockers: [{ id: second }] });
  });
});

describe('rule 9: what is not verified is listed', () => {
  test('not even beside a plan that is proven', () => {
    const scene = Scene.change().write({ '.fable/plans/more.md': '# More\n\n## Acceptance criteria\n' });
    scene.prove();
    expect(scene.check()).toMatchObject({ criteria: [{ state: 'verified' }], reasons: [{ code: 'no-plan' }] });
  });
});
