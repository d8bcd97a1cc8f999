import { expect, test } from 'vitest';
import { PLAIN } from '../../src/core/render/style.js';
import { renderCheck } from '../../src/core/render/verdict.js';
import { Scene, UNIT_CHECK } from '../support/scene.js';

const shown = (scene) =>
  renderCheck(scene.check(), PLAIN).replace(/\b[0-9a-f]{7,10}\b/g, (id) => 'x'.repeat(id.length));

test('a change that passes', () => {
  const scene = Scene.change(undefined, { config: UNIT_CHECK });
  scene.runSuite({ 'AC-1 works': 'failed' }, { atBase: true });
  scene.runSuite({ 'AC-1 works': 'passed' });
  expect(shown(scene)).toMatchInlineSnapshot(`
    "PASS
      ✓ AC-1  verified  It works.
          tests: AC-1 works
          before: EV-xxxxxxxxxx failed; after: EV-xxxxxxxxxx passed
    Planned, 1/1 verified at xxxxxxx, against xxxxxxx (main)
    Completion allowed: yes"
  `);
});

test('a change with something wrong on each criterion', () => {
  const scene = Scene.change(['AC-1: One.', 'AC-2: Two.', 'AC-3: Three.', 'AC-4: Four. {log}'], { config: UNIT_CHECK });
  scene.runSuite({ 'AC-2 is old': 'passed' }, { atBase: true });
  scene.runSuite({ 'AC-1 breaks': 'failed', 'AC-2 is old': 'passed' });
  scene.approve('AC-4', 'There is no log');
  scene.block('Waiting for keys');
  expect(shown(scene)).toMatchInlineSnapshot(`
    "FAIL
      ✗ AC-1  failed           One.
          "AC-1 breaks" failed (EV-xxxxxxxxxx). Change the code. Only if it was not the cause, approve that attempt and run again.
      ○ AC-2  already-passing  Two.
          "AC-2 is old" passed at the base too (EV-xxxxxxxxxx). Does the product already do this? Then approve the criterion: git fable approve AC-2 --reason "<why>".
          tests: AC-2 is old
      ○ AC-3  unmapped         Three.
          no test that ran has AC-3 in its name. Its file may not have loaded; if it has no such test, put the id in one, or name the test in the map.
      ! AC-4  waived           Four.
      ✗ blocked  Blocker BL-xxxxxxxxxx is open: "Waiting for keys".
          next: git fable blocker resolve BL-xxxxxxxxxx
    Planned, 0/4 verified, 1 waived, 1 approval at xxxxxxx, against xxxxxxx (main)
    Approved: AC-4 passes though it is missing. Reason: There is no log (AP-xxxxxxxxxx, by Test, self-attested)
    Completion allowed: no
    Next: git fable show EV-xxxxxxxxxx"
  `);
});
