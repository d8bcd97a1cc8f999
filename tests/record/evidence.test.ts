import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BoundedOutput, joined } from '../../src/process/bounded-output.js';
import { mimeOf } from '../../src/store/media.js';
import { BIN, idIn, PNG, Sandbox, statesOf } from '../support/sandbox.js';

const add = (box, type, ...flags) => box.fable('add-evidence', '-c', 'AC-1', '-t', type, ...flags);

test('all ten types can verify a criterion', () => {
  const box = Sandbox.change([
    'AC-1: All. {test, build, lint, typecheck, diff, browser, file-read, screenshot, log, manual-user-confirmation}',
  ]);
  box.write({ '.fable/out/shot.txt': PNG });
  for (const type of ['test', 'build', 'lint', 'typecheck', 'diff', 'browser']) box.prove('AC-1', type);
  add(box, 'file-read', '--artifact-path', 'app.txt');
  add(box, 'screenshot', '--artifact-path', '.fable/out/shot.txt');
  add(box, 'log', '--summary', 'Seen');
  expect(box.check().missing_evidence).toEqual([{ id: 'AC-1', types: ['manual-user-confirmation'] }]);
  add(box, 'manual-user-confirmation', '--summary', 'Confirmed');
  expect(box.check().verdict).toBe('PASS');
});

test('bad input is exit 2, with nothing run or stored', () => {
  const box = Sandbox.change(undefined, { config: { limits: { artifactBytes: 100 } } });
  box.write({
    '.fable/out/fake.bmp': `BM${' is how this text starts'.repeat(3)}`,
    '.fable/out/empty': '\n',
    '.fable/out/big': 'x'.repeat(101),
  });
  const cases = [
    [['nope', '--command', 'touch ran'], 'Unknown evidence type'],
    [['test', '--command', 'touch ran', '-c', 'AC-9'], 'Unknown criterion "AC-9"'],
    [['test', '--artifact-path', 'app.txt'], 'needs a command'],
    [['test', '--command', ' '], 'command is empty'],
    [['test', '--command', 'touch ran', '--artifact-path', 'app.txt'], '--exit-code must say'],
    [['test', '--command', 'touch ran', '--exit-code', 'zero'], 'whole number'],
    [['test', '--command', 'touch ran', '--timeout', '0'], '--timeout must be'],
    [['test', 'touch', 'ran'], 'Unexpected argument'],
    [['diff', '--summary', 'Trust me'], 'summary alone'],
    [['diff', '--artifact-path', '.fable/out/empty'], 'is empty'],
    [['log'], 'needs a summary'],
    [['log', '--summary', 'x'.repeat(100_001)], 'limit of 100000'],
    [['log', '--artifact-path', 'missing'], 'does not exist'],
    [['log', '--artifact-path', '.fable'], 'is a directory'],
    [['log', '--artifact-path', '/dev/null'], 'not a regular file'],
    [['log', '--artifact-path', '.fable/out/big'], 'limit of 100 bytes'],
    [['screenshot', '--artifact-path', '.fable/out/fake.bmp'], 'is not an image'],
  ];
  for (const [args, message] of cases) {
    expect(add(box, ...args), message).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(new RegExp(`^error: .*${message}.*\nNext: .+\n$`)),
    });
  }
  expect([box.tip(), box.has('ran')]).toEqual(['', false]);
});

test('the default limit of an artifact is 50 MiB', () => {
  const box = Sandbox.change().write({ '.fable/out/big': Buffer.alloc(50 * 2 ** 20 + 1) });
  expect(add(box, 'log', '--artifact-path', '.fable/out/big').stderr).toContain('limit of 50 MiB');
});

test('images are told by their bytes', async () => {
  const svg = '<?xml version="1.0"?>\n<!-- a -->\n<svg xmlns="http://www.w3.org/2000/svg"><rect/></svg>\n';
  const gif = Buffer.from('R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==', 'base64');
  const bmp = Buffer.from('Qk06AAAAAAAAADYAAAAoAAAAAQAAAAEAAAABABgAAAAAAAQAAAAAAAAAAAAAAAAAAAAAAAAA////AA==', 'base64');
  expect(await Promise.all([PNG, Buffer.from(svg), gif, bmp].map((bytes) => mimeOf(bytes, 'a.txt')))).toEqual([
    'image/png',
    'image/svg+xml',
    'image/gif',
    'image/bmp',
  ]);
  const texts = [
    'BM',
    'GIF89a',
    'P1\n1 1\n',
    'RIFF0000WEBPVP8 ',
    'II*',
    '<svg width="1" height="1">',
    'About <svg width="1" height="1"></svg>',
  ];
  for (const fake of [
    ...texts.map((start) => Buffer.from(`${start}, and then words; only words.`.repeat(9))),
    PNG.subarray(0, 33),
    Buffer.alloc(0),
  ]) {
    expect(await mimeOf(fake, 'a.png'), fake.toString()).not.toMatch('image/');
  }
});

test.each(['git diff', 'echo; echo warning >&2'])(
  'the diff command %j prints nothing, and is no evidence',
  (command) => {
    const box = Sandbox.change(['AC-1: Scoped. {diff}']);
    expect(box.record('AC-1', command, 'diff')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('printed nothing'),
    });
    expect(statesOf(box.check())).toEqual(['missing']);
  },
);

test('an artifact is copied in, with its hash, size, type and time, and can be written out', () => {
  const box = Sandbox.change().write({ '.fable/out/a.png': PNG });
  const id = idIn(add(box, 'screenshot', '--artifact-path', box.path('.fable/out/a.png')));
  box.remove('.fable/out/a.png');
  const sha256 = createHash('sha256').update(PNG).digest('hex');
  expect(box.json('show', id).artifacts[1]).toMatchObject({
    sha256,
    size: PNG.length,
    mime_type: 'image/png',
    captured_at: expect.stringMatching(/^\d{4}-.*Z$/),
  });
  expect(box.ok('show', id, '--output', '-').bytes).toEqual(PNG);
  expect(
    box
      .storePaths()
      .map((path) => box.storeFile(path).toString())
      .join(),
  ).not.toContain(box.dir);
});

test('arguments after -- reach the program as they are, in the current folder', () => {
  const result = Sandbox.change()
    .in('sub')
    .ok(
      'add-evidence',
      '-c',
      'AC-1',
      '-t',
      'test',
      '--',
      'sh',
      '-c',
      'echo "$(basename "$PWD") $1"',
      '-',
      '$HOME; --json',
    );
  expect(result.stdout).toMatch(/^sub \$HOME; --json\nAdded evidence/);
});

test('output in any encoding is stored as bytes', () => {
  const box = Sandbox.change();
  const id = idIn(box.record('AC-1', String.raw`printf 'caf\351 \377\000\033[2J'`));
  expect(box.ok('show', id, '--output', '-').bytes).toEqual(Buffer.from('caf\xe9 \xff\0\x1b[2J', 'latin1'));
  expect(box.ok('show', id).stdout).toContain('\\x00\n');
});

test('long output keeps its first and last 4 MiB, marked as cut, even when its reader goes away', () => {
  const box = Sandbox.change();
  box.must('sh', [
    '-c',
    `node "${BIN}" add-evidence -c AC-1 -t test --command 'echo first; head -c 20000000 /dev/zero; echo last' | head -n 1`,
  ]);
  const [{ id, artifacts }] = box.json('log').entries;
  const cut = 20_000_011 - 8 * 2 ** 20;
  expect(artifacts[1].cut_bytes).toBe(cut);
  expect(box.ok('show', id, '--output', '-').stdout.replaceAll('\0', '')).toBe(
    `first\n\n[git fable: ${cut} bytes cut here]\nlast\n`,
  );
});

test('however output is chunked, its start and end are kept exactly', () => {
  const size = fc.integer({ min: 1, max: 20 });
  fc.assert(
    fc.property(fc.array(fc.uint8Array({ maxLength: 50 })), size, size, (chunks, outputHeadBytes, outputTailBytes) => {
      const output = new BoundedOutput({ outputHeadBytes, outputTailBytes }, 3);
      for (const chunk of chunks) output.add(Buffer.from(chunk));
      const whole = Buffer.concat(chunks);
      const cutBytes = Math.max(0, whole.length - outputHeadBytes - outputTailBytes);
      const mark = Buffer.from(`\n[git fable: ${cutBytes} bytes cut here]\n`);
      const bytes =
        cutBytes === 0
          ? whole
          : Buffer.concat([whole.subarray(0, outputHeadBytes), mark, whole.subarray(-outputTailBytes)]);
      expect([joined(output.result()), output.result().cutBytes]).toEqual([bytes, cutBytes]);
    }),
    { numRuns: 500 },
  );
});

test("git's hook variables do not reach the command", () => {
  const box = Sandbox.change();
  box.env = { GIT_DIR: '.git', GIT_INDEX_FILE: '.git/index', KEPT: 'kept' };
  expect(box.record('AC-1', 'echo "[$GIT_DIR$GIT_INDEX_FILE$KEPT]"').stdout).toContain('[kept]');
});
