import { expect, test } from 'vitest';
import { codesOf, Sandbox, statesOf } from '../support/sandbox.js';
import { provable, RUNNER, STAND_IN, suite, verify } from '../support/suites.js';

function member(rows, map) {
  const files = { 'run-tests': RUNNER, ...suite(...rows), '.fable/map.json': JSON.stringify(map) };
  return Sandbox.adopted({ config: { checks: { unit: STAND_IN } }, files });
}
const naming = (name) => ({ tests: [{ name }] });
const setOf = (repositories) => ({ '.fable/set.json': JSON.stringify({ repositories }) });
const placesOf = ({ criteria }) =>
  criteria.map(({ repositories }) => repositories.map(({ repository, state }) => `${repository} ${state}`));

test('a criterion is verified only when its test passes in every repository that names one, at its own head', () => {
  const api = member(['serves :: grep broken app.txt'], { 'AC-1': naming('serves') });
  const ios = member(['shows :: true', 'taps :: true'], { 'work/AC-1': naming('shows'), 'AC-2': naming('taps') });
  const iosRemote = ios.addRemote();
  const set = setOf({
    web: { path: '.', branch: 'work' },
    api: { path: api.dir, branch: 'main', tier: 'preprod' },
    ios: { url: `file://${iosRemote.dir}`, branch: 'main', tier: 'beta' },
  });
  const home = provable({ lines: ['AC-1: It works.', 'AC-2: It works on a phone.'], files: set });

  expect(verify(home).reasons).toMatchObject([{ scenario: 'AC-2', next: 'git fable set check', awaits_signer: true }]);
  expect(placesOf(home.json('set', 'check'))).toEqual([
    ['web verified', 'api missing', 'ios missing'],
    ['ios missing'],
  ]);
  expect(home.fable('release', 'check', 'main..work').code).toBe(1);
  const short = (box) => box.git('rev-parse', '--short=7', 'main');
  expect(home.ok('set', 'verify').stdout).toContain(`api preprod ${short(api)} · ios beta ${short(ios)}`);

  expect(home.fable('release', 'check', 'main..work').code).toBe(0);
  ios.commit('--allow-empty').git('push', '-q');
  api.write({ 'app.txt': 'changed' }).commit();
  const moved = home.json('set', 'verify', 'api');
  expect([moved.code, placesOf(moved)]).toEqual([1, [['web verified', 'api failed', 'ios stale'], ['ios stale']]]);
  ios.git('push', '-qf', 'origin', 'main~:main');
  expect(statesOf(home.plan('AC-1: It works.', 'AC-2: It works on a tablet.').json('set', 'check'))).toEqual([
    'failed',
    'edited',
  ]);
});

test('a repository that cannot be read is exit 2, and taking one out is an edit of policy', () => {
  const api = member(['serves :: true'], {});
  const home = provable({ files: setOf({ api: { path: api.dir, branch: 'main' } }) });
  expect(home.json('set', 'check').notes).toContainEqual(expect.stringMatching(/^api \w+ does not take part/));
  for (const entry of [
    { path: 'test' },
    { path: '../nowhere' },
    { url: `file://${api.dir}/nowhere` },
    { path: api.dir, branch: 'gone' },
  ]) {
    const result = home.write(setOf({ api: { branch: 'main', ...entry } })).fable('set', 'check');
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("In the set's repository api") });
  }
  expect(codesOf(home.check())).not.toContain('policy-changed');
  expect(home.write(setOf({ api: { url: 'ext::sh -c x', branch: 'main' } })).fable('check').code).toBe(2);
  expect(codesOf(home.write(setOf({ web: { path: '.', branch: 'work' } })).json('set', 'check'))).toContain(
    'policy-changed',
  );
});
