import { createHash } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { codesOf, idIn, REF, Sandbox, statesOf } from '../support/sandbox.js';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const OUTPUT = `artifacts/${sha256('fixed\n').slice(0, 2)}/${sha256('fixed\n')}`;
const replaceIn = (bytes, from, to) => Buffer.from(bytes.toString('latin1').replace(from, to), 'latin1');

describe('rule 6: everything is rehashed', () => {
  test.each([
    ['altered', 'faked\n'],
    ['missing', null],
  ])('an artifact that is %s is tampered, until it is recorded again', (how, content) => {
    const box = Sandbox.change();
    const id = box.prove();
    box.tamper({ [OUTPUT]: content });
    expect(box.check().reasons).toMatchObject([{ code: 'tampered', message: expect.stringContaining(how) }]);
    expect(box.ok('show', id).stdout).toMatch(/Integrity: +tampered/);
    expect([box.fable('show', id, '--output', 'out.txt').code, box.has('out.txt')]).toEqual([2, false]);
    box.prove();
    expect(box.check().verdict).toBe('PASS');
  });

  test('so is one whose git object is corrupt', () => {
    // The output is the same blob as app.txt, which the guards would read.
    const box = Sandbox.change(['AC-1: One.', 'AC-2: Two.'], { config: { guards: [] } });
    box.prove();
    box.record('AC-2', 'echo other');
    const oid = box.git('rev-parse', `${REF}:${OUTPUT}`);
    const file = `.git/objects/${oid.slice(0, 2)}/${oid.slice(2)}`;
    chmodSync(box.path(file), 0o644);
    box.write({ [file]: box.must('head', ['-c', '14', file]).bytes });
    expect(statesOf(box.check())).toEqual(['tampered', 'verified']);
  });

  test.each([/^commits/, /^contents/, /^(commits|contents|ledger|failures|records)/])(
    'a failure edited into a pass under %s is tampered',
    (where) => {
      const box = Sandbox.change();
      box.record('AC-1', 'exit 1');
      box.tamper(
        Object.fromEntries(
          box.storePaths(where).map((path) => [path, replaceIn(box.storeFile(path), 'failed', 'passed')]),
        ),
      );
      box.prove();
      expect(statesOf(box.check())).toEqual(['tampered']);
    },
  );

  test.each([/^commits/, /^contents/])('a failure deleted under %s still counts', (where) => {
    const box = Sandbox.change();
    box.record('AC-1', 'exit 1');
    box.tamper({ [box.storePaths(where)[0]]: null });
    box.prove();
    expect(codesOf(box.check())).toEqual(['tampered', 'failed']);
  });

  test('a pass copied to another commit proves nothing', () => {
    const box = Sandbox.change();
    box.prove();
    const [path] = box.storePaths(/^commits/);
    const head = box.commit('--allow-empty').git('rev-parse', 'HEAD');
    box.tamper({
      [path.replace(/^commits\/\w+\/\w+/, `commits/${head.slice(0, 2)}/${head.slice(2)}`)]: box.storeFile(path),
    });
    expect(codesOf(box.check())).toEqual(['tampered', 'stale']);
  });

  test('an unreadable blocker stands until it is approved', () => {
    const box = Sandbox.change();
    box.prove();
    const id = idIn(box.ok('blocker', 'add', 'Waiting'));
    box.tamper({ [box.storePaths(new RegExp(`^plans.*${id.slice(3)}`))[0]]: 'noise' });
    expect(box.check().reasons).toMatchObject([{ code: 'tampered', scenario: null }]);
    box.ok('approve', id, '--reason', 'Lost in a disk fault');
    expect(box.check()).toMatchObject({ verdict: 'PASS', approvals: [{ kind: 'attempt' }] });
  });

  test('an approval whose reason is lost lifts nothing', () => {
    const box = Sandbox.change();
    box.ok('approve', 'AC-1', '--reason', 'No device here');
    const path = box.storePaths(/^artifacts/).find((artifact) => box.storeFile(artifact).includes('No device here'));
    box.tamper({ [path]: null });
    expect(box.check()).toMatchObject({ criteria: [{ state: 'missing', waived: false }], approvals: [] });
  });

  test('git replace cannot swap a record', () => {
    const box = Sandbox.change();
    box.record('AC-1', 'exit 1');
    const earlier = box.tip();
    box.tamper(Object.fromEntries(box.storePaths(/\.cbor$/).map((path) => [path, null])));
    const emptied = box.tip();
    box.git('update-ref', REF, earlier);
    box.git('replace', '--graft', emptied);
    box.git('replace', earlier, emptied);
    expect(statesOf(box.check())).toEqual(['failed']);
  });
});

test('a newer format, or an unknown kind of record, is refused by name', () => {
  const box = Sandbox.change();
  box.prove();
  const veto = Buffer.from('a1646b696e64647665746f', 'hex');
  box.tamper({ [`plans/work/${sha256(veto)}.cbor`]: veto });
  expect(box.fable('check')).toMatchObject({ code: 2, stderr: expect.stringContaining('"veto" record') });
  box.tamper({ format: '2\n' });
  const tip = box.tip();
  for (const result of [box.fable('check'), box.record()])
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('format 2') });
  expect(box.tip()).toBe(tip);
});
