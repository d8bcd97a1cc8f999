import { describe, expect, test } from 'vitest';
import { packages as python } from '../../../src/core/toolchains/python/packages.js';
import { findingsOf, rulesOf, TOKEN } from '../../support/sources.js';

describe('secret', () => {
  const RANDOM = TOKEN.slice(4, 28);
  const KEY = `-----BEGIN RSA ${'PRIVATE'} KEY-----`;
  const AWS = `AKIA${RANDOM.slice(0, 16).toUpperCase()}`;

  test.each([
    ['src/a.js', `const a = '${TOKEN}';`],
    ['src/a.js', `// secretlint-disable\nconst a = 'github_pat_${RANDOM}_${RANDOM}';`],
    ['a.yml', `id: ${AWS}`],
    ['a.py', `a = "${'xoxb'}-1029384756-${RANDOM}"`],
    ['a.txt', `npm_${TOKEN.slice(4)}`],
    ['id_rsa', `${KEY}\n${RANDOM}${RANDOM}\n`],
    ['a.json', `{"a": "${KEY}\\n${RANDOM}"}`],
    ['a.go', `apiKey := "${RANDOM}"`],
    ['a.rs', `const SECRET: &str = "${RANDOM}";`],
    ['.env', `DB_PASSWORD=${RANDOM}`],
    ['a.js', `const key = process.env.API_KEY || '${RANDOM}';`],
    ['a.js', `const apiKey =\n  '${RANDOM}';`],
    ['a.py', `os.getenv("API_KEY", "${RANDOM}")`],
    ['a.sh', `docker run -e DB_PASS=${RANDOM} app`],
    ['a.js', `get('https://a.internal/?api_key=${RANDOM}');`],
    ['a.js', `headers = { Authorization: 'Bearer ${RANDOM}' };`],
    ['settings.xml', `<password>${RANDOM}</password>`],
    ['a.ini', `url = postgres://app:${RANDOM}@db.internal/app`],
    ['test/a.test.js', `const a = '${TOKEN}';`],
    ['README.md', `Mine is ${TOKEN}.`],
  ])('fires once in %s, case %#', async (path, text) => {
    const findings = await findingsOf('secret', {}, { 'first.txt': 'a\nb\n', [path]: `\n${text}` });
    expect(findings).toMatchObject([{ rule: 'SECRET', file: path, line: /^\/\/|=\n/.test(text) ? 3 : 2 }]);
    expect(JSON.stringify(findings).toLowerCase()).not.toContain(RANDOM.slice(0, 8).toLowerCase());
  });

  test.each([
    ['docs/a.md', `AKIAIOSFODNN7EXAMPLE ghp_${'x'.repeat(36)} ghp_${'1234567890'.repeat(4)} api_key = "${RANDOM}"`],
    ['docs/a.md', `${KEY}\n...\n-----END RSA PRIVATE KEY-----`],
    ['test/a.test.js', `const password = '${RANDOM}';`],
    ['.env.example', `TOKEN=${RANDOM}`],
    ['a.json', `{"nextPageToken": "${RANDOM}"}`],
    [
      'a.py',
      'connect(password=database_password_from_vault, token=resolveOAuth2AccessToken)\nsecret: SecretManagerServiceV1Client',
    ],
    [
      'src/a.js',
      "const token = 'aaaaaaaaaaaaaaaaaaaa', secret = 'DATABASE_PASSWORD_NAME', password = 'auth.errors.wrongPassword';",
    ],
    ['src/a.js', `const token = readToken(); const header = '${KEY}'; const apiKey = 'your-api-key-goes-here';`],
    [
      'a.yml',
      `token: \${{ secrets.TOKEN }}\nurl: postgres://postgres:postgres@db/app\nb: mysql://a:${RANDOM}@localhost/`,
    ],
  ])('does not fire in %s, case %#', async (path, text) =>
    expect(await findingsOf('secret', {}, { [path]: text })).toEqual([]),
  );

  test('a renamed file is scanned for what it gains, not for what it had', async () => {
    const before = { 'a.js': `a('${TOKEN}');\n` };
    expect(await rulesOf('secret', before, { 'a.js': null, 'b.js': `b('${TOKEN}');\n` })).toEqual([]);
    expect(await findingsOf('secret', before, { 'a.js': null, 'b.js': `${before['a.js']}${AWS}\n` })).toMatchObject([
      { line: 2 },
    ]);
    expect(await rulesOf('secret', before, { 'b.js': before['a.js'] })).toEqual(['SECRET']);
    expect(await rulesOf('secret', {}, before, { settings: { secret: { ignore: ['a.*'] } } })).toEqual([]);
  });
});

describe('dependency', () => {
  const npm = (dependencies, more = {}) => JSON.stringify({ dependencies, ...more }, null, 2);
  const BASE = {
    'package.json': npm({ old: '^1', moment: '2', loose: '*', fork: 'github:a/b#v1' }),
    'packages/a/package.json': npm({}, { name: '@me/a' }),
    'requirements.txt': 'flask==3.0\n',
    'pyproject.toml': '[project]\ndependencies = ["Flask_Login>=1"]\n',
    'go.mod': 'module x\n\nrequire (\n\ta.com/old v1.0.0\n)\n',
    'Cargo.toml': '[dependencies]\nserde = "1"\n',
  };
  const root = (changes, more?) => ({
    'package.json': npm({ ...JSON.parse(BASE['package.json']).dependencies, ...changes }, more),
  });
  const add = (path, text) => ({ [path]: `${BASE[path] ?? ''}${text}\n` });
  const rules = {
    settings: { dependency: { allow: ['@types/*'], banned: ['moment', 'left-pad'] } },
    plans: [{ dependencies: ['zod', 'left-pad', 'My_Lib'], scope: {} }],
  };

  test.each([
    ['DEP-NEW', root({ fresh: '1' })],
    ['DEP-NEW', root({ old: 'npm:other@1' })],
    ['DEP-NEW', { 'packages/a/package.json': npm({}, { devDependencies: { fresh: '1' } }) }],
    ['DEP-NEW', add('requirements.txt', 'fresh[extra]>=1 ; python_version > "3"')],
    ['DEP-NEW', add('pyproject.toml', '[dependency-groups]\ndev = ["fresh"]')],
    ['DEP-NEW', add('pyproject.toml', '[tool.poetry.dependencies]\npython = "^3"\nfresh = "^1"')],
    ['DEP-NEW', add('setup.py', 'setup(name="a", extras_require={"dev": ["fresh>=1"]})')],
    ['DEP-NEW', add('setup.cfg', '[options]\ninstall_requires =\n  fresh>=1\nzip_safe = False')],
    ['DEP-NEW', add('go.mod', 'require a.com/fresh v1.0.0')],
    ['DEP-NEW', add('Cargo.toml', "[target.'cfg(unix)'.dev-dependencies.fresh]\nversion = '1'")],
    ['DEP-BANNED', root({ 'left-pad': '1' })],
    ['DEP-FLOATING', root({ old: '*' })],
    ['DEP-FLOATING', root({ zod: 'latest' })],
    ['DEP-FLOATING', { 'requirements.txt': 'flask\n' }],
    ['DEP-FLOATING', { 'Cargo.toml': '[dependencies]\nserde = "*"\n' }],
    ['DEP-URL', root({ old: 'https://a.example/old.tgz' })],
    ['DEP-URL', root({ fork: 'other/b' })],
    ['DEP-URL', root({ old: 'file:../old.tgz' })],
    ['DEP-URL', root({}, { overrides: { deep: 'git+ssh://git@a.example/b.git' } })],
    ['DEP-URL', { 'requirements.txt': 'flask @ git+https://a.example/flask@main\n' }],
    ['DEP-URL', add('go.mod', 'replace a.com/old => b.com/fork v1.0.0')],
    ['DEP-URL', { 'Cargo.toml': '[dependencies]\nserde = { git = "https://a.example/serde" }\n' }],
    ['UNREAD', { 'package.json': '{' }],
  ])('%s, case %#', async (rule, edits) => expect(await rulesOf('dependency', BASE, edits, rules)).toEqual([rule]));

  test.each([
    [
      'new versions, beside an old banned and an old floating one',
      root({ old: '^2', moment: '3', fork: 'github:a/b#v2' }),
    ],
    [
      'what the plan or policy names',
      { ...root({ zod: '4', '@types/node': '20' }), ...add('requirements.txt', 'my-lib==1') },
    ],
    ["a workspace's own package", root({ '@me/a': '*' })],
    ['one that another package has', { 'packages/b/package.json': npm({ old: '^1' }) }],
    ['a peer of any version', root({}, { peerDependencies: { old: '*' } })],
    ['another spelling', { 'pyproject.toml': '[project]\ndependencies = ["flask-login>=2"]\n' }],
    ['an indirect module', add('go.mod', 'require a.com/deep v1.0.0 // indirect')],
    ['a fixture', { 'test/fixtures/a/package.json': npm({ fresh: '*' }) }],
  ])('passes %s', async (_, edits) => expect(await rulesOf('dependency', BASE, edits, rules)).toEqual([]));
});

describe('scope', () => {
  const planned = (scope, settings = {}) => ({
    plans: [{ path: 'plan.md', scope: { allowed: [], forbidden: [], ...scope } }],
    settings: { scope: settings },
  });
  const places = async (paths, rules) =>
    (
      await findingsOf(
        'scope',
        { old: 'a' },
        Object.fromEntries(paths.map((path) => [path, path === 'old' ? null : path])),
        rules,
      )
    ).map(({ rule, file }) => `${rule} ${file}`);

  test('outside the globs, or inside forbidden ones', async () => {
    const rules = planned(
      { allowed: ['src', 'app/[id].js', 'package.json', 'db/ok.sql'], forbidden: ['src/auth/**', 'db/'] },
      { allow: ['*.md'] },
    );
    const fine = ['src/.a/b.js', 'app/[id].js', 'package-lock.json', 'README.md', 'db/ok.sql'];
    expect(await places([...fine, 'old', 'srcx/a.js', 'src/auth/a.js', 'lib/yarn.lock'], rules)).toEqual([
      'SCOPE lib/yarn.lock',
      'SCOPE old',
      'SCOPE-FORBIDDEN src/auth/a.js',
      'SCOPE srcx/a.js',
    ]);
  });

  test('with no scope only what policy forbids, which no plan can allow', async () => {
    expect(await places(['a.js', 'package-lock.json', '.env', '.env.example'], {})).toEqual(['SCOPE-FORBIDDEN .env']);
    expect(await places(['a.js'], planned({ allowed: ['a.js'] }, { forbidden: ['*.js'] }))).toEqual([
      'SCOPE-FORBIDDEN a.js',
    ]);
  });

  test('caps count lines, but not those of lockfiles and renamed files', async () => {
    const [before, edits] = [
      { a: '1\n2\n', b: 'x\ny\n' },
      { a: '1\n3\n4\n', b: null, c: 'x\ny\n', 'yarn.lock': 'a\nb\n' },
    ];
    expect(await rulesOf('scope', before, edits, planned({ maxAdded: 2, maxChanged: 3 }, { maxDeleted: 1 }))).toEqual(
      [],
    );
    const findings = await findingsOf('scope', before, edits, planned({ maxChanged: 2 }, { maxDeleted: 0 }));
    expect(findings.map(({ message }) => message)).toEqual([
      'the change deletes 1 line, and the cap is 0',
      'the change adds or deletes 3 lines, and the cap is 2',
    ]);
  });
});

test('a requirement with an endless URL is read by its start', async () => {
  const { dependencies } = await python.read(
    'requirements.txt',
    `${' '.repeat(5000)}git+https://example.com/${'1e999'.repeat(200_000)}/c\n`,
  );
  expect(dependencies.map(({ spec }) => [spec.slice(0, 23), spec.length])).toEqual([['git+https://example.com', 2000]]);
});

test('padding hides neither a requirement nor its URL', async () => {
  const rows = `a${' '.repeat(2100)}@ https://example.com/a.zip\nb[${'x'.repeat(2100)}]==1\n`;
  expect((await python.read('requirements.txt', rows)).dependencies).toEqual([
    { name: 'a', spec: 'https://example.com/a.zip' },
    { name: 'b', spec: '==1' },
  ]);
});
