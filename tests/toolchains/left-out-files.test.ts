import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { initialised, verify, withoutNpx } from '../support/suites.js';
import { LINK_PACKAGES, lacks } from '../support/tools.js';

// Each project has a unit test, and a test of the same name that its check leaves out, which touches a live service.
const javascript = (command, header, declare) => ({
  files: { 'package.json': JSON.stringify({ scripts: { test: command } }) },
  source: (sign, fee) => ({
    'price.js': `const FEE = ${fee};\nexports.shipping = function shipping(cents) {\n  return cents ${sign} 5000 ? 0 : FEE;\n};\n`,
  }),
  tests: (folder, fee) => ({
    [`test/${folder}/price.test.js`]: `${header}const assert = require('node:assert');\nconst { shipping } = require('../../price.js');\n${
      folder === 'live' ? "require('node:fs').writeFileSync(process.env.LIVE, '');\n" : ''
    }${declare(`assert.deepEqual([shipping(10), shipping(9000)], [${fee}, 0])`)};\n`,
  }),
});

const PROJECTS = {
  'node:test': javascript(
    'node --test test/unit/price.test.js',
    "const test = require('node:test');\n",
    (body) => `test('fee', () => ${body})`,
  ),
  mocha: javascript('mocha test/unit', '', (body) => `it('fee', () => ${body})`),
  tape: javascript(
    'tape test/unit/*.js',
    "const test = require('tape');\n",
    (body) => `test('fee', (t) => { t.doesNotThrow(() => ${body}); t.end(); })`,
  ),
  pytest: {
    probe: 'python3 -m pytest --version',
    files: {
      'pytest.ini': '[pytest]\npythonpath = .\ntestpaths = tests/unit\n',
      ...Object.fromEntries(['tests', 'tests/unit', 'tests/live'].map((folder) => [`${folder}/__init__.py`, ''])),
    },
    source: (sign, fee) => ({
      'price.py': `FEE = ${fee}\ndef shipping(cents):\n    return 0 if cents ${sign} 5000 else FEE\n`,
    }),
    tests: (folder, fee) => ({
      [`tests/${folder}/test_price.py`]: `import os\nfrom price import shipping\n${
        folder === 'live' ? "open(os.environ['LIVE'], 'w').close()\n" : ''
      }\ndef test_fee():\n    assert [shipping(10), shipping(9000)] == [${fee}, 0]\n`,
    }),
  },
};

for (const [name, { probe, files, source, tests }] of Object.entries(PROJECTS))
  describe.skipIf(probe && lacks(probe))(`${name}: a test file that the check leaves out is never started`, () => {
    function verified(edits, ...flags) {
      const live = new Sandbox(scratchFolder('live'));
      const box = new Sandbox().write({
        '.gitignore': 'node_modules\n__pycache__\n',
        ...files,
        ...source('>=', '499'),
        ...tests('unit', 499),
        ...tests('live', 499),
      });
      const setup = 'package.json' in files ? LINK_PACKAGES : undefined;
      initialised(box, setup, (made) => withoutNpx({ ...made, writable: [live.dir] }));
      box.env = { LIVE: live.path('touched') };
      const verdict = verify(box.write(edits), ...flags);
      expect(readdirSync(live.dir)).toEqual([]);
      return verdict;
    }

    test('to record calls', () => {
      expect(verified(source('>', '500 - 1'), '--refactor').differences).toMatchObject([
        { call: 'shipping(5000)', test_file: expect.stringContaining('/unit/') },
      ]);
    });

    test('though the change edits it', () => {
      const verdict = verified({ ...tests('live', 399), ...tests('unit', 399), ...source('>=', '399') }, '--mutants');
      expect([verdict.allowed, verdict.changed_tests.length]).toEqual([true, 1]);
    });
  });
