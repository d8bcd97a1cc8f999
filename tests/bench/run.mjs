// Builds its own repositories, and prints each figure beside its baseline from the same run.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../../bin/git-fable.cjs', import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'fable-bench-'));
// Little more than PATH: NODE_EXTRA_CA_CERTS alone doubles Node's start, which would flatter every ratio.
const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
writeFileSync(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');

function repository(name) {
  const cwd = join(home, name);
  mkdirSync(cwd);
  const git = (...args) => execFileSync('git', args, { cwd, env, stdio: 'pipe' });
  const node = (...args) => {
    const result = spawnSync(process.execPath, args, { cwd, env, maxBuffer: 2 ** 30 });
    if (result.status !== 0)
      throw new Error(`${args.join(' ')} exited with ${result.status}: ${result.stdout}${result.stderr}`);
    return result;
  };
  const write = (path, text) => writeFileSync(join(cwd, path), text);
  const commit = () => git('add', '-A') && git('commit', '-qm', 'Work');
  git('init', '-qb', 'main');
  return { git, node, write, commit, fable: (...args) => node(BIN, ...args) };
}

/** Medians in milliseconds. The two take turns, so that a busy moment slows both. */
function compare(rounds, baseline, work) {
  const times = [[], []];
  for (let round = 0; round < rounds; round++) {
    [baseline, work].forEach((run, index) => {
      const started = performance.now();
      run();
      times[index].push(performance.now() - started);
    });
  }
  return times.map((list) => list.sort((a, b) => a - b)[rounds >> 1]);
}

function againstNode(label, repo, work, rounds = 61) {
  const [baseline, time] = compare(rounds, () => repo.node('-e', '0'), work);
  console.log(
    `${label}: ${time.toFixed(0)} ms, ${(time / baseline).toFixed(2)}× node -e 0 (${baseline.toFixed(0)} ms)`,
  );
}

function fourLines() {
  const repo = repository('four-lines');
  repo.write('app.js', '1\n');
  repo.fable('init');
  repo.commit();
  repo.git('switch', '-qc', 'change');
  repo.fable('plan', 'Fix the login redirect');
  repo.write('app.js', '2\n');
  repo.commit();
  for (const [id, type] of [
    ['AC-1', 'test'],
    ['AC-1', 'log'],
    ['AC-2', 'diff'],
    ['AC-3', 'test'],
    ['AC-4', 'diff'],
  ]) {
    repo.fable('add-evidence', '-c', id, '-t', type, '--command', `echo ${id} ${type}`);
  }
  againstNode('check, 4 lines', repo, () => repo.fable('check'));
  againstNode(
    'add-evidence --command true',
    repo,
    () => repo.fable('add-evidence', '-c', 'AC-3', '-t', 'test', '--command', 'true'),
    21,
  );
}

try {
  console.log(
    `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, ${execFileSync('git', ['--version']).toString().trim()}`,
  );
  fourLines();
} finally {
  rmSync(home, { recursive: true, force: true });
}
