import { expect, test } from 'vitest';
import { Redactor } from '../../src/core/secrets/redactor.js';

const TOKEN = ['ghp', 'q7Zk'.repeat(9)].join('_');
const VALUE = 'correct horse "battery"';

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
  const withValue = new Redactor({ MY_TOKEN: 'größe-пароль-7' }, { home: '/home/me', checkouts: [] });
  expect(await withValue.bytes(encode(`a ${TOKEN} in /home/me/x\n`))).toEqual(encode('a [redacted] in [home]/x\n'));
  expect(await withValue.bytes(encode('is größe-пароль-7.'))).toEqual(encode('is [redacted].'));
  expect(await redactor.bytes(encode(`トークンは${TOKEN}です`))).toEqual(encode('トークンは[redacted]です'));
  const cyrillic = new Redactor({ MY_TOKEN: 'пароль-секрет' }, { home: '/home/me', checkouts: [] });
  expect((await cyrillic.bytes(encode('is пароль-секрет.'))).includes(encode('оль-сек'))).toBe(false);
});
