import { expect, test } from 'vitest';
import { codesOf } from '../support/sandbox.js';
import { provable, STAND_IN, tally, verify } from '../support/suites.js';

const installing = (log, more = '') =>
  `echo setup >> ${log.path} && mkdir -p node_modules/a && echo 1 > node_modules/a/index.js${more}`;

test('with --jobs, checks run at once, each in a workspace of its own, after one install', () => {
  const [log, meeting] = [tally(), tally()];
  const meets = (name) => ({
    type: 'lint',
    timeout: 60,
    command: `test -e node_modules/a/index.js && mkdir mine && echo ${name} | tee -a ${meeting.path} && until [ $(wc -l < ${meeting.path}) -ge 2 ]; do sleep 0.05; done`,
  });
  const box = provable({
    config: { setup: installing(log), checks: { a: meets('one'), b: meets('two'), unit: STAND_IN } },
  });
  const { stderr } = box.ok('verify', '--jobs', '2', '--verbose');
  expect(stderr.split('\n')).toEqual(expect.arrayContaining(['a | one', 'b | two']));
  expect([log.rows(), box.fable('verify', '--jobs', '0').code]).toEqual([['setup'], 2]);
});

test('dependencies that hold their own path are installed again for a base with another manifest, and a new version installs nothing', () => {
  const log = tally();
  const manifest = (version) => ({ 'package.json': JSON.stringify({ version }) });
  const box = provable({
    config: { setup: installing(log, ' && pwd > node_modules/where'), writable: [log.path] },
    files: manifest('1.0.0'),
  });
  expect([verify(box.write(manifest('1.1.0'))).verdict, log.rows().length]).toEqual(['PASS', 2]);
  expect([verify(box.write(manifest('1.2.0'))).verdict, log.rows().length]).toEqual(['PASS', 2]);
});

test('a suite with no report must pass, and proves no criterion', () => {
  const box = provable({
    config: { checks: { make: { type: 'test', runner: 'exit-code', command: 'grep fixed app.txt' } } },
  });
  expect(verify(box)).toMatchObject({ criteria: [{ state: 'missing' }], checks: [{ state: 'passed' }] });
  box.prove();
  expect(box.check().verdict).toBe('PASS');
  box.write({ 'app.txt': 'broken' }).record('AC-1', 'echo fine');
  expect(codesOf(verify(box))).toEqual(['check-failed']);
});
