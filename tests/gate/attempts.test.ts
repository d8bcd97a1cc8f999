import { describe, expect, test } from 'vitest';
import { failsOnce, idIn, isRunning, Sandbox, statesOf, until } from '../support/sandbox.js';

describe('rule 2: every attempt is kept', () => {
  test('a failure and then a pass is flaky', () => {
    const [box, command] = [Sandbox.change(), failsOnce()];
    expect(box.record('AC-1', command).code).toBe(1);
    expect(statesOf(box.check())).toEqual(['failed']);
    expect(box.record('AC-1', command)).toMatchObject({ code: 0, stdout: expect.stringContaining('both failed') });
    expect(box.check()).toMatchObject({
      criteria: [{ state: 'flaky', status: 'pending', evidence: [expect.any(String), expect.any(String)] }],
    });
  });

  test('a parallel pass does not overwrite a failure', async () => {
    const box = Sandbox.change();
    await Promise.all(
      ['false', 'true', 'true', 'true'].map(
        (program) => box.start('add-evidence', '-c', 'AC-1', '-t', 'test', '--', program).done,
      ),
    );
    expect(box.storePaths(/^commits/)).toHaveLength(4);
    expect(statesOf(box.check())).toEqual(['failed']);
  });

  test('new content clears a flake, which stays in view', () => {
    const [box, command] = [Sandbox.change(), failsOnce()];
    const failure = idIn(box.record('AC-1', command));
    box.record('AC-1', command);
    box.write({ 'app.txt': 'fixed \n' }).record('AC-1', command);
    expect(box.check()).toMatchObject({
      verdict: 'PASS',
      notes: expect.arrayContaining([expect.stringMatching(`Flaky earlier.*${failure}`)]),
    });
  });

  test('a failure inside a pipeline counts, and SIGPIPE does not', () => {
    const box = Sandbox.change();
    expect(box.record('AC-1', 'yes | head -n 1').code).toBe(0);
    expect(box.record('AC-1', 'false | true; true').code).toBe(0);
    expect(box.record('AC-1', '(echo failing; exit 3) | tail -n 1').stdout).toContain('Command exit code: 3');
    expect(statesOf(box.check())).toEqual(['failed']);
  });
});

describe('rule 3: how a run ends', () => {
  test('a command that is not found neither proves nor poisons', () => {
    const box = Sandbox.change();
    expect([box.record('AC-1', 'no-such-program').code, box.record('AC-1', 'echo "open').code]).toEqual([1, 1]);
    expect(box.fable('add-evidence', '-c', 'AC-1', '-t', 'test', '--', 'no-such-program').stdout).toContain(
      'could not start',
    );
    expect(statesOf(box.check())).toEqual(['missing']);
    box.prove();
    expect(box.check().verdict).toBe('PASS');
  });

  test.each(['exit 127', 'kill -SEGV $$'])('%s is a failure', (command) => {
    const box = Sandbox.change();
    expect(box.record('AC-1', command).code).toBe(1);
    expect(statesOf(box.check())).toEqual(['failed']);
  });

  test('a timeout is a failure, and ends the whole process group', () => {
    const box = Sandbox.change();
    const result = box.record(
      'AC-1',
      '(trap "" TERM; sleep 600) & echo "pid $!"; trap "exit 0" TERM; wait',
      'test',
      '--timeout',
      '0.5',
    );
    expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining('timed out after 0.5 s') });
    expect(isRunning(/pid (\d+)/.exec(result.stdout)[1])).toBe(false);
    expect(statesOf(box.check())).toEqual(['failed']);
  });

  test('what a command leaves running does not hold it up', () => {
    const result = Sandbox.change().record('AC-1', 'sleep 600 & echo "pid $!"');
    expect([result.code, isRunning(/pid (\d+)/.exec(result.stdout)[1])]).toEqual([0, false]);
  });

  test('output is live, and an interrupted run neither proves nor poisons', async () => {
    const box = Sandbox.change();
    const run = box.start(
      'add-evidence',
      '-c',
      'AC-1',
      '-t',
      'test',
      '--command',
      'trap "exit 0" TERM; echo started; sleep 600',
    );
    await until(() => run.output().includes('started'));
    run.child.kill('SIGINT');
    expect((await run.done).code).toBe(130);
    expect(box.json('log').entries).toMatchObject([{ run: { outcome: 'interrupted' } }]);
    expect(statesOf(box.check())).toEqual(['missing']);
    box.prove();
    expect(box.check().verdict).toBe('PASS');
  });

  test('a run that changes a file proves nothing, for either content', () => {
    const box = Sandbox.change();
    expect(box.record('AC-1', 'echo more >> app.txt')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('changed app.txt'),
    });
    expect(statesOf(box.check())).toEqual(['missing']);
    box.git('checkout', '.');
    expect(statesOf(box.check())).toEqual(['missing']);
  });

  test('but it still fails when it fails', () => {
    const box = Sandbox.change();
    box.record('AC-1', 'echo more >> app.txt; exit 1');
    box.git('checkout', '.');
    expect(statesOf(box.check())).toEqual(['failed']);
  });

  test('leftovers are named at once, with the criteria that ignore them', () => {
    const box = Sandbox.change(undefined, { files: { 'src/a': '' } });
    const command = 'mkdir -p coverage && touch coverage/a coverage/b "src/[x].log"';
    const result = box.json('add-evidence', '-c', 'AC-1', '-t', 'test', '--command', command);
    expect(result).toMatchObject({
      leftovers: ['coverage/a', 'coverage/b', 'src/[x].log'],
      ignore_lines: ['/coverage/', '/src/\\[x].log'],
    });
    expect(statesOf(box.check())).toEqual(['stale']);
    expect(box.write({ '.git/info/exclude': result.ignore_lines.join('\n') }).check().verdict).toBe('PASS');
  });

  test('--expect-fail is kept as the before, and is neither a pass nor a failure', () => {
    const box = Sandbox.change().write({ 'app.txt': 'broken' });
    const before = box.record('AC-1', 'grep fixed app.txt', 'test', '--expect-fail');
    expect([before.code, box.record('AC-1', 'true', 'test', '--expect-fail').code]).toEqual([0, 1]);
    expect(statesOf(box.check())).toEqual(['missing']);
    const after = box.write({ 'app.txt': 'fixed now' }).commit().prove();
    expect(box.ok('check').stdout).toContain(`before: ${idIn(before)} failed; after: ${after} passed`);
  });
});

describe('rule 4: provenance', () => {
  test('with no check, ad hoc and attested evidence pass, and the verdict says which', () => {
    const box = Sandbox.change(['AC-1: One.', 'AC-2: Two.']);
    box.prove();
    box.record('AC-2', 'touch never-run', 'test', '--exit-code', '0');
    expect(box.check()).toMatchObject({
      verdict: 'PASS',
      criteria: [{ proof: [{ provenance: 'ad-hoc' }] }, { proof: [{ provenance: 'attested' }] }],
    });
    expect(box.ok('check').stdout).toMatch(/Ad hoc evidence.*AC-1.*\n.*Attested evidence.*AC-2/);
  });
});
