import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../../bin/git-fable.cjs', import.meta.url));
export const home = mkdtempSync(join(tmpdir(), 'fable-bench-'));
process.on('exit', () => (process.env.BENCH_KEEP ? console.log(home) : rmSync(home, { recursive: true, force: true })));
// Little more than PATH: NODE_EXTRA_CA_CERTS alone doubles Node's start, which would flatter every ratio.
const env = {
  PATH: join(home, 'bin') + delimiter + process.env.PATH,
  HOME: home,
  GIT_CONFIG_NOSYSTEM: '1',
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
};
mkdirSync(join(home, 'bin'));
symlinkSync(BIN, join(home, 'bin/git-fable'));
writeFileSync(join(home, 'peak.cjs'), "process.on('exit', () => console.error(process.resourceUsage().maxRSS));");
writeFileSync(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nautoDetach = false\n');

export function repository(name) {
  const cwd = resolve(home, name);
  mkdirSync(cwd, { recursive: true });
  const git = (...args) => execFileSync('git', args, { cwd, env, stdio: 'pipe', maxBuffer: 2 ** 30 });
  const node = (...args) => {
    const result = spawnSync(process.execPath, args, { cwd, env, maxBuffer: 2 ** 30 });
    if (result.status !== 0)
      throw new Error(`${args.join(' ')} exited with ${result.status}: ${result.stdout}${result.stderr}`);
    return result;
  };
  const write = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  const commit = () => git('add', '-A') && git('commit', '-qm', 'Work');
  git('init', '-qb', 'main');
  const feed = (input, ...args) => execFileSync('git', args, { cwd, env, input, maxBuffer: 2 ** 30 });
  const exitCodeOf = (...args) => spawnSync(process.execPath, [BIN, ...args], { cwd, env, maxBuffer: 2 ** 30 }).status;
  const peak = (...args) =>
    Math.round(
      node('--max-old-space-size=512', '-r', join(home, 'peak.cjs'), BIN, ...args)
        .stderr.toString()
        .trim()
        .split('\n')
        .at(-1) / 1000,
    );
  /** The CPU time of a shell command and of all that it starts, and what it printed. */
  const cpu = (command) => {
    const { status, stdout } = spawnSync('bash', ['-c', `(${command}) 2>&1 && times`], {
      cwd,
      env,
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    });
    if (status !== 0) throw new Error(`${command} exited with ${status}: ${stdout}`);
    const [user, system] = Array.from(stdout.slice(-60).matchAll(/(\d+)m([\d.]+)s/g), ([, m, s]) => 60 * m + +s).slice(
      -2,
    );
    return { seconds: user + system, output: stdout };
  };
  return { cwd, git, feed, cpu, node, write, commit, peak, exitCodeOf, fable: (...args) => node(BIN, ...args) };
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Medians in milliseconds. They take turns, so that a busy moment slows them all. */
export function compare(rounds, ...works) {
  const times = works.map(() => []);
  for (let round = 0; round < rounds; round++) {
    works.forEach((run, index) => {
      const started = performance.now();
      run();
      times[index].push(performance.now() - started);
    });
  }
  return times.map(median);
}

export function againstNode(label, repo, work, rounds = 61) {
  const [baseline, time] = compare(rounds, () => repo.node('-e', '0'), work);
  console.log(
    `${label}: ${time.toFixed(0)} ms, ${(time / baseline).toFixed(2)}× node -e 0 (${baseline.toFixed(0)} ms)`,
  );
}
