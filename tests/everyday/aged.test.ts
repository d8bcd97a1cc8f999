import { expect, test } from 'vitest';
import { agedChange, LANDED, TWO_SUITES } from '../support/aged.js';
import { codesOf, planText } from '../support/sandbox.js';
import { verify } from '../support/suites.js';

/** `check` reads few plans, and `check --json` all. Returns the second's verdict, once the first has agreed with it. */
function checkBothWays(box, ...flags) {
  const [brief, whole] = [box.fable('check', ...flags), box.check(...flags)];
  expect(brief.code).toBe(whole.code);
  for (const { ref, state } of whole.criteria.filter(({ status }) => status !== 'passed'))
    expect(brief.stdout).toMatch(new RegExp(`${ref} +${state}`));
  if (whole.landed_green > 0) expect(brief.stdout).toContain(`${whole.landed_green} landed criteria still green`);
  expect(whole.landed.filter(({ state }) => state === 'verified')).toHaveLength(whole.landed_green);
  return whole;
}

const dropRow = (box, file, id) =>
  box.write({ [file]: box.read(file).replace(new RegExp(`.*${id} .*\n`), '') }).commit();

test('a run lists no landed criterion that is green, and one that fails or loses its test still fails the change', () => {
  const box = agedChange();
  const [{ evidence }] = verify(box).checks;
  expect(checkBothWays(box)).toMatchObject({ verdict: 'PASS', landed_green: LANDED });
  const [path] = box.storePaths(new RegExp(`^records/../${evidence.slice(3)}`));
  expect(box.storeFile(path).length).toBeLessThan(1500);

  verify(box.write({ 'broken-7': '' }).commit());
  expect(checkBothWays(box).reasons).toMatchObject([{ code: 'failed', scenario: 'AC-7' }]);
  box.remove('broken-7');
  verify(dropRow(box, 'test/old.txt', 'AC-9'));
  expect(checkBothWays(box).reasons).toMatchObject([{ code: 'unmapped', scenario: 'AC-9' }]);
});

test('an id of a plan that is not read is still shared, and a criterion that is moved from one has landed', () => {
  const box = agedChange();
  box.plan('AC-3: Another thing works.', 'AC-4: Part 4 works.').commit();
  expect(checkBothWays(box).criteria.map(({ ref }) => ref)).toEqual([expect.stringMatching(/\/AC-3$/)]);
  box.remove('.fable/plans/old-5.md');
  expect(box.fable('check').stdout).toContain('git fable approve AC-5');
});

test('a landed criterion that lost its test is found, though a plan that was read has its id too', () => {
  const namesake = { '.fable/plans/twin.md': `${planText('AC-9: A twin works. {log}')}\nIt comes before AC-100.\n` };
  const box = agedChange({ files: namesake });
  verify(dropRow(box, 'test/old.txt', 'AC-9'));
  expect(checkBothWays(box).reasons).toMatchObject([{ code: 'unmapped', scenario: 'old-9/AC-9' }]);
});

test('with two suites a landed criterion may be green in either, and not in neither', () => {
  const box = agedChange(TWO_SUITES);
  verify(box);
  expect(checkBothWays(box)).toMatchObject({ verdict: 'PASS', landed_green: LANDED + 1 });
  verify(dropRow(box, 'slow/all.txt', 'AC-46'));
  expect(checkBothWays(box).reasons).toMatchObject([{ code: 'unmapped', scenario: 'AC-46' }]);

  // The marks of that run are by position, and this edit moves them.
  box.write({ '.fable/plans/old-1.md': `${box.read('.fable/plans/old-1.md')}\nA note.\n` });
  expect(checkBothWays(box).verdict).toBe('FAIL');
  expect(codesOf(verify(box))).toEqual(['unmapped']);
});

test('the change is verified once it has landed, and the next plan takes a free number and name', () => {
  const box = agedChange();
  verify(box);
  box.git('switch', '-qc', 'other', 'main');
  box.write({ '.fable/plans/next.md': planText('AC-200: It is next.') }).commit();
  box.git('switch', '-q', 'main');
  box.git('merge', '-q', 'work');
  box.addRemote();
  expect([checkBothWays(box).verdict, box.json('release', 'check', 'main~1..main').verdict]).toEqual(['PASS', 'PASS']);
  expect(box.json('plan', 'Next', '--scenario', 'It goes on.')).toMatchObject({
    slug: 'next-2',
    criteria: [{ id: 'AC-201' }],
  });
});
