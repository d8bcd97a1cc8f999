import { compare, repository } from './tools.mjs';

export function warmVerify() {
  const repo = repository('verify');
  const command = 'node --test --test-reporter=tap';
  const testFile = (name, body) => `require('node:test')('${name}', () => require('node:assert').ok(${body}));\n`;
  for (let n = 0; n < 1000; n++) repo.write(`source-${n}.txt`, `${n}\n`);
  repo.write('app.js', 'module.exports = 0;\n');
  repo.fable('init');
  repo.write(
    '.fable/config.json',
    JSON.stringify({
      setup: 'mkdir node_modules && touch node_modules/a',
      checks: { unit: { type: 'test', command } },
    }),
  );
  repo.commit();
  repo.git('switch', '-qc', 'change');
  repo.fable('plan', 'Fix the login redirect');
  let edits = 0;
  // Each round edits the code and its test, so that the check runs on the target and on the base.
  const verify = () => {
    repo.write('app.js', `module.exports = ${++edits};\n`);
    repo.write('app.test.js', testFile(`AC-1 works ${edits}`, "require('./app.js')"));
    repo.fable('verify');
  };
  verify();
  const [commands, time] = compare(11, () => [1, 2].map(() => repo.node(...command.split(' ').slice(1))), verify);
  console.log(
    `warm verify, 1,000 files: ${time.toFixed(0)} ms, ${(time - commands).toFixed(0)} ms more than its two commands (${commands.toFixed(0)} ms)`,
  );
}

/** The time that `verify` gives for each run of one command, outside the sandbox and as a trial inside it. */
export function sandbox() {
  const repo = repository('sandbox');
  const command =
    'echo 1..1; if grep -q fixed app.txt; then echo "ok 1 - AC-1"; else echo "not ok 1 - AC-1"; false; fi';
  repo.write('.fable/config.json', JSON.stringify({ checks: { unit: { type: 'test', command } } }));
  repo.write('app.txt', 'broken');
  repo.commit();
  repo.git('switch', '-qc', 'change');
  repo.write('.fable/plans/fix.md', '# Fix\n\n- AC-1: It works.\n');
  repo.write('app.txt', 'fixed');
  const script = `const { verify } = await import(${JSON.stringify(new URL('../../dist/index.js', import.meta.url))});
    const times = { unit: [], 'unit (trial)': [] };
    const onEnd = ({ name, where }, { durationMs }) => where === 'target' && times[name]?.push(durationMs);
    for (let round = 0; round < 21; round++) await verify({ rerun: true, onEnd });
    console.log(JSON.stringify(Object.values(times).map((list) => list.sort((a, b) => a - b)[10])));`;
  const [outside, inside] = JSON.parse(repo.node('--input-type=module', '-e', script).stdout);
  console.log(`the sandbox adds ${inside - outside} ms to a run (${outside} ms outside it)`);
}

export function slowSuite() {
  const repo = repository('slow-suite');
  const testFile = (name, body) => `require('node:test')('${name}', async () => { ${body} });\n`;
  const wait = 'await require("node:timers/promises").setTimeout(500);';
  for (let n = 0; n < 1000; n++) repo.write(`source-${n}.txt`, `${n}\n`);
  for (let n = 0; n < 56; n++) repo.write(`test/old-${n}.test.js`, testFile(`old ${n}`, wait));
  repo.write('package.json', JSON.stringify({ scripts: { test: 'node --test --test-concurrency=1' } }));
  repo.write('app.js', 'exports.name = 0;\n');
  repo.fable('init');
  repo.commit();
  repo.git('switch', '-qc', 'change');
  repo.fable('plan', 'Count', '--scenario', 'It counts.');
  let edits = 0;
  const verify = () => {
    // A new function, so that every default challenge has work.
    repo.write('app.js', `exports.count = (step) => {\n  return step * ${++edits};\n};\n`);
    repo.write(
      'test/app.test.js',
      testFile('AC-1', `${wait} require('node:assert').equal(require('../app.js').count(1), ${edits});`),
    );
    repo.commit();
    repo.fable('verify');
  };
  verify();
  const [suite, time] = compare(3, () => repo.node('--test', '--test-concurrency=1'), verify);
  const reword = () => repo.git('commit', '--amend', '-qm', `Reworded ${++edits}`);
  const [, reworded] = compare(11, reword, () => repo.fable('verify'));
  console.log(
    `warm verify, a suite of ${(suite / 1000).toFixed(1)} s: ${(time / suite).toFixed(2)}× the suite, and ${reworded.toFixed(0)} ms after a reword`,
  );
}

export function largeReports() {
  const repo = repository('reports');
  const names = Array.from(
    { length: 100_000 },
    (_, n) => `AC-${(n % 2000) + 1} handles the input number ${n} as it should`,
  );
  const jestTest = (title) => ({
    ancestorTitles: ['suite'],
    fullName: `suite ${title}`,
    title,
    status: 'passed',
    duration: 1,
    failureMessages: [],
    invocations: 1,
  });
  const goEvent = (Action, name) =>
    JSON.stringify({
      Time: '2026-01-01T00:00:00Z',
      Action,
      Package: 'app',
      Test: name && `Test_${name.replaceAll(' ', '_')}`,
    });
  const reports = {
    JUnit: `<testsuite name="suite">${names.map((name) => `<testcase classname="suite" name="${name}" time="0.001"/>\n`).join('')}</testsuite>`,
    'Jest JSON': JSON.stringify({
      testResults: [{ name: 'a.test.js', status: 'passed', assertionResults: names.map(jestTest) }],
    }),
    TAP: `TAP version 13\n${names.map((name, n) => `# Subtest: ${name}\nok ${n + 1} - ${name}\n  ---\n  duration_ms: 0.1\n  ...\n`).join('')}1..100000\n`,
    'go JSON': `${names.flatMap((name) => ['run', 'output', 'output', 'pass'].map((action) => goEvent(action, name))).join('\n')}\n${goEvent('pass')}\n`,
  };
  for (const [format, text] of Object.entries(reports)) {
    repo.write('report', text);
    let peak = 0;
    const read = () => {
      peak = Math.max(peak, repo.peak('criteria', '--report', 'report'));
    };
    const [, time] = compare(3, () => {}, read);
    console.log(
      `criteria, 100,000 tests as ${format} (${(text.length / 1e6).toFixed(0)} MB): ${time.toFixed(0)} ms, peak ${peak} MB`,
    );
  }
}

export function largeDiff() {
  const repo = repository('guards');
  const source = (n, edit) =>
    Array.from(
      { length: 40 },
      (_, row) => `export const value${row} = compute('input ${n}', ${row % 10 ? row : edit});\n`,
    ).join('');
  const tests = (n, edit) =>
    Array.from(
      { length: 10 },
      (_, row) => `test('case ${row}', () => {\n  expect(run(${n}, ${row})).toBe(${row % 3 ? row : edit});\n});\n`,
    ).join('');
  const writeAll = (edit) => {
    for (let n = 0; n < 10_000; n++)
      repo.write(`part-${n % 100}/file-${n}${n % 4 ? '' : '.test'}.js`, (n % 4 ? source : tests)(n, edit));
  };
  repo.fable('init');
  writeAll(100);
  repo.commit();
  repo.git('switch', '-qc', 'change');
  writeAll(200);
  repo.commit();
  const [diff, time] = compare(
    3,
    () => repo.git('diff', '--shortstat', 'main'),
    () => repo.fable('guard', 'control', 'secret', 'dependency', 'scope'),
  );
  console.log(
    `all four guards, 10,000 edited files: ${time.toFixed(0)} ms (git diff --shortstat: ${diff.toFixed(0)} ms)`,
  );
}
