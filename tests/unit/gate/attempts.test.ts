import { describe, expect, test } from 'vitest';
import { PLAIN } from '../../../src/core/render/style.js';
import { renderCheck } from '../../../src/core/render/verdict.js';
import { Scene, UNIT_CHECK } from '../../support/scene.js';
import { codesOf, PLAN, planText, statesOf } from '../../support/verdicts.js';

describe('rule 2: every attempt is kept', () => {
  test('a pass and then a failure is flaky', () => {
    const scene = Scene.change();
    scene.prove();
    scene.record('AC-1', 'failed');
    expect(statesOf(scene.check())).toEqual(['flaky']);
  });

  test.each([
    ['an amend', (scene) => scene.commit('--amend'), 'AC-1'],
    ['an empty commit', (scene) => scene.commit('--allow-empty'), 'AC-1'],
    ['a new wording', (scene) => scene.plan('AC-1: It does work.'), 'AC-1'],
    [
      'a new wording and then a new number',
      (scene) => scene.plan('AC-1: It does work.').commit().plan('AC-5: It does work.'),
      'AC-5',
    ],
    ['a new number', (scene) => scene.plan('AC-5: It works.'), 'AC-5'],
    [
      'a new wording in a renamed plan',
      (scene) => scene.remove(PLAN).write({ '.fable/plans/new.md': planText('AC-1: It does work.') }),
      'AC-1',
    ],
  ])('%s, and another command, launder no failure', (_, launder, id) => {
    const scene = Scene.change();
    scene.fail();
    launder(scene);
    scene.prove(id);
    expect(codesOf(scene.check())).toEqual(['failed']);
  });

  test('a command that failed for one line is flaky for another', () => {
    const scene = Scene.change(['AC-1: One.', 'AC-2: Two.', 'AC-3: Three.']);
    scene.fail('AC-1', 'shared');
    scene.record('AC-2', 'passed', { command: 'shared' });
    scene.prove('AC-3');
    expect(statesOf(scene.check())).toEqual(['flaky', 'flaky', 'verified']);
  });

  test.each([
    ['passed', 'skipped', 'verified'],
    ['skipped', 'passed', 'verified'],
    ['passed', 'failed', 'flaky'],
    ['failed', 'passed', 'flaky'],
    ['skipped', 'skipped', 'skipped'],
  ])('a test that %s and then %s is %s', (first, second, state) => {
    const scene = Scene.change(undefined, { config: UNIT_CHECK });
    scene.runSuite({ 'AC-1': 'failed' }, { atBase: true });
    for (const status of [first, second]) scene.runSuite({ 'AC-1': status });
    expect(statesOf(scene.check())).toEqual([state]);
  });
});

describe('rule 4: provenance', () => {
  test('with a check, neither satisfies its type, and their failures do not count', () => {
    const scene = Scene.change(['AC-1: One.', 'AC-2: Two.', 'AC-3: Three. {lint}'], { config: UNIT_CHECK });
    scene.prove();
    scene.fail();
    scene.record('AC-2', 'passed', { provenance: 'attested' });
    scene.prove('AC-3', 'lint');
    expect(statesOf(scene.check())).toEqual(['ad-hoc', 'ad-hoc', 'verified']);
  });

  test('"adHoc": true admits a run, but not an attestation', () => {
    const scene = Scene.change(undefined, { config: { ...UNIT_CHECK, adHoc: true } });
    scene.record('AC-1', 'passed', { provenance: 'attested' });
    expect(statesOf(scene.check())).toEqual(['ad-hoc']);
    scene.prove();
    expect(scene.check().verdict).toBe('PASS');
  });

  test('a summary satisfies only a criterion that asks for one', () => {
    const scene = Scene.change(['AC-1: One.', 'AC-2: Two. {log}']);
    scene.record(['AC-1', 'AC-2'], 'passed', { type: 'log', provenance: 'attested' });
    expect(scene.check().criteria).toMatchObject([
      { state: 'weak' },
      { state: 'verified', proof: [{ strength: 'weak' }] },
    ]);
  });
});

describe('rule 10: exceptions are explicit', () => {
  test('a waived criterion is shown as waived, and only for that criterion at that head', () => {
    const scene = Scene.change();
    scene.approve('AC-1', 'No device here');
    expect(renderCheck(scene.check(), PLAIN)).toMatch(/AC-1 +waived.*0\/1 verified, 1 waived.*No device here/s);
    expect(scene.plan('AC-1: It works well.').check()).toMatchObject({ verdict: 'FAIL', approvals: [] });
    expect(scene.plan('AC-1: It works.').commit('--allow-empty').check().verdict).toBe('FAIL');
  });

  test('after an approved failure, each criterion that shared its command needs a fresh pass', () => {
    const scene = Scene.change(['AC-1: One.', 'AC-2: Two.', 'AC-3: Three.']);
    scene.prove('AC-2');
    scene.prove('AC-3');
    const failure = scene.fail('AC-1', 'shared');
    scene.record('AC-2', 'passed', { command: 'shared' });
    scene.approve(failure);
    scene.prove('AC-1');
    expect(statesOf(scene.check())).toEqual(['verified', 'missing', 'verified']);
    scene.prove('AC-2');
    expect(scene.check().verdict).toBe('PASS');
  });

  test('a waiver holds whatever else is recorded, for this criterion or another', () => {
    const scene = Scene.change(['AC-1: One.', 'AC-2: Two.']);
    const { head } = scene;
    scene.approve('AC-1');
    scene.record('AC-1', 'passed', { type: 'log', provenance: 'attested' });
    expect(scene.check().criteria).toMatchObject([{ waived: true }, { state: 'missing' }]);
    scene.write({ 'app.txt': 'an experiment' }).commit().prove('AC-1');
    expect(scene.reset(head).check().criteria).toMatchObject([{ waived: true }, { state: 'missing' }]);
    scene.prove('AC-2');
    expect(scene.check().verdict).toBe('PASS');
  });

  test('a waiver that version 0.1.0 stored for one reason of absence covers the others', () => {
    const scene = Scene.change();
    scene.find(scene.approve('AC-1')).record.subject.codes = ['stale'];
    expect(scene.check().criteria).toMatchObject([{ waived: true }]);
  });

  test('no waiver lifts a failure, whichever comes first', () => {
    const scene = Scene.change();
    scene.approve('AC-1');
    scene.fail();
    expect(statesOf(scene.check())).toEqual(['failed']);
    expect(() => scene.approve('AC-1')).toThrow('does not lift');
  });
});
