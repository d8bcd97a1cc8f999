import { expect, test } from 'vitest';
import { branch, everydayProject, FIXED_MATHS, testFile } from '../support/everyday.js';
import { REF } from '../support/sandbox.js';
import { verify } from '../support/suites.js';

const holders = (box, text) => box.tryGit('grep', '-al', text, REF).stdout.split('\n').filter(Boolean);

function changeWith(row) {
  const box = everydayProject({ config: { challenges: ['hollow', 'old-tests', 'reach'] } });
  const remote = box.addRemote();
  branch(box, 'work', {
    'maths.js': `${FIXED_MATHS}exports.half = function half(a) {\n  return a / 2;\n};\n`,
    'test/new.test.js': testFile(row),
  });
  box.env = { LOGIN: 'correct-horse' };
  return { box, remote };
}

test("of an experiment's output only the failure at the base is stored", () => {
  const { box } = changeWith(
    "test('halves', () => { console.log(process.env.LOGIN); equal(require('../maths.js').half(4), 2); });",
  );
  const { criteria, challenges } = verify(box);
  expect(holders(box, 'correct-horse')).toHaveLength(1);
  expect(box.json('show', criteria[0].before[0]).output).toMatch(/^✗ halves\n.*half is not a function/s);
  expect(challenges.map(({ evidence }) => box.json('show', evidence).output)).toEqual([null, null, null]);
});

test('purging a run takes every copy that its verify made, spares other runs, and lets the change be verified again', () => {
  const { box, remote } = changeWith(
    "test('AC-1 adds for ' + process.env.LOGIN, () => equal(add(2, 3) + require('../maths.js').half(2), 6, process.env.LOGIN));",
  );
  const [leaky] = verify(box.plan('AC-1: It adds.').commit()).criteria[0].evidence;
  box.ok('push');
  box.env = { LOGIN: 'nobody' };
  const clean = verify(box, '--rerun').checks[0].evidence;
  expect(holders(remote, 'correct-horse').length).toBeGreaterThan(3);

  box.ok('purge', leaky, '--reason', 'It holds a password', '--push');
  expect([...holders(remote, 'correct-horse'), ...holders(box, 'correct-horse')]).toEqual([]);
  expect(box.json('show', clean).integrity).toBe('ok');
  expect(verify(box, '--rerun').allowed).toBe(true);
});

test('the same verify passes again after its run was purged, though its experiments print the same', () => {
  const { box } = changeWith("test('halves', () => equal(require('../maths.js').half(add(1, 3)), 2));");
  box.ok('purge', verify(box).criteria[0].evidence[0], '--reason', 'It holds a password');
  expect(box.check().allowed).toBe(false);
  expect(verify(box).allowed).toBe(true);
});
