import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Aliases } from '../../src/consult/aliases.js';
import { mayResume } from '../../src/consult/roles.js';
import { ROLES } from '../../src/core/model/consultation.js';
import { claudeSays, opinion, withAgent } from '../support/agents.js';
import { codesOf, isRunning, Sandbox, scratchFolder } from '../support/sandbox.js';
import { TOKEN } from '../support/sources.js';

const after = (args, flag) => args[args.indexOf(flag) + 1];
const limited = claudeSays({ is_error: true, api_error_status: 429, result: 'Limit reached.' });

describe('a consultation', () => {
  it('is read-only, away from the branch, with the brief on standard input', () => {
    const box = Sandbox.change();
    const denial = { tool_name: 'Bash' };
    const { ask, calls } = withAgent(box, [claudeSays({ permission_denials: [denial] })]);
    box.env.CLAUDE_PROJECT_DIR = box.dir;
    expect(ask('diagnose')).toMatchObject({
      code: 0,
      ok: true,
      answer: 'An answer.',
      model: 'opus',
      effort: 'high',
      cost_usd: 0.25,
      turns: 3,
      permission_denials: [denial],
      fallback: false,
    });
    const [{ args, input, cwd, files, env }] = calls();
    expect(input).toContain('Look at the redirect.');
    expect(args.join(' ')).not.toContain('redirect');
    expect([after(args, '--tools'), after(args, '--setting-sources'), after(args, '--add-dir')]).toEqual([
      'Read,Grep,Glob',
      '',
      box.dir,
    ]);
    expect([cwd.startsWith(box.dir), files, env.CLAUDE_PROJECT_DIR]).toEqual([false, [], undefined]);
  });

  it("reads the user's own settings only where the profile says so", () => {
    const { ask, calls } = withAgent(Sandbox.change(), [claudeSays()], { profiles: { work: { userSettings: true } } });
    ask('diagnose');
    expect(after(calls()[0].args, '--setting-sources')).toBe('user');
  });

  it('refuses bad input before anything starts', () => {
    const box = Sandbox.change();
    const { ask, calls, home } = withAgent(box);
    home.write({ '.ssh/id': 'key', '.codex/auth.json': '{}' });
    const link = `${scratchFolder('links')}/innocent`;
    symlinkSync(home.path('.codex'), link);
    const cases = [
      [['diagnose', '--brief', `Use ${TOKEN}`], /secret/],
      [['diagnose', '--material', 'absent.txt'], /no file or folder/],
      ...['~/.ssh/id', '~', '/', link].map((path) => [['diagnose', '--material', path], /credentials/]),
      [['diagnose', '--model', 'other'], /allow-list/],
      [['plan'], /--scope/],
      [['review_diff', '--confirmed'], /never writes/],
      [['implement', '--git-write-override'], /needs --confirmed/],
      [['implement', '--resume', '../../x'], /no consultation/],
    ];
    for (const [args, message] of cases) {
      const result = ask(...args);
      expect(result).toMatchObject({ code: 2, error: { message: expect.stringMatching(message) } });
      expect(JSON.stringify(result)).not.toContain(TOKEN);
    }
    expect(calls()).toEqual([]);
  });

  it('never runs a program of the reviewed change', () => {
    const box = Sandbox.change().write({ 'bin/my-agent': '#!/bin/sh\necho \'{"text":"planted"}\'\n' });
    const { ask } = withAgent(box, [], { profiles: { own: { adapter: 'command', command: ['my-agent'] } } });
    box.env.PATH = `${box.path('bin')}:${process.env.PATH}`;
    expect(ask('diagnose').failure.message).toMatch(/not found outside the repository/);
  });

  it('lets an armed agent edit, but not commit, push or approve', () => {
    const box = Sandbox.change();
    const remote = box.addRemote();
    const head = box.git('rev-parse', 'HEAD');
    const shell =
      'echo edit >> app.txt; git commit -qam x --no-verify; git push --no-verify origin work; git fable approve AC-1 --reason mine';
    const { ask, calls } = withAgent(box, [{ ...claudeSays(), cwd: box.dir, shell }]);
    expect(ask('implement', '--confirmed')).toMatchObject({ ok: true, armed: true, effort: 'medium' });
    expect(after(calls()[0].args, '--tools')).toContain('Edit');
    expect([box.read('app.txt'), box.git('rev-parse', 'HEAD'), remote.git('branch', '--list', 'work')]).toEqual([
      'fixed\nedit\n',
      head,
      '',
    ]);
    expect(box.check().approvals).toEqual([]);
    ask('implement', '--confirmed', '--git-write-override');
    expect(remote.git('rev-parse', 'work^')).toBe(head);
  });

  it('tells failures apart', () => {
    const cases = [
      [{ print: ['not logged in'], exit: 1 }, 'subprocess_error'],
      [claudeSays({ is_error: true, result: 'API Error' }), 'subprocess_error'],
      [{ print: ['hello'] }, 'malformed_output'],
      [claudeSays({ stop_reason: 'refusal' }), 'refused'],
      [limited, 'rate_limited'],
      [undefined, 'no_headroom'],
    ];
    const { ask } = withAgent(
      Sandbox.change(),
      cases.flatMap(([step]) => step ?? []),
    );
    const results = cases.map(() => ask('diagnose'));
    expect(results.map(({ code, failure }) => [code, failure.kind])).toEqual(cases.map(([, kind]) => [2, kind]));
    expect(results[3].failure).toMatchObject({
      message: expect.stringMatching(/^opus refused/),
      next: expect.stringContaining('--model sonnet'),
    });
    expect(ask('implement', '--resume', results[3].id).error.message).toMatch(/refused before/);
  });

  it('ends the process group at a timeout, and can be resumed with its own profile', () => {
    const box = Sandbox.change();
    const hang = { shell: 'sleep 60 & echo $! > "$STAND_IN/pid"; wait' };
    const { ask, calls, home } = withAgent(box, [hang, claudeSays()], { profiles: { a: {}, b: {} } });
    const { id, failure } = ask('diagnose', '--profile', 'b', '--timeout', '2');
    expect([failure.kind, isRunning(home.read('pid').trim())]).toEqual(['timeout', false]);
    expect(ask('review_diff', '--resume', id).error.message).toMatch(/self-review/);
    expect(ask('implement', '--resume', id, '--profile', 'a').error.message).toMatch(/stays with its profile/);
    expect(ask('implement', '--resume', id, '--confirmed')).toMatchObject({ ok: true, id, profile: 'b' });
    expect([after(calls()[1].args, '--resume'), calls()[1].cwd]).toEqual([id, calls()[0].cwd]);
  });

  it('may go on in three ways only', () => {
    const turns = ROLES.flatMap((role) =>
      (role === 'implement' ? [false, true] : [false]).map((armed) => ({ role, armed })),
    );
    const name = ({ role, armed }) => role + (armed ? '!' : '');
    const allowed = turns.flatMap((last) =>
      turns.filter((next) => mayResume(last, next)).map((next) => `${name(last)} ${name(next)}`),
    );
    expect(allowed.sort()).toEqual([
      'adversarial_review adversarial_review',
      'diagnose implement',
      'diagnose implement!',
      'implement implement!',
    ]);
  });

  it('says loudly that a fallback model answered, asked for or not', () => {
    const box = Sandbox.change();
    const { ask } = withAgent(box, [claudeSays({ modelUsage: { 'claude-sonnet-5': { costUSD: 1 } } })]);
    expect(ask('diagnose')).toMatchObject({ fallback: true, model: 'claude-sonnet-5' });
    expect(box.ok('consult', 'diagnose', '--brief', 'Why?', '--model', 'sonnet').stdout).toContain('FALLBACK MODEL');
  });

  it('speaks to codex and to any command', () => {
    const box = Sandbox.change().write({ 'notes.txt': 'material' });
    const codex = [
      { type: 'thread.started', thread_id: 't-1' },
      { type: 'item.completed', item: { type: 'agent_message', text: 'From codex.' } },
      { type: 'turn.completed' },
    ];
    const steps = [
      { print: codex },
      { print: [{ type: 'turn.failed', error: { message: 'usage limit' } }], exit: 1 },
      { print: ['a banner', { text: 'From mine.', cost_usd: 1 }] },
    ];
    const { ask, calls } = withAgent(box, steps, {
      profiles: { codex: { adapter: 'codex' }, mine: { adapter: 'command' } },
    });
    const first = ask('diagnose', '--profile', 'codex');
    expect(first.answer).toBe('From codex.');
    expect(ask('implement', '--confirmed', '--resume', first.id).failure.kind).toBe('rate_limited');
    expect(
      ask(
        'plan',
        '--scope',
        'Login',
        '--material',
        'notes.txt',
        '--alias-hosts',
        '--brief',
        'db.corp.example.com is down',
      ),
    ).toMatchObject({ answer: 'From mine.', cost_usd: 1 });
    const [one, two, three] = calls();
    expect([after(one.args, '--sandbox'), after(two.args, '--sandbox'), after(two.args, 'resume')]).toEqual([
      'read-only',
      'workspace-write',
      't-1',
    ]);
    expect(JSON.parse(three.input)).toMatchObject({
      version: 1,
      role: 'plan',
      armed: false,
      directories: [box.dir],
      prompt: expect.stringMatching(/host-\w+\.invalid is down/),
    });
    expect(three.files).toEqual(['material-1-notes.txt']);
  });

  it('aliases hosts and addresses, and nothing that only looks like one', () => {
    const aliases = new Aliases('salt');
    const text =
      'https://me@build7/x, api.example.com, 10.1.2.3 and fe80::1; login.sh, app.py, 12:30:45, 1.2.3, localhost';
    const hidden = aliases.hide(text);
    expect(hidden.replace(/-\w{6}\.invalid/g, '')).toBe(
      'https://me@host/x, host, address and address; login.sh, app.py, 12:30:45, 1.2.3, localhost',
    );
    expect(aliases.restore(hidden)).toBe(text);
  });
});

describe('a review by consultation', () => {
  it('gets the plan, diff and evidence, and meets policy for that content only', () => {
    const box = Sandbox.change(undefined, { config: { review: { change: true } } });
    const evidence = box.prove();
    const { ask, calls } = withAgent(box, [claudeSays(), claudeSays({ structured_output: opinion() })]);
    expect(ask('review_diff')).toMatchObject({ failure: { kind: 'malformed_output' }, recorded: [] });
    expect(codesOf(box.check())).toContain('unreviewed');
    expect(ask('review_diff')).toMatchObject({ code: 0, supports: true });
    for (const part of ['AC-1: It works.', '+fixed', evidence]) expect(calls()[1].input).toContain(part);
    expect(box.check().allowed).toBe(true);
    box.write({ 'app.txt': 'fixed again\n' }).commit().prove();
    expect(codesOf(box.check())).toContain('unreviewed');
  });

  it('rejects on a blocking finding, and asking afresh does not take that back', () => {
    const box = Sandbox.change();
    box.prove();
    const finding = { aspect: 'safety', severity: 'blocking', file: 'app.txt', line: 1, message: 'It leaks.' };
    const { ask } = withAgent(
      box,
      [opinion({ findings: [finding] }), opinion()].map((structured_output) => claudeSays({ structured_output })),
    );
    const first = ask('adversarial_review');
    expect(first).toMatchObject({ code: 1, supports: false });
    expect(ask('adversarial_review').warnings).toEqual([expect.stringContaining('earlier objection')]);
    box.ok(
      'review',
      '--aspect',
      'safety',
      '-v',
      'supports',
      '-n',
      'Fine',
      '--reviewer-kind',
      'agent',
      '--reviewer-name',
      'adversarial_review by opus',
    );
    expect(box.check().reasons).toMatchObject([{ code: 'rejected', message: expect.stringContaining('It leaks.') }]);
    ask('adversarial_review', '--resume', first.id);
    expect(box.check().allowed).toBe(true);
  });
});

describe('headroom', () => {
  const account = (number, fiveHour, scoped = []) => ({
    number,
    usage: { fiveHour: { pct: fiveHour }, sevenDay: { pct: 5 }, scoped },
  });
  const accounts = [
    account(1, 80),
    account(2, 10),
    account(3, 0, [{ name: 'Opus', pct: 100 }]),
    { number: 4, usage: null },
  ];
  const settings = {
    usage: ['echo', JSON.stringify({ accounts })],
    profiles: Object.fromEntries(['a', 'b', 'c', 'd'].map((name, index) => [name, { account: index + 1 }])),
  };

  it('picks the eligible profile with most, and honours a cooldown', () => {
    const box = Sandbox.change();
    const { ask, calls, home } = withAgent(box, [limited, claudeSays()], settings);
    const room = box.json('headroom');
    expect([room.picked, ...room.profiles.map(({ eligible }) => eligible)]).toEqual(['b', true, true, false, false]);
    expect(box.json('headroom', '--model', 'sonnet').picked).toBe('c');
    expect([calls(), home.has('state')]).toEqual([[], false]);
    expect(ask('diagnose')).toMatchObject({
      ok: true,
      profile: 'a',
      warnings: [expect.stringContaining('b is rate limited')],
    });
    expect(box.ok('headroom').stdout).toContain('cooling down');
  });

  it('loses no cooldown to calls at the same time', async () => {
    const box = Sandbox.change();
    withAgent(box, [limited], { profiles: { a: {}, b: {}, c: {} } });
    await Promise.all(
      ['a', 'b', 'c'].map((name) => box.start('consult', 'diagnose', '--brief', 'Why?', '--profile', name).done),
    );
    expect(box.json('headroom').profiles.map(({ cooldown_until }) => cooldown_until !== null)).toEqual([
      true,
      true,
      true,
    ]);
  });
});
