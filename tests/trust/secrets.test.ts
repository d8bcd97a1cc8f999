import { expect, test } from 'vitest';
import { idIn, Sandbox } from '../support/sandbox.js';
import { provable } from '../support/suites.js';

// Put together here, so that no scanner takes this file for a leak.
const TOKEN = ['ghp', 'q7Zk'.repeat(9)].join('_');
const everyObject = (box) => box.must('git', ['cat-file', '--batch-all-objects', '--batch']).bytes.toString('latin1');

test('no object or message holds a secret from a command, output, summary, file, note or reason', () => {
  const box = Sandbox.change().write({ '.fable/out/a.log': `key ${TOKEN}\n` });
  box.env = { MY_API_KEY: 'from-the-environment' };
  const [start, end] = [TOKEN.slice(0, 20), TOKEN.slice(20)];
  const split = box.record(
    'AC-1',
    `printf ${start}; sleep 0.1; echo noise >&2; sleep 0.1; echo ${end} $MY_API_KEY "$PWD" "$HOME"`,
    'log',
  );
  expect(box.ok('show', idIn(split), '-o', '-').stdout).toBe('noise\n[redacted] [redacted] [repo] [home]\n');
  const results = [
    box.record('AC-1', `exit 1 # ${TOKEN}`),
    box.fable(
      'add-evidence',
      '-c',
      'AC-1',
      '-t',
      'log',
      '--summary',
      `Used ${TOKEN}`,
      '--artifact-path',
      '.fable/out/a.log',
      '--json',
    ),
    box.fable('add-evidence', '-c', 'AC-1', '-t', 'log', TOKEN),
    box.fable('log', '--add', TOKEN),
    box.fable('blocker', 'add', TOKEN, '--json'),
    box.fable('check'),
    box.fable('report', '-o', '-'),
  ];
  expect(results.filter(({ all }) => all.includes(TOKEN))).toEqual([]);
  expect([TOKEN, 'from-the-environment', box.dir].filter((text) => everyObject(box).includes(text))).toEqual([]);
});

test('a secret that lies across a cut leaves no part behind', () => {
  const box = Sandbox.change(undefined, { config: { limits: { outputHeadBytes: 30, outputTailBytes: 30 } } });
  box.env = { PRINTED: TOKEN };
  const id = idIn(box.record('AC-1', 'echo $PRINTED; seq 100000; echo $PRINTED'));
  expect(box.ok('show', id, '-o', '-').stdout).toMatch(
    /^\[redacted\]\n\[git fable: \d+ bytes cut here\]\n\[redacted\]\n$/,
  );
});

test("nor does a test's name, a report or the workspace's path", () => {
  const command = 'pwd; printf "1..1\\nnot ok 1 - AC-1 sends $PRINTED\\n" > r.tap';
  const box = provable({ config: { checks: { unit: { type: 'test', command, reports: ['r.tap'] } } } });
  box.env = { PRINTED: TOKEN };
  const { all } = box.fable('verify');
  expect([all.includes(TOKEN), all.includes('AC-1 sends [redacted]')]).toEqual([false, true]);
  expect([TOKEN, 'git-fable/repo-'].filter((text) => everyObject(box).includes(text))).toEqual([]);
});
