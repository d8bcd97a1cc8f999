import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { candidatesIn } from '../../src/core/guards/secret-patterns.js';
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

const RANDOM = 'q7Zk2LmW9xTb4Rc8Vn1Hd';
const shownWith = (name, value) => new Redactor({ [name]: value }, { home: '', checkouts: [] }).text(`is ${value}`);

test.each([
  'SSHPASS',
  'DBPASS',
  'STOREPASS',
  'DB_PASS_PROD',
  'DBPWD',
  'ADMIN_PW',
  'TS_AUTHKEY',
  'NEXT_PUBLIC_SECRET',
  'DB_PSW',
  'STRIPE_KEY_LIVE',
  'SMTP_PASS2',
  'WALLET_PRIVKEY',
  'DOCKER_AUTH_CONFIG',
  'BW_SESSION',
  'GH_PUBLIC_TOKEN',
  'PUBLICATION_TOKEN',
  'AUTHORIZATION',
  'OPENAI_KEY2',
])('the value of %s is redacted', async (name) => expect(await shownWith(name, RANDOM)).toBe('is [redacted]'));

test.each([
  ...['SSH_ASKPASS', 'CACHE_BYPASS', 'OLDPWD', 'PWD', 'SECRET_NAME', 'TOKEN_URL', 'SORT_KEY', 'SSH_AUTH_SOCK'].map(
    (name) => [name, RANDOM],
  ),
  ...['VAPID_PUBLIC_KEY', 'NEXT_PUBLIC_API_KEY', 'CAPTCHA_SITE_KEY', 'SIGNING_KEY_ID'].map((name) => [name, RANDOM]),
  ['STRIPE_KEY', `pk_live_${RANDOM}`],
  ['GPG_KEY', '7169605F62C751356D054A26A821E680E5FA6305'],
])('the value of %s is no secret', async (name, value) => expect(await shownWith(name, value)).toBe(`is ${value}`));

test('in a text, a public name excuses only what could be public', async () => {
  const open = `PUBLIC_API_KEY=${RANDOM} apiKey: "pk_live_${RANDOM}"`;
  expect(await redactor.text(`${open} PUBLIC_TOKEN=${TOKEN} SSHPASS=hunter22 sshpass -p hunter22`)).toBe(
    `${open} PUBLIC_TOKEN=[redacted] SSHPASS=[redacted] sshpass -p [redacted]`,
  );
});

test('the secret guard finds no secret in a key that is public by design', async () => {
  const google = `apiKey: "${'AIza'}${RANDOM}${RANDOM.slice(7)}"`;
  const found = async (text) => (await candidatesIn(text)).length > 0;
  expect(await found(`${google}, authDomain: "shop.firebaseapp.com"`)).toBe(false);
  expect(await found(`apiKey = "pk_live_${RANDOM}"\nNEXT_PUBLIC_MAP_TOKEN=${RANDOM}`)).toBe(false);
  expect([await found(google), await found(`NEXT_PUBLIC_TOKEN=${TOKEN}`)]).toEqual([true, true]);
});

const SERVICE_TOKEN = 'Zk39fLq0Xw7TuB4e2c68Hs2Lm5Nd1Vy6';
const ofPieces = new Redactor(
  { SERVICE_TOKEN, DB_PASSWORD: 'correct-horse-battery-staple', SENTRY_DSN: 'https://k3y@localhost/development' },
  { home: '', checkouts: [] },
);

test.each([
  ["assert '' == 'Zk39fLq0Xw7T...s2Lm5Nd1Vy6'", "assert '' == '[redacted]...[redacted]'"],
  ["expected 'Zk39fLq0Xw7TuB4e2c…' to be", "expected '[redacted]…' to be"],
  ['Zk39fLq0Xw7T\x1b[7muB4e2c68Hs\x1b[27m2Lm5Nd1Vy6', '[redacted]\x1b[7m[redacted]\x1b[27m[redacted]'],
  ["'correct-hors...ttery-staple'", "'[redacted]...[redacted]'"],
  ['it has horse-battery-staple', 'it has [redacted]'],
  [`${TOKEN} is not ${TOKEN.slice(0, 14)}...`, '[redacted] is not [redacted]...'],
  ['a correct test of localhost in development, Zk39fLq', 'a correct test of localhost in development, Zk39fLq'],
])('a long piece of a secret is redacted, and a word that it happens to have is not: %s', async (text, expected) => {
  expect(await ofPieces.text(text)).toBe(expected);
});

test('no twelve characters of a random secret survive, wherever it is cut', async () => {
  const secrets = fc
    .uint8Array({ minLength: 24, maxLength: 60 })
    .map((bytes) => createHash('sha512').update(bytes).digest('base64url').slice(0, bytes.length));
  await fc.assert(
    fc.asyncProperty(
      secrets,
      fc.nat(12),
      fc.nat(40),
      fc.constantFrom('...', '…', ' '),
      async (secret, start, more, mark) => {
        const piece = secret.slice(start, start + 12 + more);
        const own = new Redactor({ A_TOKEN: secret }, { home: '', checkouts: [] });
        expect(await own.text(`got ${mark}${piece}${mark} here`)).toBe(`got ${mark}[redacted]${mark} here`);
      },
    ),
  );
});

const bytesOfToken = [...Buffer.from(SERVICE_TOKEN)];

test.each([
  [`<Buffer ${bytesOfToken.map((byte) => byte.toString(16)).join(' ')}>`, '<Buffer [redacted]>'],
  [`[\n${bytesOfToken.map((byte) => `-   ${byte}`).join(',\n')}\n]`, '[\n-   [redacted]\n]'],
  [bytesOfToken.map((byte, at) => `  ${at}: ${byte}`).join('\n'), '  0: [redacted]'],
  ['[10, 20, 30, 40, 50, 60, 70, 80, 90, 100]', '[10, 20, 30, 40, 50, 60, 70, 80, 90, 100]'],
])('a list of the bytes of a secret is redacted: %#', async (text, expected) => {
  expect(await ofPieces.text(text)).toBe(expected);
});

test('a piece of a password may have brackets', async () => {
  const own = new Redactor({ DB_PASSWORD: 'Qx7{rT2mA]Vb9<Lp4sD]Wz8kk>h3Jd0{Pq1zY' }, { home: '', checkouts: [] });
  expect(await own.text("'Qx7{rT2mA]Vb...k>h3Jd0{Pq1zY'")).toBe("'[redacted]...[redacted]'");
});
