import { expect, test } from 'vitest';
import { everydayProject, FIXED_MATHS } from '../support/everyday.js';
import { codesOf, idIn, PLAN, Sandbox, scratchFolder } from '../support/sandbox.js';
import { FIXED, provable, verify } from '../support/suites.js';

test('a first plan that was left out of the commit stops the push', () => {
  const box = new Sandbox().write({ 'app.txt': 'broken' });
  box.git('init', '-q');
  box.commit().addRemote();
  box.git('switch', '-qc', 'work');
  expect(box.ok('plan', 'Fix it', '--scenario', 'It works.').stdout).toContain('Next: git fable init');
  box.ok('hooks', 'install');
  box.write({ 'app.txt': 'fixed' }).git('commit', '-qam', 'Fix it');
  expect(box.tryGit('push', 'origin', 'work')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('.fable/ is not committed'),
  });
});

test('a map that is verified and then committed needs no second verify, and one that is forgotten is named', () => {
  const box = provable({ rows: [`works :: ${FIXED}`], config: { guards: ['control'] } });
  box.addRemote();
  box.ok('hooks', 'install');
  verify(box);
  expect(box.fable('map', 'AC-1', '--test', '<its name>').code).toBe(2);
  box.ok('map', 'AC-1', '--test', 'works');
  expect(verify(box).allowed).toBe(true);
  expect(box.tryGit('push', 'origin', 'work').stderr).toContain(
    'Next: commit what is only on disk (.fable/plans/work.map.json)',
  );
  expect(box.commit().tryGit('push', 'origin', 'work').code).toBe(0);
});

test('the first push of the base branch judges all the work since adoption', () => {
  const box = everydayProject({ config: { exempt: ['*.md'] } });
  box.ok('hooks', 'install');
  box.write({ 'maths.js': FIXED_MATHS }).commit().write({ 'README.md': 'Sums.' }).commit();
  const remote = new Sandbox(scratchFolder('remote.git'));
  remote.git('init', '-q', '--bare');
  box.git('remote', 'add', 'origin', remote.dir);
  expect(box.tryGit('push', 'origin', 'main')).toMatchObject({ code: 1, stderr: expect.stringContaining('FAIL') });
});

test('criteria --plan and the in-toto report read the map beside the plan', () => {
  const box = provable({ rows: [`works :: ${FIXED}`] }).write({ 'report.local': 'ok 1 - works\n1..1\n' });
  const statusOf = () => box.json('criteria', '--report', 'report.local', '--plan', PLAN).criteria[0].status;
  expect(statusOf()).toBe('NOT COVERED');
  box.ok('map', 'AC-1', '--test', 'works');
  expect(statusOf()).toBe('PASS');
  expect(box.fable('report', '--format', 'in-toto', '-o', '-').stdout).toContain('.fable/plans/work.map.json');
});

test('a check that rewrites a cache points to .gitignore', () => {
  const box = provable({ rows: [`AC-1 works :: echo more >> cache.pyc; ${FIXED}`] }).write({ 'cache.pyc': '' });
  expect(verify(box).next).toContain('add them to .gitignore');
});

test('a map that is edited after the first commit of verified work needs one verify', () => {
  const box = provable({ config: { guards: ['control'] } }).write({ 'more.txt': '' });
  verify(box);
  box.commit().ok('map', 'AC-1', '--code', 'app.txt');
  expect(verify(box).allowed).toBe(true);
  expect(box.commit().check().allowed).toBe(true);
});

test('a push that is refused beside a stray file names the verify that proves the commit', () => {
  const box = provable().write({ 'scratch.txt': 'mine' });
  box.addRemote();
  box.ok('hooks', 'install');
  verify(box);
  const next = /Next: git fable (verify --commit \w+)$/m.exec(box.tryGit('push', 'origin', 'work').stderr)[1];
  expect(box.fable('check', '--commit', 'HEAD').stdout).toContain(`Next: git fable ${next}`);
  box.ok(...next.split(' '));
  box.git('push', '-q', 'origin', 'work');
});

test('a new branch gets a new plan while the last change is merged and not pushed', () => {
  const box = Sandbox.change();
  box.addRemote();
  box.git('branch', '-f', 'main');
  box.git('switch', '-qc', 'next');
  expect(box.json('plan', 'Another goal').outcome).toBe('created');
});

test('a fresh clone is told to fetch, and a criterion with only a diff says so', () => {
  const box = Sandbox.change(['AC-1: It is small. {diff}']);
  const remote = box.addRemote();
  expect(verify(box).warnings).toMatchObject([{ message: expect.stringMatching(/^Proven only by a diff.*AC-1/) }]);
  box.ok('push');
  const clone = remote.clone('-b', 'work');
  expect(clone.check()).toMatchObject({
    next: 'this clone has no evidence yet, so get it: git fable fetch',
    approve: null,
  });
  clone.ok('fetch');
  expect(clone.check().allowed).toBe(true);
});

test('a Python runner that is not installed has not failed', () => {
  const box = Sandbox.change();
  const missing = 'echo "/usr/bin/python3: No module named pytest" >&2; exit 1';
  box.record('AC-1', missing);
  expect(codesOf(box.check())).toEqual(['missing']);
  box.record('AC-1', `echo "1 failed"; ${missing}`);
  expect(codesOf(box.check())).toEqual(['failed']);
});

test('show says whether a blocker is still open', () => {
  const box = Sandbox.change();
  const id = idIn(box.ok('blocker', 'add', 'No keys'));
  expect(box.json('show', id).explanation).toBe('open');
  box.ok('blocker', 'resolve', id);
  expect(box.json('show', id).explanation).toMatch(/^resolved \(RS-/);
});

test("show gives go's output as people read it, and says what to do about a failure", () => {
  const events =
    '{"Action":"run","Test":"TestA"}\n{"Action":"output","Output":"a_test.go:3: want 2\\n"}\n{"Time":"noon"}\n';
  const box = Sandbox.change().write({ events });
  const id = idIn({ stdout: box.record('AC-1', 'cat events; exit 1').all });
  expect(box.ok('show', id).stdout).toMatch(
    /\n\na_test.go:3: want 2\n\{"Time":"noon"\}\nNext: .*git fable approve EV-/,
  );
  expect(box.ok('show', id, '-o', '-').stdout).toBe(events);
});

test('a new clone of a change with no plan is told to fetch, and then passes', () => {
  const box = provable();
  box.remove(PLAN);
  const remote = box.commit().addRemote();
  verify(box);
  box.ok('push');
  const clone = remote.clone('-b', 'work');
  expect(clone.check().next).toMatch(/: git fable fetch$/);
  clone.ok('fetch');
  expect(clone.check().verdict).toBe('PASS');
  clone.write({ 'app.txt': 'fixed again' }).commit().git('push', '-q', 'origin', 'work:other');
  expect(clone.check().next).toBe('git fable fetch, and if that brings no proof: git fable verify');
});

test('a refused push names a draft that goes through, and the base that it was judged against', () => {
  const box = Sandbox.adopted();
  box.addRemote();
  box.ok('hooks', 'install');
  box.write({ 'unpushed.txt': 'on main' }).commit().startChange();
  const { stderr } = box.tryGit('push', 'origin', 'work');
  expect(stderr).toMatch(/^Next: git fable add-evidence .* --base origin\/main$/m);
  const draft = /To share it as a draft: git (.*)/.exec(stderr)[1];
  expect([draft, box.tryGit(...draft.split(' ')).code]).toEqual(['push origin HEAD:refs/heads/wip/work', 0]);
});

test('the first push judges an earlier plan that was never proven, and no other', () => {
  const box = Sandbox.adopted().write({ 'app.txt': 'fixed' });
  for (const n of [1, 2, 3]) {
    box.write({ [`.fable/plans/p${n}.md`]: `# Plan ${n}\n\n- AC-${n}: Thing ${n} works.\n`, n: `${n}` }).commit();
    if (n !== 2) box.prove(`AC-${n}`);
  }
  expect(box.check().verdict).toBe('PASS');
  box.git('remote', 'add', 'origin', scratchFolder('remote'));
  expect(box.check().criteria.map(({ id, state }) => `${id} ${state}`)).toEqual(['AC-2 missing', 'AC-3 verified']);
});

test('the first push judges an earlier plan whose code changed after its proof', () => {
  const box = Sandbox.adopted().write({ 'app.txt': 'fixed' });
  for (const n of [1, 2]) {
    box.write({ [`.fable/plans/p${n}.md`]: `# Plan ${n}\n\n- AC-${n}: Thing ${n} works.\n`, n: `${n}` }).commit();
    box.prove(`AC-${n}`);
    if (n === 1) box.write({ 'later.txt': 'unproven' }).commit();
  }
  box.git('remote', 'add', 'origin', scratchFolder('remote'));
  expect(box.check().criteria.map(({ id, state }) => `${id} ${state}`)).toEqual(['AC-1 stale', 'AC-2 verified']);
});
