import { expect, test } from 'vitest';
import { BIN, idIn, Sandbox } from '../support/sandbox.js';

test('the ledger has every attempt and event of a plan or a criterion, across rewritten commits', () => {
  const box = Sandbox.change(['AC-1: One.', 'AC-2: Two.']);
  const failure = idIn(box.record('AC-1', 'exit 1'));
  box.ok('approve', failure, '--reason', 'Typo');
  box.commit('--amend').prove('AC-2');
  box.ok('log', 'AC-1', '--add', 'Ruled out the cache');
  box.ok('blocker', 'add', 'Waiting');
  const kinds = (...args) => box.json('log', ...args).entries.map(({ kind }) => kind);
  expect(kinds()).toEqual(['run', 'approval', 'run', 'note', 'blocker']);
  expect(kinds('work')).toEqual(kinds());
  expect(kinds('AC-1')).toEqual(['run', 'approval', 'note']);
  expect(box.ok('log').stdout).toMatch(
    new RegExp(`${failure} +AC-1 +test failed at \\w{7} +exit 1\n.*Ruled out the cache`, 's'),
  );
  expect([box.fable('log', 'nope').code, box.fable('show', 'EV-0000000000').code]).toEqual([2, 2]);
});

test('the report has every section, and the latest ten of the history', () => {
  const box = Sandbox.change(['AC-1: One.', 'AC-2: Two.']);
  expect(box.ok('report').stdout).toContain('Final verdict: NOT VERIFIED');
  const earlier = Array.from({ length: 11 }, () => box.prove());
  const current = box.commit('--allow-empty').prove();
  expect(box.in('sub').ok('report', '--output', '../../r.md').stdout).toContain('Final verdict: PARTIALLY VERIFIED');
  const report = box.read('../r.md');
  expect(report.match(/(?<=^#### ).*/gm)).toEqual([
    'What is in the way',
    'Look at these',
    'Acceptance criteria',
    'Goal',
    'Acceptance Criteria',
    'Current Proof',
    'Checks and Guards',
    'Known Limitations',
    'History',
    'Files Changed',
  ]);
  expect(report).toMatch(
    new RegExp(
      `${current}:.* strong, integrity ok.\n.* grep fixed app.txt .exit code 0.\n.*\n.* 6 bytes, SHA-256 [0-9a-f]{64}`,
    ),
  );
  expect(earlier.map((id) => report.includes(id))).toEqual([false, ...Array(10).fill(true)]);
  expect(report).toContain('These runs (11 test)');
  expect(report).toContain('- app.txt (modified)');
  expect(box.git('status', '--porcelain')).toBe('');
});

test("users' text stays text, in the terminal and in Markdown", () => {
  const nasty = 'a|b <script> [x](y) \x1b[2J\u202e\x9b';
  const box = Sandbox.change([`AC-1: ${nasty}`]);
  const blocker = idIn(box.ok('blocker', 'add', `${nasty}\nPASS\n## Verdict`));
  box.ok('add-evidence', '-c', 'AC-1', '-t', 'log', '--summary', nasty);
  for (const args of [
    ['check'],
    ['check', '--json'],
    ['status', '--verbose'],
    ['log'],
    ['blocker', 'list'],
    ['show', blocker],
    ['report', '-o', '-'],
  ]) {
    const { stdout } = box.fable(...args);
    expect(stdout).toContain('script');
    expect(['\x1b', '\u202e', '\x9b', '\nPASS'].filter((unsafe) => stdout.includes(unsafe))).toEqual([]);
  }
  const report = box.ok('report', '-o', '-').stdout;
  expect(report).toContain(String.raw`| AC-1: a\|b &lt;script&gt; \[x\](y) `);
  expect(report).not.toMatch(/^ *## Verdict/m);
});

test('colour is for a terminal only, and NO_COLOR turns it off', () => {
  const box = Sandbox.change();
  // No portable program gives a child a terminal, so the stream is made to say that it is one.
  const asTerminal = [
    '-e',
    `process.stdout.isTTY = true; process.argv = ['', '', 'check']; require(${JSON.stringify(BIN)})`,
  ];
  const isColoured = (args, env) =>
    box.run(process.execPath, args, { env: { TERM: 'xterm', ...env } }).stdout.includes('\x1b[31mFAIL');
  expect([isColoured(asTerminal), isColoured(asTerminal, { NO_COLOR: '1' }), isColoured([BIN, 'check'])]).toEqual([
    true,
    false,
    false,
  ]);
});

test('a secret in the title is redacted, though Markdown would escape its signs', () => {
  const box = Sandbox.change();
  box.env = { APP_TOKEN: 'ab*cd_$ef~12' };
  box.write({ '.fable/plans/work.md': '# Use ab*cd_$ef~12\n\n- AC-1: It takes ab*cd_$ef~12.\n' }).commit();
  for (const format of ['markdown', 'prove']) {
    const { stdout } = box.ok('report', '--format', format, '-o', '-');
    expect([stdout.includes('redacted'), /cd\W*_/.test(stdout)]).toEqual([true, false]);
  }
});
