// Each property is tried on random sequences of work. FABLE_SEED chooses other ones, and FABLE_PROPERTY_RUNS more.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { decide, explain } from '../../../src/core/gate/index.js';
import { FableError } from '../../../src/core/model/errors.js';
import { NO_BACKGROUND } from '../../../src/core/model/evidence.js';
import { idOf } from '../../../src/core/model/record-ids.js';
import { parsePlan } from '../../../src/core/plan/parse.js';
import { Scene, SIGNER, UNIT_CHECK } from '../../support/scene.js';
import { codesOf, PLAN, planText } from '../../support/verdicts.js';

const RUNS = { numRuns: Number(process.env.FABLE_PROPERTY_RUNS ?? 100) };
const STATUSES = ['passed', 'passed', 'passed', 'skipped', 'failed'];
const pick = (items, number) => items[number % items.length];
const lineOf = (scene, number) => pick(scene.change.openCriteria, number).id;
const hasCheck = (scene) => 'unit' in scene.change.policies.trusted.checks;
const anyId = (scene, number, matches) => pick(scene.records.filter(({ record }) => matches(record)).map(idOf), number);
const results = (a, b) => ({ 'AC-1': pick(STATUSES, a), 'AC-2': pick(STATUSES, b) });

function approveIfPossible(scene, subject) {
  try {
    if (subject) scene.approve(subject);
  } catch (error) {
    if (!(error instanceof FableError)) throw error;
  }
}

// Files and wordings have few versions, so that work often returns to a state that has records.
const STEPS = {
  edit: (scene, a) => scene.write({ 'app.txt': `version ${a % 2}` }),
  reword: (scene, a, b) => {
    const lines = [`AC-1: One, in wording ${a % 2}.`, `AC-2: Two, in wording ${b % 2}.`];
    const id = a % 3 === 0 ? '' : `<!-- plan-id: id${b % 2} -->\n`;
    scene.write({ [PLAN]: id + planText(...(b % 5 === 0 ? lines.slice(0, 1) : lines)) });
  },
  commit: (scene, a) => scene.commit(...(a % 2 && scene.head.parent ? ['--amend'] : [])),
  pass: (scene, a, b) => scene.record(lineOf(scene, a), 'passed', { command: `command ${b % 2}` }),
  fail: (scene, a, b) => scene.fail(lineOf(scene, a), `command ${b % 2}`),
  suite: (scene, a, b) => hasCheck(scene) && scene.runSuite(results(a, b)),
  base: (scene, a, b) => hasCheck(scene) && scene.runSuite(results(a + 4, b + 4), { atBase: true }),
  verify: (scene) => {
    if (!hasCheck(scene))
      return scene.record(
        scene.change.openCriteria.map(({ id }) => id),
        'passed',
      );
    scene.runSuite({ 'AC-1': 'failed', 'AC-2': 'failed' }, { atBase: true });
    return scene.runSuite(results(0, 0));
  },
  waive: (scene, a) => approveIfPossible(scene, lineOf(scene, a)),
  excuse: (scene, a) =>
    approveIfPossible(
      scene,
      anyId(scene, a, ({ outcome }) => outcome === 'failed'),
    ),
  block: (scene) => scene.block(),
  object: (scene, a) => scene.review(lineOf(scene, a), 'does-not-support'),
  sign: (scene, a) => Object.assign(scene, { signs: a % 3 > 0 }),
  switch: (scene, a) => Object.assign(scene, { branch: pick(['work', 'other', undefined], a) }),
};
const OFTEN = ['reword', 'commit', 'verify', 'verify', 'verify', 'suite', 'suite', 'waive', 'excuse'];
const CONFIGS = [
  {},
  UNIT_CHECK,
  UNIT_CHECK,
  { ...UNIT_CHECK, binding: 'content' },
  { ...UNIT_CHECK, signers: { runs: [SIGNER] } },
];

const work = fc.record({
  config: fc.constantFrom(...CONFIGS),
  steps: fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS), ...OFTEN), fc.nat(29), fc.nat(29)), {
    minLength: 2,
    maxLength: 10,
  }),
});
const seen = new Set();

function play({ config, steps }) {
  const scene = Scene.adopted({ config }).write({ 'app.txt': 'fixed' });
  STEPS.reword(scene, 2, 2);
  for (const [step, a, b] of steps) STEPS[step](scene, a, b);
  const verdict = scene.check();
  for (const word of [verdict.verdict, ...codesOf(verdict)]) seen.add(word);
  return scene;
}

const holdsFor = (...args) => fc.assert(fc.property(work, ...args), RUNS);

/** What the rules found, without what only explains it. */
const decisionOf = (scene) =>
  decide(scene.input)
    .results.map(({ criterion: line, status, problem }) => `${line?.ref} ${status} ${problem?.code}`)
    .sort();

function outcomeOf(scene) {
  const { allowed, criteria, reasons, checks } = scene.check();
  return {
    allowed,
    lines: criteria.map(({ state, waived, red }) => [state, waived, red]),
    reasons: reasons.map(({ code, scenario, awaits_signer }) => `${code} ${scenario} ${awaits_signer}`).sort(),
    checks: checks.map(({ state }) => state),
  };
}

// A property that only ever met one kind of verdict would show nothing.
afterAll(() => {
  expect([...seen]).toEqual(
    expect.arrayContaining(['PASS', 'flaky', 'stale', 'no-red', 'blocked', 'untrusted', 'scenario-removed']),
  );
});

test('the order and the times of records never matter', () => {
  holdsFor(fc.array(fc.nat(1e9), { minLength: 60, maxLength: 60 }), (steps, times) => {
    const scene = play(steps);
    const before = outcomeOf(scene);
    scene.records = scene.records
      .map((stored, index) => ({
        ...stored,
        record: { ...stored.record, at: new Date(pick(times, index)).toISOString() },
      }))
      .sort((a, b) => a.record.at.localeCompare(b.record.at));
    expect(outcomeOf(scene)).toEqual(before);
  });
});

test("a branch's name never removes an obligation", () => {
  const elsewhere = parsePlan('work.md', Buffer.from(`<!-- plan-id: id0 -->\n${planText('AC-1: One, in wording 0.')}`));
  holdsFor(fc.constantFrom('work', 'other', 'new'), fc.boolean(), (steps, branch, isAlsoElsewhere) => {
    const scene = Object.assign(play(steps), {
      branch: undefined,
      otherBranchPlans: isAlsoElsewhere ? [elsewhere] : [],
    });
    const detached = outcomeOf(scene);
    const named = outcomeOf(Object.assign(scene, { branch }));
    expect(named.reasons).toEqual(expect.arrayContaining(detached.reasons));
    if (!isAlsoElsewhere) expect(named).toEqual(detached);
  });
});

test("one line's evidence never changes another's state", () => {
  holdsFor(fc.constantFrom('passed', 'failed', 'waived'), (steps, what) => {
    const scene = play(steps);
    fc.pre(scene.change.openCriteria.length === 2);
    const [before] = outcomeOf(scene).lines;
    if (what === 'waived') approveIfPossible(scene, 'AC-2');
    else scene.record('AC-2', what, { command: 'a command of its own' });
    expect(outcomeOf(scene).lines[0]).toEqual(before);
  });
});

test('a note, or runs on other content, change no result', () => {
  holdsFor(fc.constantFrom('passed', 'failed'), (steps, outcome) => {
    const scene = play(steps);
    // The plan's first evidence makes promises, so that comes first.
    scene.record('AC-1', 'interrupted');
    const [before, { files }] = [decisionOf(scene), scene];
    scene.store({ kind: 'note', plan: 'work' });
    scene.record('AC-1', 'passed', { type: 'log', provenance: 'attested' });
    scene.write({ 'app.txt': 'an experiment' }).record('AC-1', outcome, { command: 'command 0' });
    expect(decisionOf(scene.write(files))).toEqual(before);
  });
});

test('a verdict has reasons exactly if it fails, whatever history explains it', () => {
  holdsFor((steps) => {
    const scene = play(steps);
    const decision = decide(scene.input);
    for (const background of [NO_BACKGROUND, scene.background]) {
      const { verdict } = explain(decision, background);
      expect([verdict.allowed, verdict.reasons.length === 0]).toEqual([decision.allowed, decision.allowed]);
    }
  });
});

test('taking a signature away never turns FAIL into PASS', () => {
  holdsFor(fc.nat(), (steps, number) => {
    const scene = play({ ...steps, config: CONFIGS.at(-1), steps: [['sign', 1, 0], ...steps.steps] });
    const { allowed } = scene.check();
    scene.signers.delete(pick([...scene.signers.keys()], number));
    expect(allowed || !scene.check().allowed).toBe(true);
  });
});
