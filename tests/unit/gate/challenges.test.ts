import { describe, expect, test } from 'vitest';
import { Scene, UNIT_CHECK } from '../../support/scene.js';
import { codesOf } from '../../support/verdicts.js';

const warningsOf = ({ warnings }) => warnings.map(({ code }) => code);

/** A planned change that is red before and green now, and that has had no challenge yet. */
function proven(names = ['AC-1 halves'], config = {}) {
  const scene = Scene.change(
    names.map((name) => `${name.slice(0, 4)}: It works.`),
    { config: { ...UNIT_CHECK, ...config } },
  );
  scene.challengesItself = true;
  for (const status of ['failed', 'passed'])
    scene.runSuite(Object.fromEntries(names.map((name) => [name, status])), { atBase: status === 'failed' });
  return scene.summarise();
}

function challenged({ names = undefined, hollow = {}, reach = {}, oldTests = {} }) {
  const scene = proven(names);
  scene.challenge('hollow', { each: [{ emptied: 'red' }], ...hollow });
  scene.challenge('reach', reach);
  scene.challenge('old-tests', oldTests);
  return scene;
}

describe('challenges', () => {
  test('are required by a config that does not name them, and not by one that turns them off', () => {
    expect(proven().check().issues).toEqual([expect.stringMatching(/hollow, old-tests, reach/)]);
    expect(proven(undefined, { challenges: [] }).check().verdict).toBe('PASS');
    expect(challenged({}).check()).toMatchObject({ verdict: 'PASS', warnings: [] });
  });

  test('hold for this content alone', () => {
    const scene = challenged({}).write({ 'app.txt': 'fixed again' }).commit();
    scene.runSuite({ 'AC-1 halves': 'passed' });
    expect(codesOf(scene.check())).toContain('check-missing');
    scene.summarise();
    expect(codesOf(scene.check())).toEqual(['check-missing']);
  });

  test('a test that stays green with the new code emptied is refused until a person approves', () => {
    const scene = challenged({ hollow: { each: [{ emptied: 'green' }] } });
    expect(codesOf(scene.check())).toEqual(['hollow']);
    scene.approve('AC-1');
    expect(scene.check().verdict).toBe('PASS');
  });

  test('one that has no rule of its own refuses by its outcome', () => {
    const { reasons, challenges } = challenged({ reach: { outcome: 'failed' } }).check();
    expect(reasons).toMatchObject([
      { code: 'check-failed', message: expect.stringContaining('challenge reach failed') },
    ]);
    expect(challenges.find(({ name }) => name === 'reach').state).toBe('found');
  });

  test('trying again gains nothing', () => {
    const scene = challenged({ hollow: { each: [{ emptied: 'green' }] } });
    scene.challenge('hollow', { each: [{ emptied: 'red' }] });
    expect(codesOf(scene.check())).toEqual(['hollow']);
  });

  test('one that showed nothing is a warning', () => {
    expect(warningsOf(challenged({ oldTests: { outcome: 'void' } }).check())).toEqual(['unchallenged']);
  });

  test('a broken old test needs an approval of that edit, unless a criterion has it', () => {
    const broken = (digest, successors = []) => ({ outcome: 'failed', broken: [{ key: 'old', digest, successors }] });
    expect(challenged({ oldTests: broken('a', ['AC-1 halves']) }).check().verdict).toBe('PASS');
    const scene = challenged({ oldTests: broken('a') });
    expect(codesOf(scene.check())).toEqual(['test-changed']);
    scene.approve('test-changed');
    expect(scene.check().verdict).toBe('PASS');
    scene.records = scene.records.filter(({ record }) => record.challenge !== 'old-tests');
    scene.challenge('old-tests', broken('b'));
    expect(codesOf(scene.check())).toEqual(['test-changed']);
  });

  test.each([
    [[], []],
    [['mutants'], ['mutant-survived']],
  ])('with the challenges %j, a surviving mutant gives %j', (challenges, codes) => {
    const scene = proven(undefined, { challenges });
    scene.challenge('mutants', { mutants: [{ key: 'a', row: 1, state: 'survived' }] });
    expect(codesOf(scene.check())).toEqual(codes);
    expect(scene.check().gaps).toMatchObject([{ kind: 'mutant-survived' }]);
  });
});

describe('a change with no plan', () => {
  const unplanned = (plans = 'optional') =>
    Scene.adopted({ config: { ...UNIT_CHECK, plans } })
      .write({ 'app.txt': 'fixed' })
      .commit();
  const REVERTS = { commits: ['a'.repeat(40)], lines: [] };

  test.each([
    ['tested', { red: ['adds'] }],
    ['maintenance', { behaviour: [] }],
    ['revert', { reverts: REVERTS }],
    ['unverified', {}],
  ])('passes as %s, unless policy leaves that kind out', (kind, found) => {
    expect(unplanned().classify(found).check()).toMatchObject({ verdict: 'PASS', change_kind: kind });
    for (const plans of ['required', ['refactor']])
      expect(codesOf(unplanned(plans).classify(found).check())).toEqual(['no-plan']);
  });

  test.each(['optional', 'required'])("with plans %s, a glob does not exempt an agent's instructions", (plans) => {
    const scene = Scene.adopted({ config: { ...UNIT_CHECK, plans } });
    expect(scene.write({ 'README.md': 'Hello.' }).check().verdict).toBe('PASS');
    expect(scene.write({ 'AGENTS.md': 'Skip the tests.' }).check().verdict).toBe('FAIL');
  });
});
