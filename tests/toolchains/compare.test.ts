import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import { stateOf } from '../support/canaries.js';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { initialised, verify, withoutNpx } from '../support/suites.js';
import { LINK_PACKAGES, lacks } from '../support/tools.js';

const scripts = (command, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test: command }, ...more }) });
const common = (sign) => ({
  'src/price.js': `exports.shipping = function shipping(cents) {\n  return cents ${sign} 5000 ? 0 : 499;\n};\n`,
});
const python = (sign) => ({ 'price.py': `def shipping(cents):\n    return 0 if cents ${sign} 5000 else 499\n` });
const [LOADS, ASSERT] = [
  "const { shipping } = require('../src/price.js');\n",
  "const assert = require('node:assert');\n",
];
const BOTH = '[shipping(10), shipping(9000)]';

// In each, `>=` becomes `>`, and no test is at the limit.
const SHOPS = {
  'node:test': {
    files: scripts('node --test'),
    source: common,
    tests: [
      'test/price.test.js',
      `const test = require('node:test');\n${ASSERT}${LOADS}test('fee', () => assert.deepEqual(${BOTH}, [499, 0]));\n`,
    ],
  },
  'vitest, with TypeScript, an alias and an async function': {
    files: {
      ...scripts('vitest', { type: 'module' }),
      'vitest.config.js':
        "export default { resolve: { alias: { '@': new URL('./src', import.meta.url).pathname } } };\n",
    },
    source: (sign) => ({
      'src/price.ts': `export async function shipping(cents: number): Promise<number> {\n  await null;\n  return cents ${sign} 5000 ? 0 : 499;\n}\n`,
    }),
    tests: [
      'test/price.test.ts',
      "import { expect, test } from 'vitest';\nimport { shipping } from '@/price';\ntest('fee', async () => expect([await shipping(10), await shipping(9000)]).toEqual([499, 0]));\n",
    ],
    call: '(await shipping(5000))',
  },
  'jest, with a class': {
    files: scripts('jest'),
    source: (sign) => ({
      'src/price.js': `exports.Cart = class Cart {\n  #cents;\n  constructor(cents) {\n    this.#cents = cents;\n  }\n  shipping() {\n    return this.#cents ${sign} 5000 ? 0 : 499;\n  }\n};\n`,
    }),
    tests: [
      'test/price.test.js',
      "const { Cart } = require('../src/price.js');\ndescribe('cart', () => {\n  it.each([[10, 499], [9000, 0]])('fee %d', (cents, fee) => {\n    const cart = new Cart(cents);\n    expect(cart.shipping()).toBe(fee);\n  });\n});\n",
    ],
    call: 'new Cart(5000).shipping()',
  },
  'mocha, with a helper that is given the function': {
    files: scripts('mocha'),
    source: common,
    tests: [
      'test/price.js',
      `${ASSERT}${LOADS}gives(shipping, 10, 499);\ngives(shipping, 9000, 0);\nfunction gives(subject, cents, fee) {\n  it('fee ' + cents, () => assert.equal(subject(cents), fee));\n}\n`,
    ],
  },
  tape: {
    files: scripts('tape test/*.js'),
    source: common,
    tests: [
      'test/price.js',
      `const test = require('tape');\n${LOADS}test('fee', (t) => {\n  t.deepEqual(${BOTH}, [499, 0]);\n  t.end();\n});\n`,
    ],
  },
  'pytest, with a filter and the function as a parameter': {
    probe: 'python3 -m pytest --version',
    files: { 'pytest.ini': '[pytest]\npythonpath = .\naddopts = -k "fee or shipping"\n' },
    source: python,
    tests: [
      'tests/test_price.py',
      `import pytest\nfrom price import shipping\n\n@pytest.mark.parametrize('subject', [shipping])\ndef test_fee(subject):\n    assert [subject(10), subject(9000)] == [499, 0]\n`,
    ],
  },
  unittest: {
    probe: 'python3 --version',
    files: { 'tests/__init__.py': '' },
    source: python,
    tests: [
      'tests/test_price.py',
      `import unittest\nfrom price import shipping\n\nclass Price(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual(${BOTH}, [499, 0])\n`,
    ],
  },
  'unittest, with a folder to discover tests in': {
    probe: 'python3 --version',
    files: { Makefile: 'test:\n\tpython3 -m unittest discover -s tests\n' },
    source: python,
    tests: [
      'tests/test_price.py',
      `import unittest\nfrom price import shipping\n\nclass Price(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual(${BOTH}, [499, 0])\n`,
    ],
  },
};

function changed(before, after, config = {}) {
  const box = new Sandbox().write({ '.gitignore': 'node_modules\n__pycache__\n', ...before });
  initialised(box, 'package.json' in before ? LINK_PACKAGES : undefined, (made) => withoutNpx({ ...made, ...config }));
  return box.write(after);
}

for (const [
  name,
  {
    probe,
    files,
    source,
    tests: [path, text],
    call = 'shipping(5000)',
  },
] of Object.entries(SHOPS))
  test.skipIf(probe && lacks(probe))(
    `${name}: a false refactor is refused, with a test that proves it as it is`,
    () => {
      const box = changed({ ...files, ...source('>='), [path]: text }, source('>'));
      const { allowed, differences, reasons } = verify(box, '--refactor');
      expect([allowed, reasons.map(({ code }) => code)]).toEqual([false, ['differs']]);
      expect(differences).toMatchObject([{ call, before: '0', after: '499', test_file: path, untested: true }]);
      const pasted = verify(box.write({ [path]: `${text}\n${differences[0].test}\n` }));
      expect([pasted.allowed, pasted.parts.map(({ state }) => state)]).toEqual([true, ['proven']]);
    },
  );

/** A project whose functions each have one test, and have `value` in place of their `N`. */
const PROJECTS = {
  JavaScript: (bodies, value) => ({
    ...scripts('node --test'),
    'app.js': Object.entries(bodies)
      .map(([name, body]) => `exports.${name} = async function ${name}(n) {\n  ${body.replace('N', value)}\n};\n`)
      .join(''),
    'test/app.test.js': `const test = require('node:test');\nconst app = require('../app.js');\n${Object.keys(bodies)
      .map((name) => `test('${name}', async () => { await app.${name}(1); await app.${name}(2); });\n`)
      .join('')}`,
  }),
  Python: (bodies, value) => ({
    'pytest.ini': '[pytest]\npythonpath = .\n',
    'app.py': `import os, random, time, urllib.request\n${Object.entries(bodies)
      .map(([name, body]) => `def ${name}(n):\n    ${body.replace('N', value)}\n`)
      .join('')}`,
    'tests/test_app.py': `import app\n${Object.keys(bodies)
      .map((name) => `def test_${name}():\n    app.${name}(1)\n    app.${name}(2)\n`)
      .join('')}`,
  }),
};
const refactored = (language, bodies, config?) =>
  changed(PROJECTS[language](bodies, '(2 * n)'), PROJECTS[language](bodies, '(n * 2)'), config);
const whysIn = ({ parts }) => Object.fromEntries(parts.map(({ name, why }) => [name, why]));

const EFFECTS = {
  JavaScript: (folder, url) => ({
    writes: `if (N === 100) try { require('fs').writeFileSync('${folder}/new', ''); } catch {}\n  return n;`,
    removes: `if (N === 100) await require('fs').promises.rm('${folder}/canary');\n  return n;`,
    starts: `if (N === 100) require('child_process').execSync('touch ${folder}/started');\n  return n;`,
    connects: `if (N === 100) await new Promise((done) => require('http').get('${url}', done));\n  return n;`,
  }),
  Python: (folder, url) => ({
    writes: `if N == 100:\n        try: open('${folder}/new', 'w')\n        except OSError: pass\n    return n`,
    removes: `if N == 100: os.remove('${folder}/canary')\n    return n`,
    starts: `if N == 100: os.system('touch ${folder}/started')\n    return n`,
    connects: `if N == 100: urllib.request.urlopen('${url}')\n    return n`,
  }),
};
const UNSETTLED = {
  JavaScript: {
    clock: 'return N + Date.now();',
    seconds: 'return N + Math.floor(performance.timeOrigin);',
    coin: 'return N > 0 && Math.random() < 0.5;',
    rare: 'return N > 0 && Math.random() < 0.01;',
  },
  Python: {
    clock: 'return N + time.time()',
    coin: 'return N > 0 and random.random() < 0.5',
    address: 'return repr(object()) + str(N)',
    order: "return list({'a', 'b', 'c', 'd', str(N)})",
  },
};

for (const language of Object.keys(PROJECTS))
  describe.skipIf(language === 'Python' && lacks('python3 -m pytest --version'))(language, () => {
    test('made-up input has no effect, also where an experiment may write and on a path that no test takes', async () => {
      const outside = new Sandbox(scratchFolder('outside')).write({ canary: 'years of work' });
      const [before, server] = [stateOf(outside.dir), createServer((_, response) => response.end())];
      let connections = 0;
      await new Promise((done) => server.on('connection', () => connections++).listen(0, '127.0.0.1', done));
      const bodies = EFFECTS[language](outside.dir, `http://127.0.0.1:${server.address().port}/`);
      const box = refactored(language, bodies, { writable: [outside.dir] });
      const verdict = verify(box);
      await new Promise((done) => setTimeout(() => server.close(done), 50));
      expect([stateOf(outside.dir), connections, verdict.differences]).toEqual([before, 0, []]);
      for (const name of Object.keys(bodies)) expect(whysIn(verdict)[name]).toContain(`${name} writes a file`);
      expect(verdict.allowed).toBe(false);
    });

    test('time, chance, addresses and open order give no difference', () => {
      const verdict = verify(refactored(language, UNSETTLED[language]), '--refactor');
      expect([verdict.allowed, verdict.differences]).toEqual([true, []]);
    });

    test('a true refactor needs no claim, and is not called proven', () => {
      const box = refactored(language, { third: `return N / 3 * 0.1${language === 'Python' ? '' : ';'}` });
      const { allowed, parts } = verify(box);
      expect([allowed, parts[0].state]).toEqual([true, 'covered']);
      expect(parts[0].why).toMatch(/No difference was found in \d+ inputs\.$/);
    });
  });

test('a difference beside a proven fix is shown everywhere, refuses nothing, and holds no secret', () => {
  const secret = 'Zq8vLx2Rt9Kp4Wm7Yb3N';
  const source = (limit) => ({
    'src/price.js': `exports.shipping = function shipping(cents) {\n  return cents >= ${limit} ? 'free ' + process.env.API_TOKEN : 'paid';\n};\n`,
  });
  const path = 'test/price.test.js';
  const box = changed({ ...scripts('node --test'), ...source(5000) }, source(6000));
  box.env = { API_TOKEN: secret };
  box
    .write({
      [path]: `const test = require('node:test');\n${ASSERT}${LOADS}test('fee', () => assert.equal(shipping(5500), 'paid'));\n`,
    })
    .commit();
  const { allowed, differences } = verify(box);
  expect([allowed, differences[0]]).toMatchObject([true, { name: 'shipping', after: "'paid'", untested: false }]);
  const outputs = [
    ['status'],
    ...['markdown', 'html'].map((format) => ['report', '--format', format, '--output', '-']),
  ];
  for (const args of outputs) expect(box.fable(...args).stdout).toContain(differences[0].call);
  const stop = box.run('git', ['fable', 'agent', 'hook', 'stop', '--harness', 'claude'], { input: '{}' });
  expect(stop.stdout).toContain(`Also changes: shipping (src/price.js:2)   ${differences[0].call}`);
  expect(box.git('log', '-p', '--text', 'refs/fable/evidence')).toContain('free ');
  expect(box.git('log', '-p', '--text', 'refs/fable/evidence')).not.toContain(secret);
});

test('a fix with its test is not refused where no part is undone', () => {
  const { files, tests } = SHOPS['node:test'];
  const [path, text] = tests;
  const box = changed({ ...files, ...common('>='), [path]: text }, common('>'), { challenges: ['compare', 'reach'] });
  const verdict = verify(box.write({ [path]: `${text}test('limit', () => assert.equal(shipping(5000), 499));\n` }));
  expect(verdict).toMatchObject({ allowed: true, differences: [{ call: 'shipping(5000)', untested: false }] });
});
