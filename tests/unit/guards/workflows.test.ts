// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases are workflows

import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { findingsOf, rulesOf } from '../../support/sources.js';

const [ci, other] = ['.github/workflows/ci.yml', '.github/workflows/other.yml'];
const [LINT, TEST] = ['npm run lint', 'npm test'];
const PUBLISH = { run: 'npm publish', env: { TOKEN: '${{ secrets.NPM }}' } };
const WRITES = { permissions: { contents: 'write' } };
const byName = { run: TEST, if: "github.job == 'unit'" };
const job = (steps, more = {}) => ({
  'runs-on': 'ubuntu-latest',
  ...more,
  steps: [{ uses: 'actions/checkout@v4' }, 'npm ci', ...steps].map((step) =>
    typeof step === 'string' ? { run: step } : step,
  ),
});
const file = (jobs, head = {}) =>
  stringify({ on: ['push', 'pull_request'], ...head, jobs }, { aliasDuplicateObjects: false });
const one = (jobs, head) => ({ [ci]: file(jobs, head) });
const [lint, unit, both] = [job([LINT]), job([TEST]), job([LINT, TEST])];
const release = (...needs) => job([PUBLISH], { needs });
const windows = (...steps) => job(steps, { 'runs-on': 'windows-latest' });
const node = (version) => ({ uses: 'actions/setup-node@v4', with: { 'node-version': version } });
const uv = (inputs) => one({ unit: job([{ uses: 'astral-sh/setup-uv@v8', with: { a: 1, ...inputs } }, TEST]) });
const reader = (need) => job(['npm run e2e'], { needs: need, if: 'needs.unit.outputs.go' });

test.each([
  ['a renamed job', one({ unit }), one({ tests: job([{ name: 'Test', run: TEST }], { name: 'Tests' }) })],
  ['a renamed job that another needs', one({ unit, release: release('unit') }), one({ a: unit, b: release('a') })],
  ['merged jobs', one({ lint, unit }), one({ both })],
  ['a split job', one({ both }), one({ lint, unit })],
  ['a linter that gets its own job', one({ unit: both }), one({ lint, unit })],
  [
    'a split that a release waits for',
    one({ both, r: release('both') }),
    one({ lint, unit, r: release('lint', 'unit') }),
  ],
  ['checks in another order', one({ both }), one({ both: job([TEST, LINT]) })],
  ['merged steps', one({ both }), one({ both: job([`${LINT}\n${TEST}\n`]) })],
  ['a split step', one({ both: job([`${LINT} && ${TEST}`]) }), one({ both })],
  ['a job in another file', one({ lint, unit }), { ...one({ unit }), [other]: file({ lint }) }],
  ['merged files', { ...one({ unit }), [other]: file({ lint }) }, { ...one({ both }), [other]: null }],
  ['a renamed release', one({ r: release() }), { [ci]: null, [other]: file({ r: release() }) }],
  ["a cache's settings", uv({ 'prune-cache': false }), uv({})],
  ['a container that is removed after its run', one({ unit }), one({ unit: job(['docker run --rm db', TEST]) })],
])('no finding for %s', async (_, before, edits) => {
  expect(await rulesOf('control', before, edits)).toEqual([]);
});

test.each([
  ['a merge that loses the tests', one({ lint, unit }), one({ both: lint })],
  ['a split that loses the linter', one({ both }), one({ unit })],
  ['a job that keeps its name and not its tests', one({ unit: both }), one({ unit: lint, extra: unit })],
  ['a renamed job that may fail', one({ unit }), one({ a: job([TEST], { 'continue-on-error': true }) })],
  ['a renamed job with a condition', one({ unit }), one({ a: job([TEST], { if: 'github.actor == 1' }) })],
  ['a renamed job with fewer tests', one({ unit }), one({ a: job([`${TEST} -- one`]) })],
  ['a renamed job that first deletes a test', one({ unit }), one({ a: job(['rm test/a.js', TEST]) })],
  ['a deletion on a later line of a new step', one({ unit }), one({ unit: job(['ls\nrm test/a.js', TEST]) })],
  [
    'a split that loses a preparation',
    one({ a: job(['npm run build', LINT, TEST]) }),
    one({ b: job(['npm run build', LINT]), unit }),
  ],
  ['a system that takes the place of another', one({ unit, windows: windows(TEST) }), one({ unit: windows(TEST) })],
  ['a lost system', one({ unit, windows: windows(TEST) }), one({ unit })],
  [
    'a lost version',
    one({ a: job([node(18), TEST]), b: job([node(20), TEST]) }),
    one({ c: job([node(18), node(20), TEST]) }),
  ],
  [
    'merged steps where only the last line counts',
    one({ a: windows(TEST, LINT) }),
    one({ a: windows(`${TEST}\n${LINT}`) }),
  ],
  ['merged steps that leave early', one({ a: job(['exit 0', TEST]) }), one({ a: job([`exit 0\n${TEST}`]) })],
  ['a release before the tests', one({ a: job([TEST, PUBLISH]) }), one({ a: job([PUBLISH, TEST]) })],
  ['a release apart from the tests', one({ a: job([TEST, PUBLISH]) }), one({ unit, r: release() })],
  ['a release that waits for half', one({ unit: both, r: release('unit') }), one({ lint, unit, r: release('unit') })],
  [
    'a copy of a release that does not wait',
    one({ unit, r: release('unit') }),
    one({ unit, r: release('unit'), s: release() }),
  ],
  [
    'tests that wait for a skipped job',
    one({ unit }),
    one({ a: job([], { if: 'github.actor == 1' }), b: job([TEST], { needs: 'a' }) }),
  ],
  ['a condition on a name that is gone', one({ unit, e2e: reader('unit') }), one({ a: unit, e2e: reader('a') })],
  [
    'a new job with the rights of an old one',
    one({ a: job([LINT], WRITES) }),
    one({ a: job([LINT], WRITES), b: job(['./push'], WRITES) }),
  ],
  ['a renamed job that asks for its name', one({ unit: job([byName]) }), one({ a: job([byName]) })],
  ['a renamed job with a secret', one({ unit }), one({ a: job([TEST, PUBLISH]) })],
  ['a renamed job on fewer events', one({ unit }), one({ a: unit }, { on: 'push' })],
  ['a move to fewer events', one({ lint, unit }), { ...one({ lint }), [other]: file({ unit }, { on: 'push' }) }],
  ['a move to other variables', one({ unit }), { [ci]: null, [other]: file({ unit }, { env: { SKIP: 1 } }) }],
  ['a move to a folder that is not read', one({ unit }), { [ci]: null, '.gitea/workflows/ci.yml': file({ unit }) }],
  [
    'a renamed reusable workflow',
    one({ unit }, { on: 'workflow_call' }),
    { [ci]: null, [other]: file({ unit }, { on: 'workflow_call' }) },
  ],
])('a finding for %s', async (_, before, edits) => {
  expect((await findingsOf('control', before, edits)).map(({ file }) => file)).toContain(ci);
});

test('a protected workflow may not be rearranged', async () => {
  const settings = { control: { protectedPaths: [ci] } };
  expect(await rulesOf('control', one({ unit }), one({ a: unit }), { settings })).toEqual(['R5']);
});

test('a deleted workflow is one finding, and two if the first only warns', async () => {
  const deleted = (warn) => rulesOf('control', one({ unit }), { [ci]: null }, { settings: { warn } });
  expect(await deleted([])).toEqual(['R4']);
  expect(await deleted(['R4'])).toEqual(['R4', 'R5']);
});
