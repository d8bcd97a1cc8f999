import { describe, expect, test } from 'vitest';
import { codesOf, failsOnce, idIn, PLAN, removedIn, Sandbox, statesOf } from '../support/sandbox.js';

const TWO = ['AC-1: One.', 'AC-2: Two. {test, screenshot}'];

function promised() {
  const box = Sandbox.change(TWO);
  box.prove();
  return box;
}

describe('rule 7: promises do not shrink quietly', () => {
  test('an earlier commit is not held to later promises', () => {
    const box = Sandbox.change();
    box.prove();
    box.plan('AC-1: It works.', 'AC-2: Later.').commit().prove('AC-2');
    expect(box.check('--commit', 'HEAD~').verdict).toBe('PASS');
    box.git('reset', '-q', '--hard', 'HEAD~');
    expect(removedIn(box.check())).toEqual(['AC-2']);
  });
});

describe('rule 8: blockers block', () => {
  test('at every commit, until a new record resolves them', () => {
    const box = Sandbox.change();
    const id = idIn(box.ok('blocker', 'add', 'Waiting for keys'));
    expect(box.check().criteria[0].status).toBe('blocked');
    box.commit('--allow-empty').prove();
    expect(box.check()).toMatchObject({
      reasons: [{ code: 'blocked', next: `git fable blocker resolve ${id}` }],
      blockers: [{ id, description: 'Waiting for keys' }],
    });
    const before = box.storePaths();
    expect(box.fable('blocker', 'resolve', 'BL-0000000000').code).toBe(2);
    box.ok('blocker', 'resolve', id);
    expect(box.storePaths()).toEqual(expect.arrayContaining(before));
    expect(box.check().verdict).toBe('PASS');
    expect(box.json('blocker', 'list').blockers).toMatchObject([{ id, resolved: true }]);
  });

  test.each([true, false])('renaming the plan sheds neither blockers nor promises (committed: %s)', (committed) => {
    const box = Sandbox.adopted()
      .write({ 'app.txt': 'fixed' })
      .plan(...TWO);
    box.git('switch', '-qc', 'work');
    if (committed) box.commit();
    box.prove();
    box.ok('blocker', 'add', 'Waiting');
    box.remove(PLAN);
    box.write({ '.fable/plans/renamed.md': '# Another title\n- AC-1: One.\n' });
    expect(codesOf(box.check())).toEqual(['scenario-removed', 'blocked']);
    box.commit(...(committed ? ['--amend'] : [])).prove();
    expect(codesOf(box.check())).toEqual(['scenario-removed', 'blocked']);
  });

  test('nor does renaming, retitling, renumbering and amending at once', () => {
    const box = promised();
    box.ok('blocker', 'add', 'Waiting');
    box.remove(PLAN);
    box.write({ '.fable/plans/uno.md': '# Uno\n- AC-3: One.\n' }).commit('--amend').prove('AC-3');
    expect(codesOf(box.check())).toEqual(['scenario-removed', 'blocked']);
  });

  test('a fresh branch has no plan to block', () => {
    const box = Sandbox.adopted().plan('AC-1: Landed.').commit();
    box.git('switch', '-qc', 'fresh');
    expect([box.fable('blocker', 'add', 'Waiting').code, box.tip()]).toEqual([2, '']);
  });

  test.each([
    ['nothing', 'other', '# Other\n- AC-1: Unrelated.\n'],
    ['a line', 'other', '# Other\n- AC-1: One.\n'],
    ['its goal', 'other', '# Work\n- AC-1: Unrelated.\n'],
    ['its slug', 'work', '# Work\n- AC-1: Unrelated.\n'],
  ])("another branch's plan that shares %s binds nothing here", (_, slug, text) => {
    const box = promised();
    box.ok('blocker', 'add', 'Waiting');
    box.git('switch', '-qc', 'other', 'main');
    box.write({ 'app.txt': 'fixed otherwise', [`.fable/plans/${slug}.md`]: text }).prove();
    expect(box.check().verdict).toBe('PASS');
  });
});

describe("a plan's identity", () => {
  const LOGIN = '.fable/plans/fix-login.md';

  /** A plan that `plan` made on a branch, with a blocker. */
  function blocked() {
    const box = Sandbox.adopted();
    box.git('switch', '-qc', 'work');
    box.ok('plan', 'Fix login', '--scenario', 'Login works.');
    box.ok('blocker', 'add', 'Waiting');
    return box;
  }
  const edit = (box, from, to) => box.write({ [LOGIN]: box.read(LOGIN).replace(from, to) });
  const changeId = (box) => edit(box, /plan-id: \w+/, 'plan-id: abc');

  test.each([
    ['another branch', (box) => box.git('switch', '-qc', 'other')],
    ['a renamed branch', (box) => box.git('branch', '-m', 'other')],
    ['a detached HEAD', (box) => box.git('switch', '-q', '--detach')],
  ])('a new id and a new wording on %s shed no blocker', (_, move) => {
    const box = blocked();
    move(box);
    expect(
      codesOf(
        changeId(edit(box, 'works', 'is fine'))
          .commit()
          .check(),
      ),
    ).toContain('blocked');
  });

  test('a renamed branch sheds no promise of a plan that has no id', () => {
    const box = promised();
    box.git('branch', '-m', 'other');
    expect(removedIn(box.plan('AC-1: One, better.').commit('--amend').check())).toEqual(['AC-2']);
  });

  test('the id follows a plan whose file, title and criteria all change, though a copy stays on another branch', () => {
    const box = blocked().commit();
    box.git('switch', '-qc', 'other', 'main');
    const text = box.git('show', `work:${LOGIN}`).replace('Fix login', 'Other').replace('Login works', 'All is new');
    expect(codesOf(box.write({ '.fable/plans/other.md': text }).check())).toContain('blocked');
  });

  test('deleting the plan and planning the same goal again sheds nothing', () => {
    const box = blocked();
    box.remove(LOGIN);
    box.git('switch', '-qc', 'other');
    box.ok('plan', 'Fix login', '--scenario', 'Something easier.');
    expect(codesOf(box.check())).toContain('blocked');
  });

  test("the branch's own copy on the remote is not another branch", () => {
    const box = blocked().commit();
    box.addRemote();
    box.git('push', '-qu', 'origin', 'work');
    box.git('branch', '-m', 'other');
    expect(codesOf(changeId(box).commit('--amend').check())).toContain('blocked');
  });

  test('a plan with the same slug and another id binds nothing, for as long as it is on another branch', () => {
    const box = blocked().commit();
    const text = box.read(LOGIN).replace('Login works', 'Logout works');
    box.git('switch', '-qc', 'other', 'main');
    expect(codesOf(changeId(box.write({ [LOGIN]: text })).check())).toEqual(['missing']);
    box.git('branch', '-qD', 'work');
    expect(codesOf(box.check())).toEqual(['missing', 'blocked']);
  });

  test('a new id sheds nothing while the plan keeps a criterion, though its earlier state is on another branch', () => {
    const box = blocked().commit();
    box.git('switch', '-qc', 'other');
    expect(codesOf(changeId(box).commit('--amend').check())).toContain('blocked');
  });

  test('a copy of a plan keeps its blocker when the original is deleted', () => {
    const box = blocked();
    box.write({ '.fable/plans/copy.md': box.read(LOGIN) }).record('copy/AC-1', 'true');
    box.remove(LOGIN);
    expect(codesOf(box.check())).toContain('blocked');
  });

  test('an abandoned plan does not bind later work that has the same title', () => {
    const box = blocked().commit();
    box.git('switch', '-q', 'main');
    box.git('branch', '-qD', 'work');
    box.write({ 'later.txt': '' }).commit().git('switch', '-qc', 'later');
    box.ok('plan', 'Fix login', '--scenario', 'Logout works.');
    expect(codesOf(box.check())).toEqual(['missing']);
  });

  test('an uncommitted plan in another worktree is on another branch too', () => {
    const box = blocked();
    box.git('worktree', 'add', '-qb', 'other', '../other', 'main');
    expect(
      codesOf(
        changeId(box.in('../other').write({ [LOGIN]: box.read(LOGIN).replace('Login works', 'Logout works') })).check(),
      ),
    ).toEqual(['missing']);
  });
});

describe('rule 9: what is not verified is listed', () => {
  test('with a count, and the next command', () => {
    const result = promised().fable('check');
    expect(result.code).toBe(1);
    expect(result.stdout).toMatch(
      /^FAIL\n.*AC-1 +verified.*AC-2 +missing.*1\/2 verified.*Completion allowed: no\nNext: git fable add-evidence -c AC-2 -t test /s,
    );
    expect(promised().check().missing_evidence).toEqual([{ id: 'AC-2', types: ['test', 'screenshot'] }]);
  });

  test('an empty plan is never a pass', () => {
    const box = Sandbox.adopted().plan();
    expect(codesOf(box.check())).toEqual(['no-plan']);
  });
});

describe('rule 10: exceptions are explicit', () => {
  test('an approved failure still needs a fresh pass, and covers no other failure', () => {
    const [box, command] = [Sandbox.change(), failsOnce()];
    const failure = idIn(box.record('AC-1', command));
    box.record('AC-1', command);
    expect(box.fable('approve', 'AC-1', '--reason', 'Please').stderr).toContain(`git fable approve ${failure}`);
    box.ok('approve', failure, '--reason', 'The disk was full');
    expect(box.check().reasons).toMatchObject([{ code: 'missing', message: expect.stringContaining('fresh') }]);
    box.record('AC-1', command);
    expect(box.check()).toMatchObject({ verdict: 'PASS', approvals: [{ subject: failure }] });
    expect(box.ok('check').stdout).toContain('The disk was full');
    expect(box.ok('report', '--output', '-').stdout).toContain('The disk was full');
    box.record('AC-1', 'exit 1');
    expect(statesOf(box.check())).toEqual(['failed']);
  });

  test('nothing is stored without a reason, or with nothing to approve', () => {
    const box = Sandbox.change();
    const [pass, tip] = [box.prove(), box.tip()];
    for (const args of [
      ['AC-1'],
      ['AC-1', '--reason', ' '],
      ...['AC-1', 'AC-9', 'policy', pass, 'what'].map((subject) => [subject, '--reason', 'x']),
    ]) {
      expect(box.fable('approve', ...args).code).toBe(2);
    }
    expect(box.tip()).toBe(tip);
  });
});
