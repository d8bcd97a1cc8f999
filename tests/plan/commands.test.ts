import { expect, test } from 'vitest';
import { BIN, codesOf, idIn, PLAN, Sandbox, scratchFolder, statesOf } from '../support/sandbox.js';

const idsOf = (result) => result.criteria.map(({ id }) => id);

test("the peers' quickstart passes in an empty folder, with no git identity", () => {
  const box = new Sandbox();
  box.env = { HOME: scratchFolder('empty-home') };
  expect(box.ok('init').stdout).toMatch(/git init was run.\nInitialized /);
  expect(box.ok('plan', 'Bug: login redirect fails').stdout).toContain('Generated 4 acceptance criteria.');
  for (const [id, type] of [
    ['AC-001', 'test'],
    ['AC-001', 'log'],
    ['AC-002', 'diff'],
    ['AC-003', 'test'],
    ['AC-004', 'diff'],
  ]) {
    expect(box.record(id, 'echo fine', type).stdout).toMatch(/Added evidence EV-\w+ for AC-\d.*\nCommand exit code: 0/);
  }
  expect(box.ok('check').stdout).toMatch(/^PASS\n.*4\/4 verified.*red before is waived.*Completion allowed: yes/s);
  expect(box.ok('report').stdout).toBe(`${box.path('.fable/out/report.md')}\nFinal verdict: VERIFIED\n`);
  expect(box.ok('status').stdout).toMatch(
    /Goal: Bug.*Acceptance criteria: 4.*Passing criteria: 4.*Missing evidence: none.*Blockers: none.*Completion allowed: yes/s,
  );

  box.env = {};
  expect(box.commit().check().verdict).toBe('PASS');
});

test('init is idempotent, and --force keeps plans, evidence and a copy of the config', () => {
  const box = Sandbox.change().configure({ exempt: ['docs/**'] });
  box.prove();
  const tip = box.tip();
  expect(box.ok('init').stdout).toContain('already initialized');
  expect(box.read('.fable/config.json')).toContain('docs/**');
  const { backup } = box.json('init', '--force');
  expect([box.read('.fable/config.json'), box.has(PLAN), box.tip()]).toEqual([
    expect.stringContaining('"plans": "optional"'),
    true,
    tip,
  ]);
  expect(box.read(backup)).toContain('exempt');
});

test('init refuses when git would ignore .fable/', () => {
  const box = new Sandbox().write({ '.gitignore': '.fable\n' });
  expect(box.fable('init')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('remove ".fable" from .gitignore (line 1)'),
  });
});

test('the goal comes from arguments, standard input or goal.md', () => {
  const box = Sandbox.adopted();
  expect(box.fable('plan').code).toBe(2);
  box.write({ '.fable/goal.md': '# Goal\n\nFrom the file\n' });
  expect(box.json('plan').goal).toBe('From the file');
  expect(box.run(process.execPath, [BIN, 'plan', '--force'], { input: 'From a pipe\n' }).stdout).toContain(
    'from-a-pipe.md',
  );
  expect(box.json('plan', '--force', 'From', 'words')).toMatchObject({
    goal: 'From words',
    approval: null,
    criteria: [{ id: 'AC-1' }, {}, {}],
  });
  expect(box.check().plans).toHaveLength(1);
});

test('--scenario gives real criteria, and a bad one writes nothing', () => {
  const box = Sandbox.adopted();
  expect(box.fable('plan', 'Goal', '--scenario', 'Text {tset}').code).toBe(2);
  expect(box.git('status', '--porcelain')).toBe('');
  expect(box.json('plan', 'Goal', '--scenario', 'One.', '--scenario', 'Two\n- AC-9: no {diff}').criteria).toEqual([
    { id: 'AC-1', description: 'One.', evidence_required: ['test'], unchanged: false },
    { id: 'AC-2', description: 'Two - AC-9: no', evidence_required: ['diff'], unchanged: false },
  ]);
});

test('a plan that has not landed stands, and --new adds one', () => {
  const box = Sandbox.change();
  expect(box.ok('plan', 'Another').stdout).toMatch(/plan unchanged.*The old goal remains: Work/);
  expect(box.git('status', '--porcelain')).toBe('');
  box.ok('plan', 'Another', '--new', '--scenario', 'More.');
  expect(idsOf(box.check())).toEqual(['AC-2', 'AC-1']);
});

test('ids and slugs continue from every branch and worktree', () => {
  const box = Sandbox.change(['AC-7: On a branch.']);
  box.git('switch', '-qc', 'second', 'main');
  const worktree = new Sandbox(scratchFolder());
  box.git('worktree', 'add', '-qb', 'third', worktree.dir, 'main');
  expect(worktree.json('plan', 'Work', '--scenario', 'Uncommitted.')).toMatchObject({
    slug: 'work-2',
    criteria: [{ id: 'AC-8' }],
  });
  expect(box.json('plan', 'Work', '--scenario', 'Here.')).toMatchObject({ slug: 'work-3', criteria: [{ id: 'AC-9' }] });
});

test('on a base branch with no remote, --new waits until the plan passes', () => {
  const box = Sandbox.adopted().write({ 'app.txt': 'fixed' }).plan('AC-1: It works.').commit();
  expect(box.fable('plan', '--new', 'Next').code).toBe(2);
  box.prove();
  box.write({ 'next.txt': 'begun' }).ok('plan', '--new', 'Next', '--scenario', 'More.');
  expect(box.check()).toMatchObject({ criteria: [{ id: 'AC-2' }], landed: [{ id: 'AC-1' }] });
});

test('after --force the criteria start with no evidence, the blockers stay and the replacement is listed', () => {
  const box = Sandbox.change();
  box.prove();
  const blocker = idIn(box.ok('blocker', 'add', 'Waiting'));
  box.ok('plan', '--force', 'Work', '--scenario', 'It works.');
  box.ok('plan', '--force', 'Other', '--scenario', 'It works.');
  expect(codesOf(box.check())).toEqual([expect.stringMatching(/missing|edited/), 'blocked']);
  box.ok('blocker', 'resolve', blocker);
  box.prove('AC-2');
  expect(box.check()).toMatchObject({ verdict: 'PASS', approvals: [{ kind: 'replan' }, { kind: 'replan' }] });
});

test('two plans can share an id', () => {
  const box = Sandbox.change().write({ '.fable/plans/Étude 2.md': '- AC-1: Other.\n' });
  expect(box.record().stderr).toContain('work/AC-1, Étude 2/AC-1');
  box.prove('Étude 2/AC-001');
  expect(statesOf(box.check())).toEqual(['missing', 'verified']);
  expect(box.check().next).toContain('-c work/AC-1');
});

test.each([
  [{ [PLAN]: '- AC-1 oops\n' }, 'work.md:1: '],
  [{ '.fable/plans/old/work.md': '- AC-5: Hidden.\n' }, 'must be a plain file'],
  [{ '.fable/config.json': '{"bindng": "content"}' }, 'unknown key "bindng"'],
  [{ '.fable/config.json': '{"checks": {"unit": {"type": "test"}}}' }, '"checks.unit.command" must be a string'],
  [{ '.fable/config.json': '{\n"adHoc": true,\n}' }, 'not valid JSON at line 3'],
  [{ '.fable/config.json': ' '.repeat(4 * 2 ** 20 + 1) }, 'limit of 4 MiB'],
])('a malformed file is exit 2: %#', (files, message) => {
  const result = Sandbox.change().write(files).fable('check');
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).toMatch(/\nNext: /);
});

test('an unknown flag or command is exit 2, also as JSON', () => {
  const box = Sandbox.change();
  expect(box.json('check', '--stagde')).toMatchObject({
    code: 2,
    error: { code: 'bad-input', next: 'git fable help check' },
  });
  expect([box.fable('chek').code, box.fable('check', 'HEAD').code, box.fable().code, box.fable('-h').code]).toEqual([
    2, 2, 2, 0,
  ]);
  expect(new Sandbox().fable('check').stderr).toContain('Next: git fable init');
});

test('init and plan write nothing where .fable/ is outside a sparse checkout', () => {
  const box = Sandbox.adopted().clone('--sparse');
  for (const args of [['init'], ['plan', 'Goal']])
    expect(box.fable(...args).stderr).toContain('git sparse-checkout add .fable');
  expect(box.has('.fable')).toBe(false);
});
