import { planText } from './sandbox.js';
import { provable, STAND_IN } from './suites.js';

export const LANDED = 45;

/** A change that verifies, in a project with more landed plans than are all read. Each has one line, and one test. */
export function agedChange({ config = {}, files = {} } = {}) {
  const numbers = Array.from({ length: LANDED }, (_, at) => at + 1);
  return provable({
    lines: ['AC-100: It works.'],
    rows: ['AC-100 works :: grep fixed app.txt'],
    config,
    files: {
      ...Object.fromEntries(numbers.map((n) => [`.fable/plans/old-${n}.md`, planText(`AC-${n}: Part ${n} works.`)])),
      'run-tests': `#!/bin/sh\ncat "\${1:-test}"/*.txt | ./run-rows\n`,
      'run-rows': `#!/bin/sh
n=0; code=0
while IFS= read -r row; do
  n=$((n + 1))
  if eval "\${row#* :: }" >/dev/null </dev/null; then echo "ok $n - \${row%% :: *}"; else echo "not ok $n - \${row%% :: *}"; code=1; fi
done
echo "1..$n"; exit $code
`,
      'test/old.txt': numbers.map((n) => `test("AC-${n} part") :: test ! -e broken-${n}\n`).join(''),
      ...files,
    },
  });
}

export const TWO_SUITES = {
  config: { plans: 'optional', checks: { unit: STAND_IN, slow: { type: 'test', command: './run-tests slow' } } },
  files: {
    'slow/all.txt': 'test("AC-46 slow") :: true\nother :: true\n',
    '.fable/plans/slow.md': planText('AC-46: It is slow.'),
  },
};
