import { expect, test } from 'vitest';
import { parseConfig } from '../../src/core/config/config.js';
import { parseRoutes } from '../../src/core/config/routes.js';
import { parseSet } from '../../src/core/config/set.js';
import { draft } from '../../src/store/draft.js';
import { withAgent } from '../support/agents.js';
import { PNG, Sandbox } from '../support/sandbox.js';
import { verify } from '../support/suites.js';

test('input past a limit is refused by that limit', () => {
  const json = (value) => Buffer.from(JSON.stringify(value));
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  expect(() => parseRoutes('routes.json', json(many(1001, (n) => ({ path: `/${n}` }))))).toThrow(/1000/);
  expect(() =>
    parseSet(
      json({ repositories: Object.fromEntries(many(101, (n) => [`r${n}`, { path: `../${n}`, branch: 'main' }])) }),
    ),
  ).toThrow(/1 to 100/);
  expect(() => parseConfig(json({ timeout: 604_801 }))).toThrow(/604800/);
  expect(() => draft({ kind: 'note', plan: 'x'.repeat(2 ** 25) }, undefined)).toThrow(/limit of 32 MiB/);

  const box = Sandbox.change();
  expect(box.fable('verify', '--repeat', '1001').stderr).toContain('1 to 1000');
  const commits = many(
    10_001,
    (n) => `commit refs/heads/long\ncommitter T <t@example.com> ${n} +0000\ndata 0\n${n ? '' : 'from main\n'}`,
  );
  box.must('git', ['fast-import', '--quiet'], { input: commits.join('') });
  for (const command of [
    ['release', 'check'],
    ['notes', 'export'],
  ])
    expect(box.fable(...command, 'main..long').stderr).toContain('limit of 10000 commits');
  expect(box.write({ 'huge.js': ' '.repeat(2 ** 25 + 1) }).json('guard', 'secret').findings).toMatchObject([
    { rule: 'UNREAD' },
  ]);
});

test('a hook refuses endless input, and never judges a part of it', () => {
  const box = Sandbox.change();
  for (const hook of ['hooks run pre-receive', 'hooks run pre-push origin', 'agent hook pre-edit'])
    expect(box.run('sh', ['-c', `yes "" | git fable ${hook}`])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('limit of 128 MiB'),
    });
});

test('a report can come from a pipe, up to the limit, and an artifact cannot', () => {
  const box = Sandbox.change();
  const piped = (source, command) => box.run('sh', ['-c', `${source} | git fable ${command} /dev/stdin`]);
  expect(piped(`printf '1..1\\nok 1 - AC-1 works\\n'`, 'criteria --report').code).toBe(0);
  expect(piped('yes', 'criteria --report').stderr).toContain('limit of 256 MiB');
  expect(piped('yes', 'add-evidence -c AC-1 -t log --artifact-path').stderr).toContain('is not a regular file');
});

test('an agent that prints past the limit has failed', () => {
  const { ask } = withAgent(Sandbox.change(), [], {
    profiles: { work: { command: ['sh', '-c', `head -c ${2 ** 27 + 1} /dev/zero`] } },
  });
  expect(ask('diagnose').failure).toMatchObject({
    kind: 'malformed_output',
    message: expect.stringContaining('128 MiB'),
  });
});

test('a capture keeps 20 files, and names those that it leaves out', () => {
  const command = 'for n in $(seq 10 30); do { cat a.png; echo $n; } > $FABLE_CAPTURE_DIR/$n.png; done';
  const box = Sandbox.change(['AC-1: It shows. {screenshot}'], {
    config: { captures: { app: { command } } },
    files: { 'a.png': PNG },
  });
  const shown = box.json('show', verify(box).criteria[0].proof[0].id);
  expect(shown.artifacts.filter(({ mime_type }) => mime_type === 'image/png')).toHaveLength(20);
  expect(JSON.stringify(shown)).toContain('30.png went past 20 files');
});

test('a time that no calendar has is refused, and nothing is dropped or approved', () => {
  const box = Sandbox.change();
  box.prove();
  const before = box.tip();
  for (const time of ['2099-02-30', '999999999w', '3x'])
    for (const command of [
      ['purge', '--older-than'],
      ['approve', 'GF-0123456789', '--reason', 'x', '--expires'],
    ])
      expect(box.json(...command, time).error).toMatchObject({
        code: 'bad-input',
        message: expect.stringContaining('such as'),
      });
  expect(box.tip()).toBe(before);
});
