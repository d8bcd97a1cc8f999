import { expect, test } from 'vitest';
import { Redactor } from '../../src/core/secrets/redactor.js';
import { idIn, Sandbox } from '../support/sandbox.js';
import { provable } from '../support/suites.js';

// Put together here, so that no scanner takes this file for a leak.
const TOKEN = ['ghp', 'q7Zk'.repeat(9)].join('_');
const VALUE = 'correct horse "battery"';
const everyObject = (box) => box.must('git', ['cat-file', '--batch-all-objects', '--batch']).bytes.toString('latin1');
const redactor = new Redactor(
  {
    DB_PASSWORD: VALUE,
    MYSQL_PWD: 'zq#a&b<cdefgh',
    SECRET_KEY_BASE: '/zqSlash/AbC123',
    PIN_PASSWORD: '9182736',
    TOKEN_FILE: '/etc/app/token',
    PATH: 'plain value',
  },
  { home: '/home/me', checkouts: ['/home/me/app'] },
);

test.each([
  [`use ${TOKEN} // secretlint-disable-line`, 'use [redacted] // secretlint-disable-line'],
  [`id ${'AKIA'}QWERTYUIOP123456.`, 'id [redacted].'],
  [`aws_secret_access_key = ${'aB3/'.repeat(10)}`, 'aws_secret_access_key = [redacted]'],
  ['{"password": "letmein-please"}', '{"password": "[redacted]"}'],
  ['redis://:s3cr3t@cache', expect.not.stringContaining('s3cr3t')],
  ['zq#a&amp;b&lt;cdefgh zq\\#a&b<cdefgh /zqSlash/AbC123 9182736', '[redacted] [redacted] [redacted] [redacted]'],
  [btoa('u:zq#a&b<cdefgh'), expect.stringMatching(/^\w{4}\[redacted\]$/)],
  [
    'API_TOKEN=inlinevalue DB_PASSWORD="a long phrase" X_TOKEN=$OTHER_NAME curl -u bob:hunter22',
    'API_TOKEN=[redacted] DB_PASSWORD="[redacted]" X_TOKEN=$OTHER_NAME curl -u bob:[redacted]',
  ],
  ["{ password: \x1b[32m'incolour'\x1b[39m }", "{ password: \x1b[32m'[redacted]'\x1b[39m }"],
  ['Authorization: Bearer abcdef0123456789', 'Authorization: Bearer [redacted]'],
  [`+-----BEGIN ${'PRIVATE'} KEY-----\n+MIIabcd\n+efgh`, '+[redacted]'],
  [
    `${VALUE} ${JSON.stringify(VALUE)} ${encodeURIComponent(VALUE)} ${btoa(VALUE)}`,
    '[redacted] "[redacted]" [redacted] [redacted]=',
  ],
  [
    'at /home/me/app/a.js and /home/me/.npm, not /home/meg or /home/me/app2',
    'at [repo]/a.js and [home]/.npm, not /home/meg or [home]/app2',
  ],
])('redacts %#', async (text, expected) => {
  expect(await redactor.text(text)).toEqual(expected);
});

test('ordinary text, and bytes in any encoding, stay as they are', async () => {
  const plain = `const token = readToken2(); secret: undefined; /etc/app/token plain value ${'3fa9c01b'.repeat(5)} größe`;
  expect(await redactor.text(plain)).toBe(plain);
  expect(await redactor.bytes(Buffer.from(`\xff\0${TOKEN} \xe9`, 'latin1'))).toEqual(
    Buffer.from('\xff\0[redacted] \xe9', 'latin1'),
  );
  expect(await redactor.bytes(Buffer.from(`\uFEFFü ${TOKEN}`, 'utf16le'))).toEqual(
    Buffer.from('\uFEFFü [redacted]', 'utf16le'),
  );
});

test.each([
  ['little-endian', (text) => Buffer.from(text, 'utf16le')],
  ['big-endian', (text) => Buffer.from(text, 'utf16le').swap16()],
  ['after a banner in UTF-8', (text) => Buffer.concat([Buffer.from('go\n'), Buffer.from(text, 'utf16le')])],
])('a secret in UTF-16 with no BOM is redacted: %s', async (_, encode) => {
  const withValue = new Redactor({ MY_TOKEN: 'пароль-größe' }, { home: '/home/me', checkouts: [] });
  expect(await withValue.bytes(encode(`a ${TOKEN} in /home/me/x\n`))).toEqual(encode('a [redacted] in [home]/x\n'));
  expect(await withValue.bytes(encode('is пароль-größe.'))).toEqual(encode('is [redacted].'));
});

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
