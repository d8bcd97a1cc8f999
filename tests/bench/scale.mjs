import { fileURLToPath } from 'node:url';
import { addRuns, hex, storedRun } from './stores.mjs';
import { againstNode, compare, repository } from './tools.mjs';

const ms = (time) => `${time.toFixed(0)} ms`;
const range = (count, from = 0) => Array.from({ length: count }, (_, index) => from + index);
const ADD = ['add-evidence', '-c', 'AC-1', '-t', 'test', '--command', 'true'];

/** A committed change of so many lines, not yet proven. */
function change(name, lines, { files = 0, config } = {}) {
  const repo = repository(name);
  for (const n of range(files)) repo.write(`part-${n % 500}/file-${n}.js`, `${n}\n`);
  repo.write('app.js', '1\n');
  repo.fable('init');
  if (config) repo.write('.fable/config.json', JSON.stringify(config));
  repo.commit();
  repo.git('switch', '-qc', 'change');
  const rows = range(lines, 1).map(
    (n) => `- AC-${n}: Given the input number ${n}, when it is sent, then it is answered.\n`,
  );
  repo.write('.fable/plans/work.md', `# Work\n\n## Acceptance criteria\n\n${rows.join('')}`);
  repo.write('app.js', '2\n');
  repo.commit();
  return repo;
}

function proveFour(repo) {
  for (const n of range(4, 1)) repo.fable('add-evidence', '-c', `AC-${n}`, '-t', 'test', '--command', `echo ${n}`);
  return repo;
}

export function fourLines() {
  const repo = proveFour(change('four-lines', 4));
  againstNode('check, 4 criteria, with no verify before it', repo, () => repo.fable('check'));
  repo.fable('verify');
  againstNode('check, 4 criteria', repo, () => repo.fable('check'));
  againstNode('add-evidence --command true', repo, () => repo.fable(...ADD), 21);
}

export function ownLogs() {
  for (const count of [200, 2000]) {
    const repo = change(`logs-${count}`, count);
    repo.fable('add-evidence', ...range(count, 1).flatMap((n) => ['-c', `AC-${n}`]), '-t', 'test', '--command', 'true');
    const run = storedRun(repo);
    // The run of every line was only a pattern for the others.
    repo.git('update-ref', '-d', 'refs/fable/evidence');
    repo.fable(...ADD);
    const logOf = (id) =>
      range(500)
        .map((row) => `ok ${row} - case ${hex(id + row, 8)} passed in ${row} ms\n`)
        .join('')
        .padEnd(20_000);
    addRuns(
      repo,
      run.lines.map((line) => ({ ...run, lines: [line], command: hex(line.id), log: logOf(line.id) })),
    );
    repo.fable('verify');
    againstNode(`check, ${count} criteria, each with its own 20 KB log`, repo, () => repo.fable('check'), 15);
  }
}

export function oneSuite() {
  const command = `echo 1..2000; grep -q 2 app.js || no='not '; seq 2000 | sed "s/.*/\${no}ok & - AC-& answers/"; test -z "$no"`;
  const repo = change('suite', 2000, { config: { checks: { unit: { type: 'test', command } } } });
  repo.fable('verify');
  againstNode(
    `check, 2000 criteria from one suite run (peak ${repo.peak('check')} MB)`,
    repo,
    () => repo.fable('check'),
    15,
  );
}

function withResults(results, name = 'store') {
  const repo = proveFour(change(`${name}-${results}`, 4));
  repo.node(fileURLToPath(new URL('fill-store.mjs', import.meta.url)), String(results));
  return repo;
}

/** With `isAbandoned`, the remote has none of the old results, and none is of a commit that it has. */
function prePush(repo, results, isAbandoned = false) {
  const remote = repository(`${repo.cwd}-remote`);
  remote.git('config', 'core.bare', 'true');
  repo.git('remote', 'add', 'origin', `${remote.cwd}/.git`);
  repo.git('push', '-q', 'origin', 'main', ...(isAbandoned ? [] : ['refs/fable/evidence']));
  repo.fable('hooks', 'install');
  const [first] = compare(1, () => repo.git('push', '-q', 'origin', 'change'));
  const times = { '--no-verify': [], '--verify': [] };
  for (const round of range(14)) {
    const flag = round % 2 ? '--verify' : '--no-verify';
    if (round % 2) repo.fable(...ADD);
    const started = performance.now();
    repo.git('push', '-q', flag, 'origin', `change:refs/heads/copy-${round}`);
    times[flag].push(performance.now() - started);
  }
  const [plain, hooked] = Object.values(times).map((list) => list.sort((a, b) => a - b)[3]);
  console.log(
    `pre-push, one new run, ${results} results${isAbandoned ? ' of abandoned work' : ''}: adds ${ms(hooked - plain)} (git push: ${ms(plain)}; the first push: ${ms(first)})`,
  );
}

export function pushes() {
  for (const results of [10_000, 100_000])
    for (const isAbandoned of [false, true])
      prePush(withResults(results, isAbandoned ? 'abandoned' : 'pushed'), results, isAbandoned);
}

export function storeGrowth() {
  const sizes = [10_000, 100_000, 1_000_000];
  const repos = sizes.map((size) => withResults(size));
  for (const args of [['check'], ADD])
    for (const step of [1, 2]) {
      const [before, after] = compare(15, ...[step - 1, step].map((index) => () => repos[index].fable(...args)));
      console.log(
        `${args[0]}, ${sizes[step]} results: ${ms(after)}, ${(after / before).toFixed(2)}× that with ${sizes[step - 1]} (${ms(before)})`,
      );
    }
  for (const [index, repo] of repos.entries()) prePush(repo, sizes[index]);
}

export function largeCheckout() {
  const [small, large] = [change('small', 4), change('large', 4, { files: 50_000 })];
  for (const state of ['clean', 'with one edit']) {
    for (const repo of [small, large]) {
      if (state !== 'clean') repo.write('app.js', '3\n');
      repo.git('status');
      proveFour(repo);
    }
    const [base, status, time] = compare(
      11,
      () => small.fable('check'),
      () => large.git('status'),
      () => large.fable('check'),
    );
    console.log(
      `check, 50000 files, ${state}: ${ms(time)}, the small case (${ms(base)}) plus ${((time - base) / status).toFixed(2)}× git status (${ms(status)})`,
    );
  }
}

export function hugeOutput() {
  const peak = change('output', 4).peak(...ADD.slice(0, -1), "yes 'a row of output' | head -c 1000000000 || true");
  console.log(`add-evidence, 1 GB of output: peak ${peak} MB`);
}
