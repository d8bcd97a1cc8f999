import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { codesOf, failsOnce, PLAN, planText, Sandbox, scratchFolder, statesOf } from '../support/sandbox.js';
import { FIXED, provable, RUNNER, STAND_IN, suite, tally, verify } from '../support/suites.js';

const MAP = '.fable/plans/work.map.json';
const withCommand = (command, more = {}) => ({ config: { checks: { unit: { type: 'test', command, ...more } } } });

describe('mapping', () => {
  test('one failing test fails a criterion, skipped ones count for nothing, and AC-12 is not AC-1', () => {
    const lines = [1, 2, 3, 4].map((n) => `AC-${n}: Line ${n}.`);
    const rows = [
      `AC-12 :: ${FIXED}`,
      `ac_2 a :: ${FIXED}`,
      'AC-2 b :: false',
      `AC-003 a :: ${FIXED}`,
      'AC-3 b :: skip',
      'AC-4 :: skip',
    ];
    const verdict = verify(provable({ lines, rows }));
    expect([statesOf(verdict), codesOf(verdict)]).toEqual([
      ['unmapped', 'failed', 'verified', 'skipped'],
      ['unmapped', 'failed', 'skipped'],
    ]);
  });

  test('map names a test, and a criterion that names none that ran is an error for its criterion', () => {
    const box = provable({ rows: [`plain name :: ${FIXED}`, 'idle :: skip'] });
    expect(verify(box).next).toBe('git fable map AC-1 --test "<its name>"');
    box.in('test').ok('map', 'AC-001', '--test', 'plain name', '--file', 'change.txt');
    expect(JSON.parse(box.read(MAP))).toEqual({
      'AC-1': { tests: [{ name: 'plain name', file: 'test/change.txt' }] },
    });
    expect([box.check().verdict, verify(box).verdict]).toEqual(['FAIL', 'PASS']);

    for (const [name, state] of [
      ['plain', 'unmapped'],
      ['idle', 'skipped'],
    ]) {
      box.ok('map', 'AC-1', '--test', name);
      expect([statesOf(box.check()), statesOf(verify(box))]).toEqual([['stale'], [state]]);
      box.ok('map', 'AC-1', '--remove', '--test', name);
    }
    expect(box.check().verdict).toBe('PASS');
    expect(
      statesOf(
        verify(box.write({ '.fable/map.json': '{"AC-1": {"tests": [{"name": "plain name", "file": "gone.txt"}]}}' })),
      ),
    ).toEqual(['unmapped']);
  });

  test('map refuses bad input, and the map is checked like the config', () => {
    const box = provable();
    for (const args of [
      ['AC-9', '--test', 'a'],
      ['AC-1'],
      ['AC-1', '--test', 'a', '--file', 'gone'],
      ['AC-1', '--test', 'a', '--file', '../..'],
    ]) {
      expect(box.fable('map', ...args).code).toBe(2);
    }
    expect(box.has(MAP)).toBe(false);
    expect(box.write({ '.fable/map.json': '{"AC-1": {"test": []}}' }).fable('check').stderr).toContain(
      'unknown key "AC-1.test"',
    );
  });

  test('an id that two plans share is ambiguous until a test or a row says whose it is', () => {
    const box = provable({ files: { '.fable/plans/old.md': '- AC-1: Landed. {diff}\n' } });
    expect(verify(box).reasons).toMatchObject([{ code: 'ambiguous-id', scenario: 'work/AC-1' }]);
    expect(verify(box.write(suite(`work/AC-1 works :: ${FIXED}`))).verdict).toBe('PASS');
    box.write(suite(`AC-1 works :: ${FIXED}`)).ok('map', 'AC-1', '--test', 'AC-1 works');
    expect([box.read(MAP).includes('"AC-1"'), verify(box).verdict]).toEqual([true, 'PASS']);
  });

  test('any other failure is check-failed, and stays until it is approved', () => {
    const box = provable({ rows: [`AC-1 :: ${FIXED}`, `other :: ${failsOnce()}`] });
    const first = verify(box);
    expect(first).toMatchObject({
      criteria: [{ state: 'verified' }],
      reasons: [{ code: 'check-failed', message: expect.stringContaining('"other" failed') }],
    });
    expect(verify(box).issues).toEqual([expect.stringContaining('is flaky')]);
    box.ok('approve', first.criteria[0].evidence[0], '--reason', 'A cold cache');
    expect(box.check().verdict).toBe('PASS');
  });

  test('a test that still fails does not hide behind an approved failure of the criterion that it was mapped to', () => {
    const box = provable({ rows: [`AC-1 :: ${FIXED}`, 'other :: false'] });
    box.ok('map', 'AC-1', '--test', 'other');
    box.ok('approve', verify(box).criteria[0].evidence[0], '--reason', 'Mapped by mistake');
    box.remove(MAP);
    expect(codesOf(verify(box))).toEqual(['check-failed']);
  });

  test.each([
    ['a nonzero exit', './run-tests; exit 3', {}],
    ['a crash', './run-tests; kill -KILL $$', {}],
    ['a timeout', './run-tests; sleep 600', { timeout: 0.5 }],
  ])('%s is a failure though the report is green', (_, command, more) => {
    expect(codesOf(verify(provable(withCommand(command, more))))).toEqual(['check-failed', 'failed']);
  });

  test('a retry that the report shows is flaky, and a pass that it may have made up proves nothing', () => {
    const fixture = (name) => readFileSync(`tests/fixtures/reports/${name}`);
    const run = (name, line) =>
      verify(
        provable({
          lines: [`${line}: Line. {unchanged}`],
          files: { report: fixture(name) },
          ...withCommand('cat report'),
        }),
      );
    expect(statesOf(run('vitest/main.json', 'AC-5'))).toEqual(['flaky']);
    expect(run('node20/emptygroup.junit.xml', 'AC-7').reasons).toMatchObject([
      { code: 'skipped', message: expect.stringContaining('empty describe') },
    ]);
  });
});

describe('landed criteria', () => {
  const files = {
    '.fable/plans/old.md': '- AC-7: Tested.\n- AC-8: Never had a test.\n',
    'test/old.txt': "test('AC-7') :: true\n# AC-8 is hard :: skip\n",
  };

  test('one with a named test is held to the same run, and the rest are listed', () => {
    const box = provable({ files });
    expect(verify(box)).toMatchObject({
      verdict: 'PASS',
      total_criteria: 1,
      landed: [
        { id: 'AC-7', state: 'verified' },
        { id: 'AC-8', state: 'listed' },
      ],
    });
  });

  test.each([
    ['breaks', "test('AC-7') :: false\n", 'failed'],
    ['skips', "test('AC-7') :: skip\n", 'skipped'],
    ['deletes', '', 'unmapped'],
  ])('a change that %s its test fails, with no evidence at hand', (_, text, code) => {
    expect(verify(provable({ files }).write({ 'test/old.txt': text })).reasons).toMatchObject([
      { code, scenario: 'AC-7' },
    ]);
  });

  test("so does one that deletes a test which only the evidence, or the base's map, knows of", () => {
    const box = provable({ lines: ['AC-1: By id.', 'AC-2: By map. {unchanged}'] });
    box.ok('map', 'AC-2', '--test', 'old test', '--code', 'app.txt');
    expect(verify(box.commit()).verdict).toBe('PASS');
    box.git('branch', '-f', 'main');
    box.write({
      'app.txt': 'fixed next',
      'test/next.txt': 'AC-3 :: grep next app.txt\n',
      '.fable/plans/next.md': '- AC-3: Next.\n',
    });
    expect(verify(box).landed).toMatchObject([{ touched: [] }, { touched: ['app.txt'] }]);
    expect(box.ok('report', '-o', '-').stdout).toContain('AC-2: By map. (app.txt changed; its tests are green)');
    for (const file of ['test/change.txt', 'test/old.txt', MAP]) box.remove(file);
    expect(box.check().notes).toContainEqual(expect.stringContaining('map names for landed criteria: AC-2'));
    expect(verify(box).reasons).toMatchObject([
      { code: 'unmapped', scenario: 'AC-1' },
      { code: 'unmapped', scenario: 'AC-2' },
    ]);
  });
});

describe('rule 5: red before', () => {
  test('fixtures and mapped files are laid over the base; other files are not', () => {
    const box = provable({
      rows: [
        'AC-1 :: grep -f test/fixtures/word app.txt || ! test -e test/fixtures/word',
        'AC-2 :: ! test -e mapped.txt || grep fixed app.txt',
      ],
      lines: ['AC-1: One.', 'AC-2: Two.'],
    });
    box.write({ 'test/fixtures/word': 'fixed\n', 'mapped.txt': '' });
    expect(statesOf(verify(box))).toEqual(['verified', 'already-passing']);
    box.ok('map', 'AC-2', '--test', 'AC-2', '--file', 'mapped.txt');
    expect(verify(box).verdict).toBe('PASS');
  });

  test('unchanged lines are exempt and listed; with no base it is waived, visibly', () => {
    expect(provable({ lines: ['AC-1: Holds. {unchanged}'], rows: ['AC-1 :: true'] }).ok('verify').stdout).toContain(
      'Marked unchanged',
    );
    const box = new Sandbox().write({ 'run-tests': RUNNER, [PLAN]: planText('AC-1: One.'), ...suite('AC-1 :: true') });
    box.git('init', '-q');
    expect(verify(box.configure({ checks: { unit: STAND_IN } }))).toMatchObject({
      verdict: 'PASS',
      base: null,
      criteria: [{ red: 'waived' }],
    });
  });

  test('a waiver of missing evidence does not cover what a later run finds', () => {
    const box = provable({ rows: ['AC-1 :: true'] });
    box.ok('approve', 'AC-1', '--reason', 'No runner here');
    expect(codesOf(verify(box))).toEqual(['already-passing']);
  });

  test('an approval of already-passing holds while the criterion and the test files do', () => {
    const box = provable({ rows: ['AC-1 :: true'] });
    verify(box);
    box.ok('approve', 'AC-1', '--reason', 'The product does this already');
    box.write({ 'app.txt': 'fixed more' }).commit();
    expect(box.check().verdict).toBe('FAIL');
    expect(verify(box)).toMatchObject({ verdict: 'PASS', approvals: [{ subject: 'AC-1' }] });
    expect(statesOf(verify(box.write(suite('AC-1 :: true; true'))))).toEqual(['already-passing']);
  });

  test.each([
    ['a test that is absent there', { tests: ['nothing/**'] }],
    ['a base whose setup fails', { setup: FIXED }],
    [
      'a base that crashes for another reason',
      { checks: { unit: { type: 'test', command: `${FIXED} >&2 && ./run-tests` } } },
    ],
  ])('%s is no-red', (_, config) => {
    expect(codesOf(verify(provable({ config })))).toEqual(['no-red']);
  });

  test('a test whose title is computed is red under its other title', () => {
    const command = `echo 1..1; if ${FIXED} >&2; then echo ok 1 - AC-1 gives 3; else echo not ok 1 - AC-1 gives -1; fi`;
    expect(verify(provable(withCommand(command))).criteria).toMatchObject([{ state: 'verified', red: 'assertion' }]);
  });

  test('a failure of a test that the target no longer has is not red', () => {
    const box = provable({
      config: { tests: ['test/change.txt'] },
      rows: ['AC-1 new :: true'],
      files: { 'test/old.txt': 'AC-1 old :: false\n' },
    });
    box.remove('test/old.txt');
    expect(statesOf(verify(box))).toEqual(['already-passing']);
  });

  test('a red run is reused while the criterion, base and test files are the same, and never counts against the base', () => {
    const runs = tally();
    const box = provable({
      config: { ...withCommand(`cat app.txt >> ${runs.path}; ./run-tests`).config, writable: [runs.path] },
    });
    verify(box);
    expect(verify(box.write({ 'app.txt': 'fixed 2\n' }).commit()).verdict).toBe('PASS');
    verify(box.write({ 'test/more.txt': 'more :: true\n' }));
    verify(box.plan('AC-1: Reworded.'));
    // Each run at the base follows a trial of the target in the sandbox. A new wording needs no new experiment.
    const withBase = (target) => [target, target, 'broken'];
    expect(runs.rows()).toEqual([...withBase('fixed'), 'fixed 2', ...withBase('fixed 2'), 'fixed 2']);
    expect(codesOf(box.check('--commit', 'main'))).toEqual(['check-missing']);
  });

  test('a test that passed at the base is not made red by failing there later', () => {
    const state = scratchFolder('state');
    const box = provable({ config: { writable: [state] }, rows: [`AC-1 :: ${FIXED} || ! (${failsOnce(state)})`] });
    expect(statesOf(verify(box))).toEqual(['already-passing']);
    expect(statesOf(verify(box.plan('AC-1: Reworded.'), '--rerun'))).toEqual(['flaky']);
  });

  test('red before is shown afresh when the base moves, though the test files are the same', () => {
    const box = provable();
    expect(verify(box).verdict).toBe('PASS');
    box.git('switch', '-q', 'main');
    box.write({ 'app.txt': 'fixed\n' }).commit().git('rebase', '-q', 'main', 'work');
    expect(codesOf(verify(box))).toEqual(['already-passing']);
  });

  test('red at another base does not count, but a landed commit keeps its proof', () => {
    const box = provable({ lines: ['AC-1: One. {test, diff}'] });
    box.git('branch', '-f', 'main');
    box.write({ 'other.txt': '' }).plan('AC-1: Once more. {test, diff}').commit();
    expect(verify(box, '--base', 'main~').verdict).toBe('PASS');
    expect(codesOf(box.check())).toEqual(['no-red', 'stale', 'guard', 'check-missing']);
    verify(box.write({ 'app.txt': 'fixed twice', ...suite('AC-1 :: grep twice app.txt') }).commit());
    box.git('branch', '-f', 'main');
    expect(box.check().verdict).toBe('PASS');
  });
});

describe('checks', () => {
  test('verify supplies the real diff and the log, and the templates ask for one named test', () => {
    const box = provable();
    expect(box.json('plan', '--force', 'Fix it').criteria).toMatchObject([{ evidence_required: ['test'] }]);
    box.write({ '.fable/plans/fix-it.md': planText('AC-1: It works. {test, log}', 'AC-2: It is small. {diff}') });
    const { verdict, criteria } = verify(box);
    expect(verdict).toBe('PASS');
    const diff = box.ok('show', criteria[1].evidence[0], '-o', '-').stdout;
    expect([diff.includes('-broken\n+fixed'), diff.includes('.fable')]).toEqual([true, false]);
    expect(box.ok('show', criteria[0].evidence[1]).stdout).toContain('ok 1 - AC-1 works');
  });

  test('every check must pass, and one of its type proves a criterion', () => {
    const checks = {
      unit: STAND_IN,
      lint: { type: 'lint', command: '! grep TODO app.txt' },
      build: { type: 'build', command: 'true' },
    };
    const box = provable({ lines: ['AC-1: One. {test, build}'], config: { checks } });
    expect(verify(box).verdict).toBe('PASS');
    expect(verify(box.write({ 'app.txt': 'fixed TODO' })).reasons).toMatchObject([
      { code: 'check-failed', message: expect.stringContaining('lint') },
    ]);
  });

  test('an added check must pass, and proves no criterion until it is approved', () => {
    const fake = { type: 'test', command: `echo 1..1; ${FIXED} >&2 && echo ok 1 AC-1 || echo not ok 1 AC-1` };
    const box = provable({ rows: [] }).configure({ checks: { unit: STAND_IN, fake } });
    expect(codesOf(verify(box))).toEqual(['unmapped']);
    box.ok('approve', 'policy', '--reason', 'A new suite');
    expect(verify(box).verdict).toBe('PASS');
  });

  test('the first test check proves at once, and an approved command replaces the old one', () => {
    const first = provable({ config: { checks: {} } }).configure({ setup: 'true', checks: { unit: STAND_IN } });
    expect(verify(first).verdict).toBe('PASS');
    const box = provable();
    verify(box);
    box
      .configure({ checks: { unit: { type: 'test', command: 'sh run-tests' } } })
      .ok('approve', 'policy', '--reason', 'Portable');
    expect([box.check().verdict, verify(box).verdict]).toEqual(['FAIL', 'PASS']);
  });

  test('--check spreads checks over clones, whose evidence unions to a pass', () => {
    const box = provable({
      config: { checks: { api: { type: 'test', command: 'echo 1..1; echo ok 1 other' }, unit: STAND_IN } },
    });
    const remote = box.addRemote();
    box.ok('push');
    expect(box.fable('verify', '--check', 'nope').stderr).toContain('one of: api, unit');
    for (const name of ['api', 'unit']) {
      const clone = remote.clone('-b', 'work');
      expect(codesOf(verify(clone, '--check', name))).toContain('check-missing');
      clone.ok('push', '--evidence-only');
    }
    box.ok('fetch');
    expect(box.check().verdict).toBe('PASS');
  });
});
