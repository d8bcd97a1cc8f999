import { describe, expect, test } from 'vitest';
import { idIn, keepRefsInFiles, REF, Sandbox } from '../support/sandbox.js';

keepRefsInFiles();

function lose(box, revision) {
  const oid = box.git('rev-parse', revision);
  box.remove(`.git/objects/${oid.slice(0, 2)}/${oid.slice(2)}`);
}

/** A store whose newest record is a failure. */
function stored() {
  const box = Sandbox.change();
  box.addRemote();
  box.prove();
  const before = box.storePaths();
  const failure = idIn(box.record('AC-1', 'false'));
  return { box, before, failure, all: box.storePaths() };
}

const PARTS = {
  'the tip': () => REF,
  'its tree': () => `${REF}^{tree}`,
  'a folder': () => `${REF}:failures`,
  'a record': (box) => `${REF}:${box.storePaths(/^failures/)[0]}`,
  'an earlier commit': () => `${REF}~`,
};

function expectUsable(box) {
  box.git('gc', '-q');
  box.git('fsck', '--no-dangling');
  box.prove();
  box.ok('push', '--evidence-only');
  box.ok('fsck');
}

describe.each(Object.keys(PARTS))('a store that has lost %s', (part) => {
  test('gets everything back from a remote', () => {
    const { box, all } = stored();
    box.ok('push');
    lose(box, PARTS[part](box));
    expect(box.json('fsck')).toMatchObject({ code: 1, recovery: ['git fable fsck --repair'] });
    const { code, lost, recovery } = box.json('fsck', '--repair');
    // A remote has only what belongs to its commits, so it cannot show that an unreadable list had no more.
    expect([code, lost.filter((what) => !what.startsWith('any record that only')), recovery]).toEqual([0, [], []]);
    expect(box.storePaths()).toEqual(all);
    expectUsable(box);
  });

  test('keeps what is left without one, and says what is gone', () => {
    const { box, before, failure, all } = stored();
    lose(box, PARTS[part](box));
    const { code, lost } = box.json('fsck', '--repair');
    const isRecoverable = part === 'a folder' || part === 'an earlier commit';
    expect(code).toBe(0);
    expect(box.storePaths()).toEqual(isRecoverable ? all : expect.arrayContaining(before));
    if (!isRecoverable)
      expect(lost.join()).toContain(part === 'a record' ? `${failure.slice(3)}, a failed run` : 'any record that only');
    expectUsable(box);
  });
});

test.each([
  ['an empty file', (box) => box.write({ [`.git/${REF}`]: '' })],
  ['a commit of the project', (box) => box.git('update-ref', REF, 'HEAD')],
])('a ref that is %s gives no verdict until it is repaired', (_, spoil) => {
  const { box, all } = stored();
  spoil(box);
  expect(box.json('check')).toMatchObject({ code: 2, error: { next: 'git fable fsck --repair' } });
  expect([box.fable('fsck').code, box.fable('fsck', '--repair').code, box.storePaths()]).toEqual([1, 0, all]);
});

test('a ref whose file is gone is not started afresh', () => {
  const { box, all } = stored();
  box.remove(`.git/${REF}`);
  expect([box.record().code, box.fable('fsck').code, box.fable('fsck', '--repair').code]).toEqual([2, 1, 0]);
  expect(box.storePaths()).toEqual(all);
});

test.each(['the tip', 'a record'])('a cut-off file of %s is replaced from a remote', (part) => {
  const { box, all } = stored();
  box.ok('push');
  const oid = box.git('rev-parse', PARTS[part](box));
  lose(box, oid);
  box.write({ [`.git/objects/${oid.slice(0, 2)}/${oid.slice(2)}`]: 'x' });
  expect([box.fable('fsck', '--repair').code, box.storePaths()]).toEqual([0, all]);
  expectUsable(box);
});
