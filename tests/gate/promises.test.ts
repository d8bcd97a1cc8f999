import { describe, expect, test } from 'vitest';
import { codesOf, failsOnce, idIn, PLAN, planText, Sandbox, statesOf } from '../support/sandbox.js';

const TWO = ['AC-1: One.', 'AC-2: Two. {test, screenshot}'];

function promised() {
  const box = Sandbox.change(TWO);
  box.prove();
  return box;
}

const removed = (verdict) =>
  verdict.reasons.filter(({ code }) => code === 'scenario-removed').map(({ scenario }) => scenario);

describe('rule 7: promises do not shrink quietly', () => {
  test('before its first evidence a plan can shrink', () => {
    const box = Sandbox.change(TWO);
    box.ok('log', '--add', 'A note is no evidence');
    box.plan('AC-1: One.').commit().prove();
    expect(box.check().verdict).toBe('PASS');
  });

  test.each([
    ['row 16: removing a line', ['AC-1: One.']],
    ['row 17: weakening its type', ['AC-1: One.', 'AC-2: Two. {log}']],
    ['dropping one type', ['AC-1: One.', 'AC-2: Two.']],
    ['adding unchanged', ['AC-1: One.', 'AC-2: Two. {test, screenshot, unchanged}']],
    ['renumbering another line into its place', ['AC-2: One. {test, screenshot}']],
  ])('%s needs an approval, even after an amend', (_, lines) => {
    const box = promised()
      .plan(...lines)
      .commit('--amend');
    expect(removed(box.check())).toEqual(['AC-2']);
    box.ok('approve', 'AC-2', '--reason', 'Agreed');
    expect(box.check()).toMatchObject({ approvals: [{ subject: 'AC-2', reason: 'Agreed', by: 'Test' }] });
    expect(removed(box.check())).toEqual([]);
  });

  test('approving a weakening approves no more than that', () => {
    const box = promised().plan('AC-1: One.', 'AC-2: Two.');
    box.ok('approve', 'AC-2', '--reason', 'No screen here');
    expect(codesOf(box.check())).toEqual(['missing']);
    expect(removed(box.plan('AC-1: One.', 'AC-2: Two. {log}').check())).toEqual(['AC-2']);
  });

  test('renumbering, rewording and strengthening are free', () => {
    const box = promised().plan('AC-1: One, better. {test, lint}', 'AC-9: Two. {test, screenshot}');
    expect(removed(box.check())).toEqual([]);
    box.prove();
    expect(
      removed(box.plan('AC-1: One, better. {test, lint}', 'AC-9: Two, reworded. {test, screenshot}').check()),
    ).toEqual([]);
  });

  test('a line that was committed after the first evidence is promised too', () => {
    const box = promised()
      .plan(...TWO, 'AC-3: Three.')
      .commit();
    expect(
      removed(
        box
          .plan(...TWO)
          .commit()
          .check(),
      ),
    ).toEqual(['AC-3']);
  });

  test('an earlier commit is not held to later promises', () => {
    const box = Sandbox.change();
    box.prove();
    box.plan('AC-1: It works.', 'AC-2: Later.').commit().prove('AC-2');
    expect(box.check('--commit', 'HEAD~').verdict).toBe('PASS');
    box.git('reset', '-q', '--hard', 'HEAD~');
    expect(removed(box.check())).toEqual(['AC-2']);
  });

  test('a landed line cannot go, even with no evidence at hand', () => {
    const box = Sandbox.adopted({ files: { [PLAN]: planText(...TWO) } });
    box.git('switch', '-qc', 'work');
    box.remove(PLAN);
    expect(removed(box.check())).toEqual(['AC-1', 'AC-2']);
    expect(box.write({ '.fable/plans/renamed.md': planText(...TWO) }).check()).toMatchObject({
      verdict: 'PASS',
      nothing_to_prove: true,
    });
  });

  test('deleting the whole plan is no way out', () => {
    const box = promised();
    box.remove(PLAN);
    box.write({ '.fable/plans/easy.md': '# Easy\n- AC-7: Something else.\n' }).commit().prove('AC-7');
    expect(removed(box.check())).toEqual(['AC-1', 'AC-2']);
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

  test('resolving one leaves another open', () => {
    const box = Sandbox.change();
    box.prove();
    const [first, second] = ['Waiting for keys', 'Waiting for data'].map((text) =>
      idIn(box.ok('blocker', 'add', text)),
    );
    box.ok('blocker', 'resolve', first);
    expect(box.check()).toMatchObject({ reasons: [{ code: 'blocked' }], blockers: [{ id: second }] });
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
    expect(removed(box.plan('AC-1: One, better.').commit('--amend').check())).toEqual(['AC-2']);
  });

  test('the id follows a plan whose file, title and lines all change, though a copy stays on another branch', () => {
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
    const text = box.read(LOGIN);
    box.git('switch', '-qc', 'other', 'main');
    expect(codesOf(changeId(box.write({ [LOGIN]: text })).check())).toEqual(['missing']);
    box.git('branch', '-qD', 'work');
    expect(codesOf(box.check())).toEqual(['missing', 'blocked']);
  });

  test('an uncommitted plan in another worktree is on another branch too', () => {
    const box = blocked();
    box.git('worktree', 'add', '-qb', 'other', '../other', 'main');
    expect(codesOf(changeId(box.in('../other').write({ [LOGIN]: box.read(LOGIN) })).check())).toEqual(['missing']);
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

  test('not even beside a plan that is proven', () => {
    const box = Sandbox.change().write({ '.fable/plans/more.md': '# More\n\n## Acceptance criteria\n' });
    box.prove();
    expect(box.check()).toMatchObject({ criteria: [{ state: 'verified' }], reasons: [{ code: 'no-plan' }] });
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

  test('so does each line that was flaky for sharing its command, though it has another pass', () => {
    const [box, command] = [Sandbox.change(['AC-1: One.', 'AC-2: Two.', 'AC-3: Three.']), failsOnce()];
    box.prove('AC-2');
    box.prove('AC-3');
    const failure = idIn(box.record('AC-1', command));
    box.record('AC-2', command);
    box.ok('approve', failure, '--reason', 'The disk was full');
    box.prove('AC-1');
    expect(statesOf(box.check())).toEqual(['verified', 'missing', 'verified']);
    box.prove('AC-2');
    expect(box.check().verdict).toBe('PASS');
  });

  test('a waived line is shown as waived, and only for that line at that head', () => {
    const box = Sandbox.change();
    box.ok('approve', 'AC-1', '--reason', 'No device here');
    expect(box.ok('check').stdout).toMatch(/AC-1 +waived.*0\/1 verified, 1 waived.*No device here/s);
    expect(box.plan('AC-1: It works well.').check()).toMatchObject({ verdict: 'FAIL', approvals: [] });
    expect(box.plan('AC-1: It works.').commit('--allow-empty').check().verdict).toBe('FAIL');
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
