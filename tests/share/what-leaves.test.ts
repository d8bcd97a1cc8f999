import { expect, test } from 'vitest';
import { codesOf, idIn, REF, Sandbox, scratchFolder } from '../support/sandbox.js';
import { provable, suite, verify } from '../support/suites.js';

/** Every byte of a repository, whether a ref leads to it or not. */
const bytesOf = (box) => box.must('git', ['cat-file', '--batch-all-objects', '--batch']).bytes.toString('latin1');

function hooked(box = Sandbox.change()) {
  const remote = box.addRemote();
  box.ok('hooks', 'install');
  return { box, remote };
}

function secondRemote(box, name = 'public') {
  const remote = new Sandbox(scratchFolder('public.git'));
  remote.git('init', '-q', '--bare');
  box.git('remote', 'add', name, remote.dir);
  return remote;
}

function privateBranch(box) {
  box.git('switch', '-qc', 'private', 'main');
  box
    .write({ 'app.txt': 'fixed in secret\n', '.fable/plans/takeover.md': '# Buy ACME\n\n- AC-7: It prices ACME.\n' })
    .commit();
  box.prove('AC-7');
  box.ok('blocker', 'resolve', idIn(box.ok('blocker', 'add', 'ACME has not signed')));
  box.git('switch', '-q', 'work');
}

test('the evidence of an unpushed branch stays, and goes with the push of that branch or of a tag', () => {
  const { box, remote } = hooked();
  box.prove();
  privateBranch(box);
  box.git('push', '-q', 'origin', 'work');
  box.ok('push', '--evidence-only');
  expect(bytesOf(remote)).not.toMatch(/ACME|takeover|in secret/);
  expect(box.ok('doctor').stdout).toContain('✓ evidence');

  box.git('tag', '-am', 'A tag', 'v1', 'private');
  box.git('push', '-q', 'origin', 'v1');
  expect(remote.git('rev-parse', `${REF}^{tree}`)).toBe(box.git('rev-parse', `${REF}^{tree}`));
});

test("a second remote gets neither the first one's other evidence, nor its notes, nor who made them", () => {
  const { box, remote } = hooked(Sandbox.change(undefined, { config: { notes: true } }));
  const colleague = remote.clone();
  colleague.git('config', 'user.name', 'Private Colleague');
  colleague.git('branch', 'work');
  privateBranch(colleague);
  colleague.ok('push', 'origin', 'private');
  box.prove();
  box.git('push', '-q', 'origin', 'work');
  expect(bytesOf(box)).toMatch(/Goal: Buy ACME/);

  const other = secondRemote(box);
  box.git('push', '-q', 'public', 'main', 'work');
  expect(bytesOf(other)).not.toMatch(/ACME|takeover|Private Colleague/);
  expect(other.git('notes', '--ref=fable', 'show', 'work')).toContain('PASS');
  expect(other.check('--commit', 'work').verdict).toBe('PASS');
});

test('a remote whose URL has changed is not taken to have what the old one had', () => {
  const { box } = hooked();
  box.prove();
  privateBranch(box);
  box.git('push', '-q', 'origin', 'work', 'private');
  const other = secondRemote(box);
  box.git('remote', 'set-url', 'origin', other.dir);
  box.git('push', '-q', '--no-verify', 'origin', 'main');
  for (const round of [1, 2]) {
    box
      .write({ 'more.txt': `${round}` })
      .commit()
      .prove();
    box.git('push', '-q', 'origin', 'work');
  }
  expect(bytesOf(other)).not.toMatch(/ACME|takeover/);
  expect(other.check('--commit', 'work').verdict).toBe('PASS');
});

test('a branch that git rejects for having moved takes no evidence along', () => {
  const { box, remote } = hooked();
  box.prove();
  box.git('push', '-q', 'origin', 'work');
  remote.clone('-b', 'work').commit('--allow-empty').git('push', '-q');
  box.write({ 'app.txt': 'fixed in secret\n' }).commit().prove();
  expect(box.tryGit('push', 'origin', 'work').stderr).toContain('fetch first');
  expect(bytesOf(remote)).not.toContain('in secret');
  box.git('push', '-qf', 'origin', 'work');
  expect(remote.check('--commit', 'work').verdict).toBe('PASS');
});

test.each([['--mirror'], [REF]])('git push %s is refused, because it would send the whole store', (how) => {
  const { box } = hooked();
  box.prove();
  const other = secondRemote(box);
  expect(box.tryGit('push', 'public', how).stderr).toContain('that of unpushed work included');
  expect(other.git('for-each-ref')).toBe('');
});

test('what bears on a pushed commit goes without its text, which is no damage, and follows with its own commit', () => {
  const { box, remote } = hooked();
  box.write({ 'app.txt': 'a draft\n' });
  const failure = idIn(box.record('AC-1', 'cat app.txt; false'));
  box.git('stash', '-q');
  box.prove();
  box.git('push', '-q', 'origin', 'work');
  expect(bytesOf(remote)).not.toContain('a draft');
  const clone = remote.clone('-b', 'work');
  clone.ok('fetch');
  expect(clone.json('show', failure)).toMatchObject({
    integrity: 'withheld',
    problems: [],
    output: null,
    run: { outcome: 'failed' },
  });
  expect(clone.ok('fsck').stdout).toContain('3 records');
  expect(clone.check().verdict).toBe('PASS');

  box.git('stash', 'pop');
  box.commit().git('push', '-q', 'origin', 'work:wip/draft');
  clone.ok('fetch');
  expect(clone.json('show', failure)).toMatchObject({ integrity: 'ok', output: 'a draft\n' });
});

test('a pass whose text is withheld proves nothing, though its commit arrives without the hook', () => {
  const { box, remote } = hooked();
  box.prove();
  box.git('branch', 'first');
  box.write({ 'app.txt': 'fixed again\n' }).commit();
  box.record('AC-1', 'cat app.txt');
  box.git('push', '-q', 'origin', 'first');
  box.git('push', '-q', '--no-verify', 'origin', 'work');
  expect(remote.check('--commit', 'work').verdict).toBe('FAIL');
  box.ok('push', '--evidence-only');
  expect(remote.check('--commit', 'work').verdict).toBe('PASS');
});

test('the approval of a removed criterion goes with its reason, and without the criterion that no commit had', () => {
  const { box, remote } = hooked();
  box.plan('AC-1: It works.', 'AC-2: It prices ACME.').prove();
  box.git('checkout', '.fable');
  expect(codesOf(box.check())).toContain('scenario-removed');
  box.ok('approve', 'AC-2', '--reason', 'It is for later');
  box.prove();
  box.git('push', '-q', 'origin', 'work');
  expect(remote.check('--commit', 'work')).toMatchObject({
    verdict: 'PASS',
    approvals: [{ covers: 'AC-2 was removed', reason: 'It is for later' }],
  });
  expect(bytesOf(remote)).not.toContain('ACME');
});

test('an archive takes only what the remote had', () => {
  const { box, remote } = hooked();
  const run = box.prove();
  privateBranch(box);
  box.git('push', '-q', 'origin', 'work');
  box.ok('purge', '--older-than', '0s', '--archive');
  expect(bytesOf(remote)).not.toMatch(/ACME|in secret/);
  expect(box.check('--commit', 'private').verdict).toBe('PASS');
  box.ok('fetch', '--archived', run);
  const other = secondRemote(box);
  box.ok('purge', '--push', 'public');
  expect(other.git('for-each-ref', 'refs/fable/archive')).toBe('');
});

test('ci publishes nothing of a commit that is only in this clone', () => {
  const box = provable();
  const remote = box.addRemote();
  expect(box.json('ci').ci).toMatchObject({ passed: true, pushed_records: 0 });
  expect(remote.tip()).toBe('');
});

test('the diff is never stored, and any clone that has the commit can show it', () => {
  const { box, remote } = hooked(
    provable({ lines: ['AC-1: It works. {test, diff}'] }).write({ 'customers.csv': 'Jane Roe' }),
  );
  verify(box);
  expect(box.tryGit('grep', '-a', 'Jane Roe', REF)).toMatchObject({ code: 1 });
  box.remove('customers.csv');
  box.write(suite('AC-1 works now :: grep fixed app.txt'));
  const { id } = verify(box).criteria[0].proof.find(({ type }) => type === 'diff');
  box.write({ '.fable/.gitignore': '/out/\n/more/\n' }).commit().git('push', '-q', 'origin', 'work');
  const clone = remote.clone('-b', 'work');
  clone.ok('fetch');
  expect(clone.ok('show', id).stdout).toContain('-broken\n+fixed');
  expect(clone.ok('report', '--format', 'html', '--output', '-').stdout).toContain('+++ b/app.txt');
});

test('tracking refs that were made under another URL do not speak for this one', () => {
  const { box, remote } = hooked();
  box.prove();
  box.git('push', '-q', 'origin', 'work');
  box.git('remote', 'set-url', 'origin', secondRemote(box).dir);
  privateBranch(box);
  box.git('push', '-q', '--no-verify', 'origin', 'private');
  box.git('remote', 'set-url', 'origin', remote.dir);
  box.git('push', '-q', 'origin', 'work');
  expect(bytesOf(remote)).not.toMatch(/ACME|takeover/);
});

test('nothing goes for a tag or an atomic push that git itself rejects', () => {
  const { box, remote } = hooked();
  box.prove();
  box.git('push', '-q', 'origin', 'work', 'main:refs/tags/v1');
  privateBranch(box);
  expect(box.tryGit('push', 'origin', 'private:refs/tags/v1').stderr).toContain('already exists');
  expect(box.tryGit('push', '--atomic', 'origin', 'private:refs/tags/v2', 'main:work').stderr).toContain('atomic');
  expect(bytesOf(remote)).not.toMatch(/ACME|takeover/);
});

test('what was said of a criterion that no commit has stays here', () => {
  const { box, remote } = hooked();
  box.plan('AC-1: It works.', 'AC-2: It has a price. {log}');
  box.ok('add-evidence', '-c', 'AC-2', '-t', 'log', '--summary', 'ACME pays 4711');
  box.ok('review', '-c', 'AC-2', '-v', 'unclear', '-n', 'Ask ACME');
  box.git('checkout', '--', '.fable');
  box.prove();
  box.git('push', '-q', '--no-verify', 'origin', 'work');
  box.ok('push', '--evidence-only');
  expect(bytesOf(remote)).not.toContain('ACME');
  const fresh = remote.clone('-b', 'work');
  fresh.ok('fetch');
  expect(codesOf(fresh.check())).toEqual(codesOf(box.check()));
});

test('the notes and blockers of an unpushed branch that shares a plan go with that branch', () => {
  const { box, remote } = hooked();
  box.prove();
  box.git('switch', '-qc', 'embargo');
  box.write({ 'app.txt': 'fixed again\n' }).commit();
  box.ok('log', '--add', 'ACME can skip the login');
  box.ok('blocker', 'resolve', idIn(box.ok('blocker', 'add', 'ACME has not signed')));
  box.prove();
  box.git('push', '-q', 'origin', 'work');
  expect(bytesOf(remote)).not.toContain('ACME');
  box.git('push', '-q', 'origin', 'embargo');
  expect(bytesOf(remote)).toContain('ACME can skip');
  expect(bytesOf(remote)).toContain('ACME has not signed');
});

test('the run of a check that only an uncommitted config had goes without its text', () => {
  const { box, remote } = hooked(provable({ config: { guards: [] } }));
  const config = JSON.parse(box.read('.fable/config.json'));
  box.configure({ ...config, checks: { ...config.checks, scan: { type: 'lint', command: 'echo ACME' } } });
  expect(box.fable('verify', '--verbose').stderr).toContain('echo ACME');
  box.git('checkout', '--', '.fable');
  box.git('push', '-q', 'origin', 'work');
  expect(bytesOf(remote)).not.toContain('ACME');
  const fresh = remote.clone('-b', 'work');
  fresh.ok('fetch');
  expect(fresh.check().allowed).toBe(true);
});

test('the approval of a finding in a commit that was squashed away goes without its text', () => {
  const { box, remote } = hooked(provable({ config: { guards: ['secret'] } }));
  box.write({ 'acme.js': `// ghp_${'abcdefghijklmnopqrstuvwxyzABCDEF0123'}\n` }).commit('--no-verify');
  box.remove('acme.js');
  box.commit('--no-verify');
  box.ok('approve', /GF-\w+/.exec(box.fable('verify').stdout)[0], '--reason', 'The key of ACME is made up');
  box.git('reset', '-q', '--soft', 'main');
  box.commit('--no-verify').ok('verify');
  box.git('push', '-q', 'origin', 'work');
  expect(bytesOf(remote)).not.toMatch(/acme/i);
});

test("the base branch's evidenceRemote holds for an older branch, whatever the remote is called", () => {
  const { box, remote } = hooked();
  const vault = secondRemote(box, 'vault');
  box.git('remote', 'rename', 'origin', 'upstream');
  box.git('switch', '-q', 'main');
  box.configure({ evidenceRemote: 'vault' }).commit('--no-verify');
  box.git('push', '-q', '--no-verify', 'upstream', 'main');
  box.git('switch', '-q', 'work');
  box.prove();
  box.git('push', '-q', 'upstream', 'work');
  expect([remote, vault].map((each) => each.git('for-each-ref', '--format=%(refname)', REF))).toEqual(['', REF]);
});
