// Projects that need more than one command: a build, a database, or packages of the machine.

import { chmodSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';
import { initialised, tally, UNCOMPARED, verify, withoutNpx } from '../support/suites.js';
import { LINK_PACKAGES, lacks, PACKAGES } from '../support/tools.js';

const json = JSON.stringify;
const statesOf = ({ parts }) => Object.fromEntries(parts.map(({ file, name, state }) => [name ?? file, state]));
const nodeTest = (name, assertion) => `require('node:test')('${name}', () => require('node:assert').${assertion});\n`;

test('a monorepo that builds before it tests works from init, and builds again only for an edit of what it builds', () => {
  const log = tally();
  const box = new Sandbox().write({
    '.gitignore': 'node_modules\ndist\n',
    'package.json': json({
      workspaces: ['packages/*'],
      scripts: { build: 'node packages/core/build.js', test: 'npm test -w packages/ui' },
    }),
    'packages/core/package.json': json({ name: 'core', version: '1.0.0', main: 'dist/index.js' }),
    'packages/core/build.js': `const fs = require('fs');\nfs.cpSync(__dirname + '/src', __dirname + '/dist', { recursive: true });\nfs.appendFileSync('${log.path}', 'built\\n');\n`,
    'packages/core/src/index.js': 'exports.pad = (text) => text;\n',
    'packages/ui/package.json': json({
      name: 'ui',
      version: '1.0.0',
      dependencies: { core: '1.0.0' },
      scripts: { test: 'node --test' },
    }),
    'packages/ui/index.js': "exports.box = (text) => '(' + require('core').pad(text);\n",
    'packages/ui/test/box.test.js': nodeTest('boxes', "ok(require('..').box('a'))"),
  });
  box.env = { npm_config_offline: 'true', npm_config_audit: 'false', npm_config_update_notifier: 'false' };
  box.git('init', '-q');
  expect(box.ok('init').stdout).toContain('1 test ran, and all passed');
  box.configure({ ...JSON.parse(box.read('.fable/config.json')), writable: [log.path] }).commit();
  box.git('switch', '-qc', 'work');
  const buildsOf = (files, states) => {
    const before = log.rows().length;
    const verdict = verify(box.write(files));
    expect([verdict.allowed, statesOf(verdict)]).toEqual([true, states]);
    return log.rows().length - before;
  };
  const ofUi = {
    'packages/ui/index.js': "exports.box = (text) => '[' + require('core').pad(text);\n",
    'packages/ui/test/open.test.js': nodeTest('opens', "equal(require('..').box('a')[0], '[')"),
  };
  expect(buildsOf(ofUi, { box: 'proven' })).toBe(1);
  const ofCore = {
    'packages/core/src/index.js': "exports.pad = (text) => text + ' ';\n",
    'packages/ui/test/pad.test.js': nodeTest('pads', "ok(require('..').box('a').endsWith(' '))"),
  };
  expect(buildsOf(ofCore, { box: 'proven', pad: 'proven' })).toBeGreaterThan(1);
});

test.skipIf(lacks('initdb --version'))(
  "a migration's test is red on the base, though the target migrated that PostgreSQL first",
  async () => {
    const server = createServer().listen(0, '127.0.0.1');
    await new Promise((done) => server.once('listening', done));
    const { port } = server.address();
    await new Promise((done) => server.close(done));
    // PostgreSQL refuses to run as root, and its user must be able to reach this folder.
    const folder = mkdtempSync(join(existsSync('/tmp') ? '/tmp' : tmpdir(), 'fable-postgres-'));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
    chmodSync(folder, 0o777);
    const asUser = `cd ${folder} && ${process.getuid?.() === 0 ? 'setpriv --reuid=65534 --regid=65534 --clear-groups ' : ''}`;
    const db = {
      start: `${asUser}initdb -N -A trust -U app -D data && ${asUser}pg_ctl -D data -l log -o "-F -k ${folder} -h 127.0.0.1" start`,
      ready: 'pg_isready',
      reset: 'dropdb --if-exists app && createdb app',
      stop: `${asUser}pg_ctl -D data -m immediate stop`,
    };
    const query = (name, sql) => nodeTest(name, `ok(require('child_process').execSync('psql -c "${sql}"'))`);
    const box = Sandbox.adopted({
      config: {
        plans: 'optional',
        services: { db },
        checks: {
          unit: { type: 'test', command: 'node --test --test-reporter=tap', needs: ['migrate'] },
          migrate: { type: 'build', command: 'cat migrations/*.sql | psql', needs: ['db'] },
        },
      },
      files: {
        'migrations/1.sql': 'create table if not exists users (id int);\n',
        'test/users.test.js': query('has users', 'table users'),
      },
    });
    box.env = { PGHOST: '127.0.0.1', PGPORT: String(port), PGUSER: 'app' };
    box.git('switch', '-qc', 'work');
    box.write({
      'migrations/2.sql': 'alter table users add if not exists email text;\n',
      'test/email.test.js': query('has an email', 'select email from users'),
    });
    const verdict = verify(box);
    expect([verdict.allowed, statesOf(verdict)]).toEqual([true, { 'migrations/2.sql': 'proven' }]);
    expect([box.run('pg_isready', []).code, existsSync(join(folder, 'data/postmaster.pid'))]).toEqual([2, false]);
  },
);

const lacksPytest = lacks('python3 -m pytest --version');

test.skipIf(lacksPytest)('a pin that the machine does not have does not pass on its packages', () => {
  const box = Sandbox.adopted({
    config: {
      plans: 'optional',
      checks: {
        unit: { type: 'test', command: 'python3 -m pytest --junitxml=.fable/out/a.xml', reports: ['.fable/out/a.xml'] },
      },
    },
    files: {
      'requirements.txt': 'pytest>=1\nabsent==1; sys_platform == "none"\n',
      'test_a.py': 'def test_a():\n    pass\n',
    },
  });
  box.git('switch', '-qc', 'work');
  const [{ message }] = verify(
    box.write({ 'requirements.txt': 'pytest>=999\nabsent==1; sys_platform == "none"\n' }),
  ).reasons;
  expect(message).toMatch(/asks for pytest>=999 \(this machine has \d.*"setup"/);
  expect(verify(box.write({ 'requirements.txt': 'pytest>=2\nabsent==2; sys_platform == "none"\n' })).allowed).toBe(
    true,
  );
});

test.skipIf(lacksPytest).each([
  ['pytest', { 'pytest.ini': '[pytest]\naddopts = --doctest-modules\n' }],
  [
    'unittest',
    {
      'test_docs.py':
        'import doctest, pkg.calc\ndef load_tests(loader, tests, ignore):\n    return doctest.DocTestSuite(pkg.calc)\n',
    },
  ],
])('under %s, a doctest proves its function and no other', (_, files) => {
  const defined = (name, body, ...examples) =>
    `def ${name}(x):\n    """\n${examples.map(([x, y]) => `    >>> ${name}(${x})\n    ${y}\n`).join('')}    """\n    return ${body}\n`;
  const head = '"""\n>>> 1\n1\n"""\n';
  const box = new Sandbox().write({
    ...files,
    'pkg/__init__.py': '',
    'pkg/calc.py': head + defined('double', 'x * x', [2, 4]) + defined('half', 'x // 2', [2, 1]),
  });
  initialised(box);
  box.write({
    'pkg/calc.py':
      head +
      defined('double', '2 * x', [2, 4], [3, 6]) +
      defined('half', 'x >> 1', [2, 1]) +
      defined('next_of', 'x + 1', [1, 2]),
  });
  const verdict = verify(box);
  expect([verdict.allowed, statesOf(verdict)]).toEqual([
    true,
    { double: 'proven', half: 'covered', next_of: 'proven' },
  ]);
});

const COMPONENTS = {
  vue: {
    plugin: "import plugin from '@vitejs/plugin-vue';",
    render:
      "import { createSSRApp } from 'vue';\nimport { renderToString } from 'vue/server-renderer';\nconst html = () => renderToString(createSSRApp(Price));",
    file: (code, tag) =>
      `<script setup lang="ts">\n${code}\n</script>\n<template><${tag}>{{ total(2) }}</${tag}></template>\n`,
  },
  svelte: {
    plugin:
      "import { compile } from 'svelte/compiler';\nconst plugin = () => ({ transform: (code, id) => (id.endsWith('.svelte') ? compile(code, { generate: 'server' }).js : null) });",
    render: "import { render } from 'svelte/server';\nconst html = async () => render(Price).body;",
    file: (code, tag) => `<script lang="ts">\n${code}\n</script>\n<${tag}>{total(2)}</${tag}>\n`,
  },
};

test.each(Object.keys(COMPONENTS))(
  'the functions of a %s component are proven or refused, and its template gets no credit for them',
  (kind) => {
    const { plugin, render, file } = COMPONENTS[kind];
    const testOf = (name, text) =>
      `import { expect, test } from 'vitest';\nimport Price from './Price.${kind}';\n${render}\ntest('${name}', async () => expect(await html()).toContain('${text}'));\n`;
    const box = new Sandbox().write({
      '.gitignore': 'node_modules\n',
      'package.json': json({ type: 'module', scripts: { test: 'vitest' } }),
      // The reporter's own file beats the one that the command names.
      'vitest.config.js': `${plugin}\nexport default { plugins: [plugin()], test: { reporters: [['json', { outputFile: 'own.json' }]] } };\n`,
      [`Price.${kind}`]: file('function total(n: number) { return n; }', 'p'),
      'old.test.js': testOf('renders', '<'),
    });
    initialised(
      box,
      `${LINK_PACKAGES} && ln -s ${['vue', 'svelte', '@vitejs'].map((name) => resolve(PACKAGES, name)).join(' ')} node_modules`,
      withoutNpx,
    );
    box.write({
      [`Price.${kind}`]: file('function total(n: number) { return n * 21; }\nfunction unused() { return 1; }', 'b'),
      'total.test.js': testOf('totals', '42'),
    });
    expect(statesOf(verify(box))).toEqual({ total: 'proven', unused: 'unreached', [`Price.${kind}`]: 'unmeasured' });
  },
);

test("Mocha's report survives an output file in its settings", () => {
  const box = new Sandbox().write({
    '.gitignore': 'node_modules\n',
    'package.json': json({ scripts: { test: 'mocha' } }),
    '.mocharc.json': json({ reporter: 'json', 'reporter-option': ['output=own.json'] }),
    'test/a.js': "it('works', () => {});\n",
  });
  initialised(box, LINK_PACKAGES, withoutNpx);
  expect(box.fable('verify').stderr).toContain('ran 1 test: 1 passed');
});

test.skipIf(lacksPytest)(
  'examples in a document that pytest runs are tests, so an edit is quoted and a removal refused',
  () => {
    const usage = (result) => `Usage\n\n>>> import shop\n>>> shop.price(2)\n${result}\n`;
    const box = new Sandbox().write({
      'pytest.ini': '[pytest]\naddopts = --doctest-glob="*.rst"\n',
      'shop.py': 'def price(n):\n    return n * 2\n',
      'test_shop.py': 'import shop\ndef test_zero():\n    assert shop.price(0) == 0\n',
      'usage.rst': usage(4),
      '.gitignore': '__pycache__\n',
    });
    initialised(box, undefined, (config) => ({ ...config, ...UNCOMPARED }));
    expect(box.write({ 'usage.rst': `Read this.\n\n${usage(4)}` }).check().nothing_to_prove).toBe(true);
    expect(box.write({ 'usage.rst': usage(6) }).check().verdict).toBe('FAIL');
    box.write({ 'shop.py': 'def price(n):\n    return n * 3\n' });
    expect(verify(box)).toMatchObject({ verdict: 'PASS', changed_tests: [{ before: '4', now: '6' }] });
    box.write({
      'usage.rst': 'Usage\n',
      'test_more.py': 'import shop\ndef test_one():\n    assert shop.price(1) == 3\n',
    });
    expect(verify(box).reasons).toMatchObject([{ code: 'test-changed' }]);
  },
);
