import { expect, test, vi } from 'vitest';
import { check } from '../../src/index.js';
import { newKey, withKey } from '../support/keys.js';
import { codesOf, idIn, PLAN, Sandbox } from '../support/sandbox.js';
import { TOKEN } from '../support/sources.js';
import { provable, suite, verify } from '../support/suites.js';

const guards = ['control', 'secret', 'dependency', 'scope'];
const OLD = "test('old', () => { assert.equal(a(), 1); });\n";
const SKIPPED = { 'test/old.test.js': OLD.replace('test(', 'test.skip(') };
const guarded = (config = {}) => provable({ config: { guards, ...config }, files: { 'test/old.test.js': OLD } });
const rulesIn = ({ findings }) => findings.map(({ rule }) => rule);

test('a named guard runs unconfigured, sees untracked files, and records nothing', () => {
  const box = Sandbox.change(undefined, { config: { guards: [], guardSettings: {} } }).write({
    'new.js': 'a();\n// @ts-ignore\n',
    '.gitattributes': '* -diff\n',
  });
  expect(box.fable('guard')).toMatchObject({ code: 0, stdout: expect.stringContaining('No guard is configured') });
  expect(box.in('deep').fable('guard', 'control')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^R6 new\.js:2 a supp/),
  });
  expect(box.json('guard', 'control').findings).toMatchObject([
    { id: expect.stringMatching(/^GF-/), guard: 'control', rule: 'R6', file: 'new.js', line: 2 },
  ]);
  expect([box.fable('guard', 'control', '--staged').code, box.fable('guard', 'contrl').code, box.tip()]).toEqual([
    0,
    2,
    '',
  ]);
  expect(box.fable('guard', 'control', '--base', 'nowhere').code).toBe(2);
});

test('a finding fails the gate until it is approved, and the approval outlives commits but not its date', async () => {
  const box = guarded().write(SKIPPED).commit();
  const failed = verify(box);
  expect([codesOf(failed), rulesIn(failed)]).toEqual([['guard'], ['R2']]);
  const [{ id }] = failed.findings;
  expect(box.fable('approve', id, '--reason', 'x', '--expires', '2020-01-01').code).toBe(2);
  box.ok('approve', id, '--reason', 'Its API is down', '--expires', '2d');

  box.write({ 'test/old.test.js': `// Rows move.\n${SKIPPED['test/old.test.js']}` }).commit();
  expect(box.check().guards.map(({ state }) => state)).toEqual(guards.map(() => 'missing'));
  expect(verify(box)).toMatchObject({
    allowed: true,
    approvals: [{ kind: 'finding', subject: id, reason: 'Its API is down' }],
  });
  expect(box.json('guard')).toMatchObject({ code: 0, findings: [], approved: [{ id }] });

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3 * 86_400_000 });
  const later = await check({ cwd: box.dir }).finally(() => vi.useRealTimers());
  expect(later.issues).toEqual([expect.stringContaining('Its approval expired')]);
});

test('the record is of one base, one policy and one scope', () => {
  const box = guarded({ guardSettings: { scope: { forbidden: ['db/**'] } } }).write({ 'db/a.sql': 'x' });
  box.commit();
  box.git('rm', '-q', '--cached', PLAN);
  box.git('commit', '-qm', 'A base after the damage');
  expect(verify(box.commit(), '--base', 'HEAD~').findings).toEqual([]);
  expect(box.check().issues).toContainEqual(expect.stringContaining('The guards have not examined'));

  const config = JSON.parse(box.read('.fable/config.json'));
  box
    .configure({ ...config, guards: [], guardSettings: undefined })
    .write({ [PLAN]: `${box.read(PLAN)}\n## Scope\n\n- test/**\n` });
  expect(rulesIn(box.json('guard'))).toEqual(['SCOPE', 'SCOPE-FORBIDDEN']);
});

test('a secret that was added and removed again is found, never shown, and leaves with its commit', () => {
  const box = guarded({ binding: 'content' });
  expect(verify(box).allowed).toBe(true);
  box
    .write({ 'keys.js': `a('${TOKEN}');` })
    .commit()
    .remove('keys.js');
  expect(codesOf(box.commit().check())).toEqual(['guard']);
  const result = box.fable('verify');
  expect(result.stdout).toMatch(/SECRET keys\.js:1 a GitHub token was added in [0-9a-f]{7}/);
  expect(result.all + box.storePaths().map((path) => box.storeFile(path))).not.toContain(TOKEN.slice(4));
  box.git('reset', '-q', '--soft', 'main');
  expect(box.commit().check().allowed).toBe(true);
});

test('a change with nothing to prove is examined on the spot', () => {
  const box = Sandbox.adopted({ config: { guards, exempt: ['docs/**'] } });
  box.git('switch', '-qc', 'work');
  expect(box.write({ 'docs/a.md': 'Text' }).check()).toMatchObject({ allowed: true, nothing_to_prove: true });
  const verdict = box.write({ 'docs/a.md': TOKEN }).check();
  expect([codesOf(verdict), box.tip()]).toEqual([['guard'], '']);
  box.ok('approve', verdict.findings[0].id, '--reason', 'Revoked');
  expect(box.commit().check().allowed).toBe(true);
});

test('pre-commit refuses what is staged, and lets the fixing through', () => {
  const box = guarded();
  box.ok('hooks', 'install');
  box.write(SKIPPED).git('add', '-A');
  box.write({ 'test/old.test.js': OLD });
  expect(box.tryGit('commit', '-m', 'Skip')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/R2 test\/old\.test\.js:1.*approve GF-/s),
  });
  box.ok('approve', box.json('guard', '--staged').findings[0].id, '--reason', 'Meant');
  box.git('commit', '-m', 'Skip');
  box
    .write({ 'keys.js': `a('${TOKEN}');` })
    .commit('--no-verify')
    .remove('keys.js');
  expect(box.tryGit('commit', '-a', '--amend', '--allow-empty', '-m', 'Fixed').code).toBe(0);
});

test('under signers, an unsigned clean record and an unsigned approval lift nothing', () => {
  const key = newKey('ci@example.com');
  const box = guarded({ signers: { runs: [key.row] } })
    .write(SKIPPED)
    .commit();
  box.ok('approve', box.json('guard').findings[0].id, '--reason', 'Mine');
  expect(verify(box).guards.map(({ state }) => state)).toEqual(['failed', 'missing', 'missing', 'missing']);
  const signed = verify(withKey(box, key));
  expect(signed.reasons.map(({ code, awaits_signer }) => [code, awaits_signer])).toEqual([
    ['guard', true],
    ['untrusted', true],
  ]);
  withKey(box, key).ok(...signed.next.split('git fable ')[1].split(' '));
  expect(box.check().allowed).toBe(true);
});

test('the fix loop hands over at its limit, and a pass starts the count again', () => {
  const box = provable({ rows: ['AC-1 works :: false'], config: { maxAttempts: 2 } });
  expect(verify(box)).toMatchObject({
    fix_loop: { attempts: 1, stop: false },
    next: expect.stringMatching(/^git fable show/),
  });
  expect(verify(box.write({ 'app.txt': 'again' })).next).toMatch(/^stop and hand over to a person/);
  expect(box.fable('check').stdout).toMatch(/1\. .*"AC-1 works" failed.*\n {2}2\. /);
  expect(verify(box.write({ 'app.txt': 'fixed', ...suite('AC-1 works :: grep fixed app.txt') })).fix_loop).toBeNull();
  expect(verify(box.write({ 'app.txt': 'broken again' })).fix_loop).toMatchObject({ attempts: 1 });
});

test('an objection stands until its own reviewer takes it back or it is approved, and a review proves nothing', () => {
  const box = Sandbox.change(undefined, { config: { review: true } });
  const review = (name, verdict) =>
    box.fable('review', '-c', 'AC-1', '-v', verdict, '-n', 'Looked at it', '--reviewer-name', name);
  expect(review('a', 'supports').code).toBe(2);
  box.prove();
  expect(box.check().reasons).toMatchObject([{ code: 'unreviewed', awaits_signer: true }]);
  review('a', 'does-not-support');
  review('b', 'supports');
  box.plan('AC-1: It works, reworded.').commit().prove();
  expect(codesOf(box.check())).toEqual(['rejected']);
  box.ok('review', '-c', 'AC-1', '--withdraw', '--reviewer-name', 'a');
  expect(codesOf(box.check())).toEqual(['unreviewed']);
  review('b', 'supports');
  box.ok('approve', idIn(review('a', 'does-not-support')), '--reason', 'Overruled');
  expect(box.check()).toMatchObject({ allowed: true, approvals: [{ kind: 'review' }] });
});

test('a Prove record says what the store says of one commit, and no edit of it validates', () => {
  const box = guarded({ checks: { unit: { type: 'test', command: './run-tests' }, preview: { type: 'smoke' } } });
  const write = () => box.ok('report', '--format', 'prove', '-o', '-').stdout;
  const validate = (text) => box.write({ 'prove.local': text }).json('report', '--validate', 'prove.local');
  const early = write();
  expect(early).toMatch(/control-guard \| FAIL.*FINDING-1.*Status:\*\* FAIL/s);
  expect(validate(early.replaceAll('FAIL', 'PASS')).code).toBe(1);

  verify(box);
  box.ok('review', '--aspect', 'safety', '-v', 'supports', '-n', 'Only | app.txt <b>changes');
  const text = write();
  expect([...text.matchAll(/^\| ([a-z-]{4,}) \| (\S+)/gm)].map(([, name, status]) => `${name} ${status}`)).toEqual([
    ...[
      'control-guard',
      'secret-guard',
      'dependency-guard',
      'scope-guard',
      'task-gate',
      'criteria-verify',
      'test-probe',
    ].map((name) => `${name} PASS`),
    'preview-smoke N/A',
  ]);
  expect(text).toMatch(/SKIPPED.*Client Intent:\*\* NOT DONE.*Blast Radius:\*\* PASS — Only \\\| app.txt &lt;b/s);

  verify(box, '--rerun');
  expect(validate(text.replace('Issue:** N/A', 'Issue:** #7').replaceAll('\n', '\r\n'))).toMatchObject({
    code: 0,
    verdict: 'PASS',
    commit: box.git('rev-parse', 'HEAD'),
  });
  for (const forged of [
    text.replace(/## Findings\n\n.*/, ''),
    text.replace(/\| test-probe.*\n/, ''),
    text.replace('NOT DONE', 'PASS'),
    text.replace(/GD-\w+/, 'GD-0000000000'),
    text.replace(/- \*\*Commit.*/, ''),
    text.replace(box.git('rev-parse', 'HEAD'), box.git('rev-parse', 'main')),
  ])
    expect(validate(forged)).toMatchObject({ code: 1, valid: false });
});
