import { describe, expect, test } from 'vitest';
import { decodeRecord } from '../../src/store/decode.js';
import { draft } from '../../src/store/draft.js';
import { newKey, withKey } from '../support/keys.js';
import { codesOf, failsOnce } from '../support/sandbox.js';
import { FIXED, provable, STAND_IN, suite, tally, verify } from '../support/suites.js';

/** A change whose check writes a row each time that it runs. A first `verify` runs it on the target, as a trial and on the base. */
function counted({ config = {}, check = {}, ...rest } = {}) {
  const runs = tally();
  const unit = { ...STAND_IN, command: `echo run >> ${runs.path}; ./run-tests`, ...check };
  return {
    box: provable({ config: { checks: { unit }, reuse: true, writable: [runs.path], ...config }, ...rest }),
    count: () => runs.rows().length,
  };
}

/** Stores an edited copy of a run, as someone with write access to the store could. */
function forge(box, id, edit) {
  const [path] = box.storePaths(new RegExp(`^records/../${id.slice(3)}`));
  const record = decodeRecord(box.storeFile(path));
  const artifacts = record.artifacts.map((ref) => ({
    ...ref,
    bytes: box.storeFile(`artifacts/${ref.sha256.slice(0, 2)}/${ref.sha256}`),
  }));
  box.tamper(Object.fromEntries(draft(edit(record), undefined, artifacts).files));
}

test('a reword, an empty commit and a new map entry start nothing, and check still needs a record', () => {
  const { box, count } = counted({ lines: ['AC-1: It works.'], rows: [`AC-1 works :: ${FIXED}`, 'other :: true'] });
  const [{ evidence: source }] = verify(box).checks;
  expect(codesOf(box.commit('--amend').check())).toContain('stale');
  const verdict = verify(box);
  expect(verdict).toMatchObject({
    allowed: true,
    checks: [{ reused_from: source }],
    criteria: [{ proof: [{ reused_from: source }] }],
  });
  expect(box.json('show', verdict.checks[0].evidence).created_at).toBe(box.json('show', source).created_at);
  expect(verify(box.commit('--allow-empty')).checks).toMatchObject([{ state: 'passed', reused_from: source }]);
  expect(count()).toBe(3);

  box.ok('map', 'AC-1', '--test', 'other');
  expect(verify(box).criteria).toMatchObject([{ state: 'verified', tests: ['AC-1 works', 'other'] }]);
  expect([count(), box.fable('fsck').code]).toEqual([4, 0]);
  expect(verify(box.commit(), '--rerun').checks[0].reused_from).toBeUndefined();
  box.ok('purge', source, '--reason', 'A leak');
  expect(box.check('--commit', 'HEAD~1').verdict).toBe('FAIL');
});

test('without the key, nothing is reused, and a reused record counts for nothing', () => {
  const { box, count } = counted({ config: { reuse: undefined } });
  const [{ evidence: source }] = verify(box).checks;
  box.commit('--amend');
  forge(box, source, (record) => ({
    ...record,
    reusedFrom: box.json('show', source).name,
    head: { ...record.head, commit: box.git('rev-parse', 'HEAD') },
  }));
  expect(box.check().verdict).toBe('FAIL');
  expect([verify(box).verdict, count()]).toEqual(['PASS', 4]);
});

test('a check that names a file in .fable/ is never reused', () => {
  const { box } = counted({
    check: { command: 'sh .fable/first.sh && ./run-tests' },
    files: { '.fable/first.sh': 'true' },
  });
  verify(box);
  expect(verify(box.write({ '.fable/first.sh': 'false' }).commit()).verdict).toBe('FAIL');
});

test('a pass from before an approved failure is not reused as the fresh one', () => {
  const flag = tally();
  const { box, count } = counted({ rows: [`AC-1 works :: ${FIXED}`, `AC-1 other :: test ! -s ${flag.path}`] });
  verify(box);
  box.must('sh', ['-c', `echo x > ${flag.path}`]);
  const [{ evidence: failure }] = verify(box, '--rerun').checks;
  box.must('sh', ['-c', `: > ${flag.path}`]);
  box.ok('approve', failure, '--reason', 'The disk was full');
  const before = count();
  expect([verify(box.commit('--amend')).verdict, count() - before]).toEqual(['PASS', 1]);
});

test("under signers a reused run has its source's trust, for the source's claims only", () => {
  const key = newKey('ci');
  const { box, count } = counted({ config: { signers: { runs: [key.row] }, guards: [] } });
  const signer = withKey(box, key);
  const [{ evidence: source }] = verify(signer).checks;
  const { verdict, checks } = verify(withKey(box.commit('--amend'), key));
  const isOfReuse = (path) => path.replaceAll('/', '').includes(checks[0].evidence.slice(3));
  expect([verdict, count(), box.storePaths(/^signatures/).filter(isOfReuse)]).toEqual(['PASS', 3, []]);
  expect(signer.fable('sign', checks[0].evidence)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`sign ${source}`),
  });

  box.commit('--amend');
  const atHead = (record) => ({ ...record, head: { ...record.head, commit: box.git('rev-parse', 'HEAD') } });
  forge(box, checks[0].evidence, (record) => ({
    ...atHead(record),
    check: { ...record.check, blindFormat: undefined },
  }));
  expect(box.check().verdict).toBe('FAIL');
  forge(box, checks[0].evidence, atHead);
  expect(box.check().issues).toEqual([]);
});

describe('paths', () => {
  const paths = ['run-tests', 'test/**', '*.txt'];

  test('other files are absent, and an edit of them runs nothing', () => {
    const { box, count } = counted({
      check: { paths },
      files: { 'web/a.txt': '' },
      rows: [`AC-1 works :: ${FIXED}`, 'alone :: test ! -e web'],
    });
    const [{ evidence: source }] = verify(box).checks;
    expect(verify(box.write({ 'web/a.txt': 'new' }).commit())).toMatchObject({
      allowed: true,
      checks: [{ reused_from: source }],
    });
    const [{ evidence: reused }] = box.check().checks;
    expect([count(), box.fable('fsck').code]).toEqual([3, 0]);

    box.write({ 'app.txt': 'broken again' }).commit();
    const head = {
      commit: box.git('rev-parse', 'HEAD'),
      tree: box.git('rev-parse', 'HEAD^{tree}'),
      content: box.check().content,
    };
    forge(box, reused, (record) => ({ ...record, head }));
    expect([box.check().verdict, codesOf(verify(box))]).toEqual(['FAIL', ['failed']]);
  });

  test('an edit elsewhere does not clear a failure, and its approval outlives such edits', () => {
    const { box } = counted({ check: { paths } });
    box.write(suite(`AC-1 works :: ${FIXED}`, `other :: ${failsOnce()}`)).commit();
    const [{ evidence: failure }] = verify(box).checks;
    expect(verify(box.write({ 'web/a.css': '1' }).commit()).reasons).toMatchObject([
      { code: 'check-failed', message: expect.stringContaining('flaky') },
    ]);
    box.ok('approve', failure, '--reason', 'The disk was full');
    expect(verify(box.write({ 'web/a.css': '2' }).commit()).verdict).toBe('PASS');
  });
});

describe('ignored files', () => {
  const SECRET = 'plain-words-here';
  const rows = [`AC-1 works :: ${FIXED}`, `settings :: grep ${SECRET.slice(0, 5)} env.local`];

  test('a failure says which one it missed', () => {
    const { box } = counted({ check: { command: 'cat env.local; ./run-tests' }, rows });
    expect(verify(box.write({ 'env.local': SECRET })).reasons[0].message).toMatch(
      /env\.local, which git ignores.*"ignoredFiles"/,
    );
  });

  test('they are copied, listed and never stored, and a failure goes with the files that caused it', () => {
    const { box } = counted({
      config: { ignoredFiles: ['*.local'] },
      check: { command: 'cut -d= -f2 env.local >&2; ./run-tests' },
      rows,
    });
    const [{ evidence: failure }] = verify(box.write({ 'env.local': 'PLACE=wrong' })).checks;
    const verdict = verify(box.write({ 'env.local': `PLACE=${SECRET}\n` }));
    expect(verdict).toMatchObject({ allowed: true, checks: [{ ignored_files: ['env.local'] }] });
    expect(verdict.notes.join()).toMatch(new RegExp(`env.local.*${failure}`));
    expect(box.storePaths().filter((path) => box.storeFile(path).includes(SECRET))).toEqual([]);
    expect(box.run('grep', ['-rl', SECRET, `${process.env.HOME}/git-fable-workspaces`])).toMatchObject({
      code: 1,
      all: '',
    });

    expect(codesOf(verify(box.write({ 'env.local': 'PLACE=other' }).commit('--amend')))).toEqual(['check-failed']);
    expect(verify(box.write({ 'env.local': `PLACE=${SECRET}\n` })).verdict).toBe('PASS');
  });

  test('a flaky failure stays, whatever they become', () => {
    const { box } = counted({
      config: { ignoredFiles: ['env.local'] },
      rows: [`AC-1 works :: ${FIXED}`, `other :: ${failsOnce()}`],
    });
    verify(box.write({ 'env.local': 'A=1' }));
    verify(box);
    expect(codesOf(verify(box.write({ 'env.local': 'A=2' })))).toEqual(['check-failed']);
  });
});
