import { describe, expect, test } from 'vitest';
import { Scene, SIGNER, UNIT_CHECK } from '../../support/scene.js';
import { codesOf, planText, statesOf } from '../../support/verdicts.js';

const red = (scene, ...ids) => scene.runSuite(Object.fromEntries(ids.map((id) => [id, 'failed'])), { atBase: true });

function verified(config = {}, files = {}) {
  const scene = Scene.change(undefined, { config: { ...UNIT_CHECK, ...config }, files });
  red(scene, 'AC-1');
  return scene;
}

describe('rule 5: red before', () => {
  test.each([
    [[], 'no-red'],
    [['failed'], 'verified'],
    [['passed'], 'already-passing'],
    [['skipped'], 'no-red'],
    [['failed', 'passed'], 'flaky'],
    [['passed', 'failed'], 'flaky'],
  ])('a green test that at the base %j is %s', (statuses, state) => {
    const scene = Scene.change(undefined, { config: UNIT_CHECK });
    scene.runSuite({ 'AC-1': 'passed' });
    for (const status of statuses) scene.runSuite({ 'AC-1': status }, { atBase: true });
    expect(statesOf(scene.check())).toEqual([state]);
  });

  test('a red run lasts through edits of the source, and not through edits of the tests', () => {
    const scene = verified();
    scene.write({ 'app.txt': 'fixed better' }).runSuite({ 'AC-1': 'passed' });
    expect(scene.check().verdict).toBe('PASS');
    scene.write({ 'test/new.js': 'a test' }).runSuite({ 'AC-1': 'passed' });
    expect(statesOf(scene.check())).toEqual(['no-red']);
  });
});

describe('rule 6: damage', () => {
  test('a pass with a damaged artifact is tampered, and one with a purged artifact is missing', () => {
    const scene = Scene.change();
    const pass = scene.find(scene.prove());
    pass.artifactProblems = ['its output has been altered'];
    expect(statesOf(scene.check())).toEqual(['tampered']);
    pass.purged = true;
    expect(statesOf(scene.check())).toEqual(['missing']);
  });

  test('a record that cannot be read fails the change until it is approved', () => {
    const scene = Scene.change();
    scene.prove();
    scene.damage.push({ name: 'abcd'.repeat(16), path: 'plans/work/x', problem: 'unreadable', lineHashes: [] });
    expect(scene.check().reasons).toMatchObject([{ code: 'tampered', scenario: null }]);
    scene.approve('EV-abcdabcd');
    expect(scene.check().verdict).toBe('PASS');
  });
});

describe('checks and guards', () => {
  test('a failed test of no criterion fails the check, and one of a landed criterion fails that criterion', () => {
    const landed = { '.fable/plans/old.md': planText('AC-7: Landed.') };
    const [other, ofLanded] = [verified({}, landed), verified({}, landed)];
    other.runSuite({ 'AC-1': 'passed', 'AC-7': 'passed', other: 'failed' });
    ofLanded.runSuite({ 'AC-1': 'passed', 'AC-7': 'failed' });
    expect(other.check().reasons).toMatchObject([{ code: 'check-failed', scenario: null }]);
    expect(ofLanded.check().reasons).toMatchObject([{ code: 'failed', scenario: 'AC-7' }]);
  });

  test('in CI only the runs of the job prove anything, and any run can fail a criterion', () => {
    const scene = verified();
    scene.runSuite({ 'AC-1': 'passed' });
    scene.options.ciRunNames = new Set();
    expect(codesOf(scene.check())).toEqual(['missing', 'check-missing', 'guard']);
    const earlier = scene.records.length;
    red(scene, 'AC-1');
    scene.runSuite({ 'AC-1': 'passed' });
    scene.runGuards();
    for (const { name } of scene.records.slice(earlier)) scene.options.ciRunNames.add(name);
    for (const name of ['hollow', 'old-tests', 'reach'])
      scene.options.ciRunNames.add(scene.find(scene.challenge(name, { outcome: 'idle' })).name);
    expect(scene.check().verdict).toBe('PASS');
    scene.runSuite({ 'AC-1': 'failed' });
    expect(codesOf(scene.check())).toEqual(['flaky']);
  });

  test("a guard must have run, and a later clean run does not take back an earlier one's finding", () => {
    const scene = Scene.change(undefined, { config: { guards: ['control'], checks: { app: { type: 'smoke' } } } });
    scene.prove();
    expect(scene.check()).toMatchObject({ guards: [{ state: 'missing' }], next: 'git fable verify' });
    scene.runGuards();
    expect(scene.check().verdict).toBe('PASS');
    scene.runGuards('f00d');
    scene.runGuards();
    expect(scene.check()).toMatchObject({ guards: [{ state: 'failed' }], reasons: [{ code: 'guard' }] });
  });
});

describe('signatures', () => {
  test('a criterion that lacks only signatures is untrusted, and one that lacks more says what', () => {
    const scene = Scene.change(['AC-1: One.', 'AC-2: Two.'], { config: { signers: { runs: [SIGNER] } } });
    scene.prove();
    expect(scene.check().reasons).toMatchObject([
      { code: 'missing', scenario: 'AC-2' },
      { code: 'untrusted', awaits_signer: true },
    ]);
    scene.signs = true;
    scene.record(['AC-1', 'AC-2'], 'passed');
    expect(scene.check().verdict).toBe('PASS');
  });

  test('an unsigned approval does not set a failure aside', () => {
    const scene = Scene.change(undefined, { config: { signers: { approvals: [SIGNER] } } });
    const approval = scene.approve(scene.fail());
    scene.prove();
    expect(scene.check()).toMatchObject({
      verdict: 'FAIL',
      next: `have a trusted signer run: git fable sign ${approval}`,
    });
    scene.signers.set(scene.find(approval).name, 'lead@example.com');
    expect(scene.check().verdict).toBe('PASS');
  });

  test('an unsigned approval does not set a pass at the base aside, even if a signer then waives the criterion', () => {
    const scene = Scene.change(undefined, { config: { ...UNIT_CHECK, signers: { approvals: [SIGNER] } } });
    scene.runSuite({ 'AC-1': 'passed' });
    scene.approve(scene.runSuite({ 'AC-1': 'passed' }, { atBase: true }));
    scene.signs = true;
    scene.approve('AC-1');
    expect(statesOf(scene.check())).toEqual(['untrusted']);
  });

  test('an unsigned approval of a free edit of policy does not fail a change that passes without it', () => {
    const signers = { approvals: [SIGNER] };
    const scene = Scene.change(['AC-1: Holds. {lint}'], { config: { signers, checks: { old: { type: 'smoke' } } } });
    scene.configure({ signers, checks: { old: { type: 'smoke' }, added: { type: 'smoke' } } }).prove('AC-1', 'lint');
    scene.runGuards();
    scene.approve('policy');
    expect(scene.check().verdict).toBe('PASS');
  });
});

describe('reviews', () => {
  test("an objection outlives a rewording and another reviewer's support", () => {
    const scene = Scene.change();
    const objection = scene.review('AC-1', 'does-not-support');
    const evidence = scene.plan('AC-1: Reworded.').commit().prove();
    scene.review('AC-1', 'supports', { reviewer: 'b', evidence, replaces: [objection] });
    expect(statesOf(scene.check())).toEqual(['rejected']);
    scene.review('AC-1', 'withdrawn', { replaces: [objection] });
    expect(scene.check().verdict).toBe('PASS');
  });
});

describe('next steps', () => {
  test.each([
    [{}, 'git fable verify'],
    [{ staged: true }, 'git fable verify --staged'],
    [{ commit: '3fa9c01', base: 'my base' }, 'git fable verify --commit 3fa9c01 --base "my base"'],
  ])('each one repeats the scope %j', (scope, command) => {
    const { next, reasons } = Scene.change(undefined, { config: UNIT_CHECK }).check(scope);
    expect([next, ...reasons.map((reason) => reason.next)]).toEqual(Array(4).fill(command));
  });
});
