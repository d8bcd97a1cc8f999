import { beforeAll, expect, test } from 'vitest';
import { newKey, withKey } from '../support/keys.js';
import { codesOf, idIn, Sandbox, statesOf } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

const keys = {};
beforeAll(() => {
  for (const name of ['ci', 'lead', 'author']) keys[name] = newKey(`${name}@example.com`);
});
const signed = () => ({ signers: { runs: [keys.ci.row], approvals: [keys.lead.row] } });

test('only a run that a listed key signed satisfies a criterion; an unsigned failure still counts', () => {
  const box = Sandbox.change(undefined, { config: signed() });
  box.prove();
  for (const key of [keys.author, keys.lead]) withKey(box, key).prove();
  expect(box.check()).toMatchObject({
    criteria: [{ state: 'untrusted' }],
    reasons: [{ code: 'untrusted', awaits_signer: true }],
  });
  box.git('config', 'gpg.format', 'ssh');
  box.git('config', 'user.signingKey', keys.ci.file);
  box.prove();
  expect(box.check().verdict).toBe('PASS');
  box.record('AC-1', 'exit 1', 'test', '--no-sign');
  expect(codesOf(box.check())).toEqual(['failed']);
});

test('a signature does not carry over to another record, and the key does not reach the command', () => {
  const box = Sandbox.change(undefined, { config: signed() });
  expect(withKey(box, keys.ci).record('AC-1', 'echo "[$GIT_FABLE_SIGNING_KEY]"').stdout).toContain('[]');
  const [path] = box.storePaths(/^signatures/);
  const id = box.commit('--allow-empty').prove();
  const { name } = box.json('show', id);
  box.tamper({
    [path.replace(/^signatures\/\w+\/\w+/, `signatures/${name.slice(0, 2)}/${name.slice(2)}`)]: box.storeFile(path),
  });
  expect(statesOf(box.check())).toEqual(['untrusted']);
});

test('pre-push lets an untrusted change through, CI runs it afresh, and only then does the server take it', () => {
  const box = provable({ config: signed() });
  const remote = box.addRemote();
  remote.ok('hooks', 'install', '--server');
  box.ok('hooks', 'install');
  expect(box.tryGit('push', 'origin', 'work').code).toBe(1);
  expect(new Set(codesOf(verify(box)))).toEqual(new Set(['untrusted']));
  expect(box.tryGit('push', 'origin', 'work')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('untrusted until'),
  });
  expect(box.tryGit('push', 'origin', 'work:main').stderr).toContain('refused by the server');

  const ci = withKey(remote.clone('-b', 'work'), keys.ci);
  ci.ok('fetch');
  expect(ci.ok('verify', '--verbose').stderr).toMatch(/▸ unit:.*▸ unit on the base/s);
  ci.ok('push', '--evidence-only');
  expect(box.tryGit('push', 'origin', 'work:main').code).toBe(0);
});

test('an approval needs its own signer, who can also sign one that somebody else wrote', () => {
  const box = Sandbox.change(['AC-1: One.', 'AC-2: Two.'], { config: signed() });
  withKey(box, keys.ci).prove();
  const id = idIn(withKey(box.plan('AC-1: One.'), keys.ci).ok('approve', 'AC-2', '--reason', 'Later'));
  expect(box.check()).toMatchObject({
    reasons: [{ code: 'scenario-removed', awaits_signer: true }, { code: 'untrusted' }],
    approvals: [],
  });
  withKey(box, keys.lead).ok('sign', id);
  expect(box.check()).toMatchObject({ verdict: 'PASS', approvals: [{ signed_by: 'lead@example.com' }] });
});

test('unchanged, and plan --force, need a trusted approval too', () => {
  const box = Sandbox.change(['AC-1: Holds. {unchanged}'], { config: { signers: { approvals: [keys.lead.row] } } });
  box.prove();
  box.ok('approve', 'AC-1', '--reason', 'Says the author');
  expect(codesOf(box.check())).toEqual(['untrusted']);
  withKey(box, keys.lead).ok('approve', 'AC-1', '--reason', 'Says the lead');
  expect(box.check().verdict).toBe('PASS');

  const { approval } = box.json('plan', '--force', 'Other', '--scenario', 'Easier.');
  box.prove('AC-2');
  expect(codesOf(box.check())).toEqual(['scenario-removed', 'untrusted']);
  withKey(box, keys.lead).ok('sign', approval);
  expect(box.check().verdict).toBe('PASS');
});

test('a change cannot add its own signer, nor waive its way past the run signers', () => {
  const box = withKey(Sandbox.change(undefined, { config: { signers: { runs: [keys.ci.row] } } }), keys.author);
  box.configure({ signers: { runs: [keys.ci.row, keys.author.row] } }).prove();
  expect(codesOf(box.check())).toEqual(['policy-changed', 'untrusted']);
  box.ok('approve', 'policy', '--reason', 'Mine');
  expect(codesOf(box.check())).toEqual(['untrusted']);
  box.write({ 'app.txt': 'broken' }).ok('approve', 'AC-1', '--reason', 'Trust me');
  expect(statesOf(box.check())).toEqual(['untrusted']);
});

test('with no signers an approval is labelled self-attested', () => {
  const box = Sandbox.change();
  box.ok('approve', 'AC-1', '--reason', 'No device');
  expect(box.ok('check').stdout).toContain('self-attested');
});

test('--sign without a key runs nothing, and a key that fails loses no record', () => {
  const box = Sandbox.change();
  expect([box.record('AC-1', 'touch ran', 'test', '--sign').code, box.has('ran')]).toEqual([2, false]);
  const result = withKey(box, { env: { GIT_FABLE_SIGNING_KEY: 'no-such-key' } }).record(
    'AC-1',
    'exit 1',
    'test',
    '--sign',
  );
  expect([result.code, result.stderr.includes('stored without a signature'), statesOf(box.check())]).toEqual([
    2,
    true,
    ['failed'],
  ]);
});

test('the report can be an in-toto Statement', () => {
  const box = Sandbox.change(['AC-1: One.', 'AC-2: Two.']);
  box.prove();
  expect(JSON.parse(box.ok('report', '--format', 'in-toto', '-o', '-').stdout)).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: [{ digest: { gitCommit: box.git('rev-parse', 'HEAD') } }],
    predicateType: 'https://in-toto.io/attestation/test-result/v0.1',
    predicate: {
      result: 'FAILED',
      configuration: [
        { digest: { gitBlob: box.git('rev-parse', 'HEAD:.fable/plans/work.md') } },
        { name: '.fable/config.json' },
      ],
      passedTests: ['AC-1: One.'],
      failedTests: ['AC-2: Two.'],
    },
  });
});

test("every commit that a remote gets is signed where the user's are, after a purge too", () => {
  const box = Sandbox.change(undefined, { config: { notes: true } });
  const remote = box.addRemote();
  const settings = { 'gpg.format': 'ssh', 'user.signingKey': keys.author.file, 'commit.gpgSign': 'yes' };
  for (const setting of Object.entries(settings)) box.git('config', ...setting);
  remote.write({ allowed: keys.author.row }).git('config', 'gpg.ssh.allowedSignersFile', remote.path('allowed'));
  const marks = () => [
    ...new Set(remote.git('log', '--format=%G?', '--glob=refs/fable', '--glob=refs/notes').split('\n')),
  ];
  box.prove();
  box.ok('push');
  const leaked = idIn(box.record('AC-1', 'echo leaked'));
  box.ok('push');
  expect([marks(), remote.git('for-each-ref', 'refs/notes')]).toEqual([['G'], expect.stringContaining('fable')]);
  box.ok('purge', leaked, '--reason', 'A leak', '--push');
  const clone = remote.clone('-b', 'work');
  clone.ok('fetch');
  expect([marks(), clone.check().verdict]).toEqual([['G'], 'PASS']);

  box.git('config', 'user.signingKey', box.path('lost'));
  box.prove();
  expect(box.json('push')).toMatchObject({ code: 2, error: { message: expect.stringContaining('commit.gpgSign') } });
});
