import { expect, test } from 'vitest';
import { codesOf, Sandbox } from '../support/sandbox.js';

const NOTES = 'refs/notes/fable';
const noteOf = (box, revision = 'HEAD') => box.git('notes', '--ref=fable', 'show', revision);

test('a note gives the verdict to someone without the tool, and changes only when the verdict does', () => {
  const box = Sandbox.change(['AC-1: One.', 'AC-2: Two.']);
  const id = box.prove();
  box.ok('notes', 'export');
  const [tip, hash] = [box.git('rev-parse', NOTES), box.check().criteria[0].line_hash];
  expect(box.git('log', '-1', '--notes=fable')).toMatch(
    new RegExp(`FAIL, planned, 1/2 verified.*AC-1 verified: One.\\s+hash ${hash}\\s+evidence ${id}.*AC-2 missing`, 's'),
  );
  expect([box.json('notes', 'export').changed, box.git('rev-parse', NOTES)]).toEqual([0, tip]);
  box.ok('approve', 'AC-2', '--reason', 'No device');
  box.plan('AC-1 malformed').commit();
  expect(box.json('notes', 'export', 'main..HEAD')).toMatchObject({ commits: 2, changed: 2 });
  expect(noteOf(box, 'HEAD~')).toMatch(/PASS.*Approved: .*No device/s);
  expect(box.fable('notes', 'export', 'a..b').code).toBe(2);
});

test('a note that is forged, or copied by a rewrite, never affects check', () => {
  const box = Sandbox.change();
  box.prove();
  box.ok('notes', 'export');
  box.git('config', 'notes.rewriteRef', NOTES);
  expect(noteOf(box.commit('--amend'))).toContain('PASS');
  expect(codesOf(box.check())).toEqual(['stale']);
});

test('notes from two clones merge, and where they disagree the evidence decides', () => {
  const box = Sandbox.change();
  const remote = box.addRemote();
  box.ok('push');
  const clone = remote.clone('-b', 'work');
  clone.ok('notes', 'export');
  clone.ok('notes', 'export', 'origin/main');
  box.prove();
  box.ok('push', '--notes');
  clone.ok('push', '--notes', '--evidence-only');
  box.ok('fetch', '--notes');
  expect([noteOf(remote, 'work'), noteOf(box, 'main')]).toEqual([
    expect.stringContaining('PASS, planned, 1/1'),
    expect.stringContaining('no-plan'),
  ]);
  expect(box.git('rev-parse', NOTES)).toBe(remote.git('rev-parse', NOTES));
});

test('with "notes": true a plain git push publishes them', () => {
  const box = Sandbox.change(undefined, { config: { notes: true } });
  const remote = box.addRemote();
  box.ok('hooks', 'install');
  box.prove();
  box.git('push', 'origin', 'work');
  expect(noteOf(remote, 'work')).toContain('PASS');
});
