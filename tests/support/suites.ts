import { join } from 'node:path';
import { PLAN, planText, Sandbox, scratchFolder } from './sandbox.js';

export const NODE_TEST = { type: 'test', command: 'node --test --test-reporter=tap' };

/** A stand-in runner, for tests that are not about a runner: each row of test/*.txt is `name :: shell command`. */
export const RUNNER = `#!/bin/sh
cat test/*.txt 2>/dev/null | {
  n=0; code=0
  while IFS= read -r row; do
    n=$((n + 1)); name=\${row%% :: *}; body=\${row#* :: }
    if [ "$body" = skip ]; then echo "ok $n - $name # SKIP"
    elif sh -c "$body" >/dev/null 2>&1 </dev/null; then echo "ok $n - $name"
    else echo "not ok $n - $name"; code=1; fi
  done
  echo "1..$n"; exit $code
}
`;
export const STAND_IN = { type: 'test', command: './run-tests' };
export const FIXED = 'grep fixed app.txt';

export const suite = (...rows) => ({ 'test/change.txt': rows.map((row) => `${row}\n`).join('') });

/** A committed change that verifies, under the stand-in runner. */
export function provable({
  lines = ['AC-1: It works.'],
  rows = [`AC-1 works :: ${FIXED}`],
  config = {},
  files = {},
  init = [],
} = {}) {
  const base = {
    'run-tests': RUNNER,
    'test/old.txt': 'old test :: true\n',
    '.gitignore': 'node_modules\n*.local\n',
    ...files,
  };
  const box = Sandbox.adopted({ config: { checks: { unit: STAND_IN }, ...config }, files: base, init });
  box.git('switch', '-qc', 'work');
  return box.write({ 'app.txt': 'fixed\n', [PLAN]: planText(...lines), ...suite(...rows) }).commit();
}

/** The verdict of a `verify`, whose exit code must agree with it. */
export function verify(box, ...flags) {
  const verdict = box.json('verify', ...flags);
  if (verdict.code !== (verdict.allowed ? 0 : 1))
    throw new Error(`verify exited with ${verdict.code}: ${JSON.stringify(verdict)}`);
  return verdict;
}

/** A file outside any repository that commands can write rows to. An experiment needs it to be `writable`. */
export function tally() {
  const box = new Sandbox(scratchFolder('tally')).write({ rows: '' });
  return { path: join(box.dir, 'rows'), rows: () => box.read('rows').split('\n').filter(Boolean) };
}

/** npx takes longer to start than most runners. A few tests keep it. */
export const withoutNpx = (config) =>
  JSON.parse(JSON.stringify(config).replaceAll('npx --no-install ', 'node_modules/.bin/'));

/** For a test that is about red and green alone, where each challenge would be one more run. */
export const onlyRedAndGreen = (config) => withoutNpx({ ...config, challenges: [] });

/** The default challenges without `compare`, for a test of the others, where it would be five more runs. */
export const UNCOMPARED = { challenges: ['hollow', 'old-tests', 'reach'] };

/** Runs `init` in a new repository, commits, and starts a branch. Returns what `init` printed. */
export function initialised(box, setup?, edit = (config) => config) {
  box.git('init', '-q');
  const { stdout } = box.ok('init', '--no-try');
  box
    .configure({ ...edit(JSON.parse(box.read('.fable/config.json'))), ...(setup && { setup }) })
    .commit()
    .git('switch', '-qc', 'work');
  return stdout;
}

/** The runs at the base, oldest first. */
export const baseRuns = (box) => box.json('log').entries.filter(({ run }) => run?.at_base);
