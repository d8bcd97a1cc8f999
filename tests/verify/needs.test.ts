import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { isAlive } from '../../src/process/ancestors.js';
import { scratchFolder } from '../support/sandbox.js';
import { provable, STAND_IN, tally, verify } from '../support/suites.js';

const codesOf = ({ reasons }) => reasons.map(({ code }) => code);
const checkRuns = (box) => box.json('log').entries.filter(({ run }) => run?.provenance === 'configured');

describe('a build', () => {
  const building = (command, rows, paths = undefined, log = tally()) => ({
    log,
    box: provable({
      rows,
      files: { '.gitignore': 'dist\n', 'app.txt': 'broken\n', 'core.txt': 'core\n' },
      config: {
        checks: {
          unit: { ...STAND_IN, needs: ['build'] },
          build: { type: 'build', command: `echo built >> ${log.path} && mkdir dist && ${command}`, paths },
        },
        writable: [log.path],
      },
    }),
  });

  test('runs once where no experiment changes what it reads, and no run sees what another did to it', () => {
    const { box, log } = building('cp core.txt dist', [
      'AC-1 works :: grep core dist/core.txt && rm -r dist && grep fixed app.txt',
    ]);
    expect(verify(box).allowed).toBe(true);
    expect(log.rows()).toHaveLength(1);
  });

  test.each([undefined, './app.txt'])(
    'runs again for the base where that differs in what it reads, with the path %s',
    (path) => {
      const { box, log } = building('cp app.txt dist', ['AC-1 works :: grep fixed dist/app.txt'], path && [path]);
      expect(verify(box).parts).toMatchObject([{ file: 'app.txt', state: 'proven' }]);
      expect(log.rows()).toHaveLength(2);
    },
  );

  test("is not copied to the base if it holds the other workspace's path", () => {
    const { box } = building('ln -s "$PWD/app.txt" dist', ['AC-1 works :: grep fixed dist/app.txt']);
    expect(verify(box).allowed).toBe(true);
  });

  test('that fails stops the checks that need it, and is not their failure', () => {
    const { box, log } = building('grep broken app.txt', ['AC-1 works :: true']);
    const messages = verify(box)
      .reasons.map(({ message }) => message)
      .join('\n');
    expect(messages).toMatch(/The check build failed[\s\S]*unit proved nothing.*it needs build, which exited with 1/);
    // The second is on the base.
    expect(log.rows()).toHaveLength(2);
  });

  test('runs for a check that is chosen alone', () => {
    const { box } = building('cp app.txt dist', ['AC-1 works :: grep fixed dist/app.txt']);
    expect(verify(box, '--check', 'unit').reasons.map(({ message }) => message)).toEqual([
      'The check build has not run at this head.',
    ]);
  });
});

describe('a service', () => {
  const serving = (serviceIn, row = () => 'grep fixed app.txt') => {
    const folder = scratchFolder('service');
    const box = provable({
      rows: [`AC-1 works :: ${row(folder)}`],
      config: {
        services: { db: serviceIn(folder) },
        checks: { unit: { ...STAND_IN, needs: ['db'] } },
        writable: [folder],
      },
    });
    const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
    return { box, folder, read, isRunning: () => isAlive(Number(read('pid'))) };
  };
  const inForeground = (folder) => ({
    start: `echo start >> ${folder}/log; echo $$ > ${folder}/pid; exec sleep 600`,
    ready: `test -s ${folder}/pid`,
    reset: `echo reset >> ${folder}/log`,
    stop: `echo stop >> ${folder}/log`,
  });
  const asDaemon = (folder) => ({
    start: `node -e "const c = child_process.spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }); c.unref(); fs.writeFileSync('${folder}/pid', '' + c.pid)"`,
    stop: `echo stop >> ${folder}/log; kill $(cat ${folder}/pid)`,
  });

  test('starts once, is reset before each run, and is stopped', () => {
    const { box, read, isRunning } = serving(inForeground, (folder) => `echo run >> ${folder}/log; grep fixed app.txt`);
    expect(verify(box).allowed).toBe(true);
    expect(read('log')).toMatch(/^start\n(?:reset\nrun\n){2,}stop\n$/);
    expect(isRunning()).toBe(false);
    verify(box);
    expect(read('log').match(/start/g)).toHaveLength(1);
  });

  test.each([
    ['SIGINT', inForeground],
    ['SIGKILL', inForeground],
    ['SIGKILL', asDaemon],
  ])('is stopped after %s: %#', async (signal, service) => {
    const { box, read, isRunning } = serving(service, (folder) => `echo $$ > ${folder}/testing; exec sleep 600`);
    const { child, done } = box.start('verify');
    await vi.waitFor(() => expect(read('testing')).not.toBe(''), 60_000);
    expect(isRunning()).toBe(true);
    process.kill(-child.pid, signal);
    await done;
    await vi.waitFor(() => expect(isAlive(Number(read('testing')))).toBe(false), 30_000);
    await vi.waitFor(() => expect([read('log').endsWith('stop\n'), isRunning()]).toEqual([true, false]), 30_000);
  });

  test.each([
    [
      () => ({ ready: 'echo no answer; false', wait: 1 }),
      /db is not ready: its "ready" exited with 1[\s\S]*no answer[\s\S]*start it/,
    ],
    [
      () => ({ start: 'echo port taken; exit 3', ready: 'false' }),
      /did not start: its "start" exited with 3[\s\S]*port taken/,
    ],
    [() => ({ start: 'sleep 600', ready: 'false', wait: 1 }), /not ready after 1 s/],
    [() => ({ ready: 'true', reset: 'false' }), /could not be reset/],
  ])('that cannot be used is exit 2, and records no run: %#', (service, message) => {
    const { box } = serving(service);
    const { code, stderr } = box.fable('verify');
    expect([code, checkRuns(box)]).toEqual([2, []]);
    expect(stderr).toMatch(message);
  });

  test.each(['exit 1', 'sleep 600'])("that was somebody else's is neither reset nor stopped: %s", (start) => {
    const { box, read } = serving((folder) => ({ ...inForeground(folder), start, ready: 'true', wait: 1 }));
    expect([box.fable('verify').code, read('log')]).toEqual([2, '']);
  });

  test('that goes away during a run at the base makes no test red', () => {
    const { box } = serving(
      (folder) => ({ start: `touch ${folder}/up`, ready: `test -e ${folder}/up` }),
      (folder) => `grep fixed app.txt || ! rm ${folder}/up`,
    );
    expect(box.fable('verify').stderr).toMatch(/stopped being ready/);
    expect(box.check().allowed).toBe(false);
  });
});

describe('a broken set-up', () => {
  const flagged = (options) => {
    const flag = join(scratchFolder('flag'), 'up');
    return { flag, box: provable(options(`test -e ${flag}`)) };
  };

  test('that fails an old test at the base too costs no approval, in a fresh clone either', () => {
    const { box, flag } = flagged((isUp) => ({ files: { 'test/db.txt': `connects :: ${isUp}\n` } }));
    expect(verify(box).reasons[0].message).toMatch(/at the base/);
    writeFileSync(flag, '');
    expect(verify(box).allowed).toBe(true);
    box.addRemote();
    box.ok('push', 'origin', 'work');
    const clone = box.clone('--branch', 'work');
    clone.ok('fetch');
    expect(clone.check().allowed).toBe(true);
    // A pass does not replace a failure that comes after it.
    rmSync(flag);
    expect(verify(box, '--rerun').allowed).toBe(false);
    writeFileSync(flag, '');
    expect(verify(box).allowed).toBe(true);
  });

  test('is over for the tests that pass, though another still fails at the base too', () => {
    const { box, flag } = flagged((isUp) => ({ files: { 'test/db.txt': `connects :: ${isUp}\nbroken :: false\n` } }));
    verify(box);
    writeFileSync(flag, '');
    expect(verify(box).reasons.map(({ message }) => message)).toEqual([
      expect.stringMatching(/content: "broken" failed\./),
    ]);
  });

  test("is no excuse for a criterion's own test", () => {
    const { box, flag } = flagged((isUp) => ({ rows: [`AC-1 works :: ${isUp} && grep fixed app.txt`] }));
    verify(box);
    writeFileSync(flag, '');
    expect(codesOf(verify(box))).toContain('flaky');
  });

  test('is no excuse for an old test that fails only with the change', () => {
    const { box, flag } = flagged((isUp) => ({
      files: { 'test/db.txt': `connects :: ${isUp} || ! grep fixed app.txt\n` },
    }));
    verify(box);
    writeFileSync(flag, '');
    expect(verify(box).allowed).toBe(false);
  });

  test.each([
    ['echo "error: no dist"; exit 1', /same way at the base/],
    ['echo "error: no dist"; grep -q fixed app.txt && echo "error: new"; exit 1', /Change the code/],
  ])('is told from a new failure of the same check: %s', (command, message) => {
    const box = provable({ config: { checks: { unit: STAND_IN, lint: { type: 'lint', command } } } });
    expect(verify(box).reasons[0].message).toMatch(message);
  });

  test('under a command that has since been corrected makes no test flaky', () => {
    const box = provable({ rows: ['AC-1 works :: test -n "$APP_MODE" && grep fixed app.txt'] });
    expect(verify(box).allowed).toBe(false);
    box.git('switch', '-q', 'main');
    box.configure({ checks: { unit: { ...STAND_IN, command: 'APP_MODE=on ./run-tests' } } }).commit();
    box.git('rebase', '-q', 'main', 'work');
    expect(verify(box).allowed).toBe(true);
  });
});
