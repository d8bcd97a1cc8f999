// Replays real commits as branches under the config that `init` writes, and counts what each one costs.
//   node tests/bench/replay.mjs <repository> <from>..<to> [config.json]
// The file's keys replace those of `init`, for a project whose tools this machine lacks.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../../bin/git-fable.cjs', import.meta.url));
const [source, range, overrides] = process.argv.slice(2);
if (!range?.includes('..')) {
  console.error('Usage: node tests/bench/replay.mjs <repository> <from>..<to> [config.json]');
  process.exit(2);
}
const scratch = mkdtempSync(join(tmpdir(), 'fable-replay-'));
const cwd = join(scratch, 'repo');
const author = { GIT_AUTHOR_NAME: 'Replay', GIT_AUTHOR_EMAIL: 'replay@example.com' };
const env = { ...author, ...process.env, GIT_FABLE_CACHE: join(scratch, 'cache'), NO_COLOR: '1' };

function run(program, args, allowed = [0], folder = cwd) {
  const result = spawnSync(program, args, { cwd: folder, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (!allowed.includes(result.status)) throw new Error(`${args.join(' ')}: ${result.stderr ?? result.error}`);
  return result;
}
const git = (...args) =>
  run('git', ['-c', 'user.name=Replay', '-c', 'user.email=replay@example.com', ...args]).stdout.trim();
const fable = (...args) => run(process.execPath, [BIN, ...args], [0, 1]);

function adopt(from) {
  run('git', ['clone', '-q', '--no-checkout', source.includes('://') ? source : resolve(source), cwd], [0], scratch);
  const commits = git('rev-list', '--reverse', '--first-parent', range).split('\n').filter(Boolean);
  git('checkout', '-qB', 'main', from);
  git('remote', 'remove', 'origin');
  fable('init');
  const path = join(cwd, '.fable/config.json');
  if (overrides) {
    const [found, own] = [path, overrides].map((file) => JSON.parse(readFileSync(file, 'utf8')));
    writeFileSync(path, JSON.stringify({ ...found, ...own }));
  }
  git('add', '-f', '.fable/config.json', '.fable/.gitignore');
  git('commit', '-qm', 'Adopt git fable');
  return commits;
}

/** Runs `verify`, and then the one command for approvals that the verdict offers. It claims no refactor. */
function replay(commit) {
  git('switch', '-qc', `change-${commit}`);
  git('read-tree', '--reset', '-u', commit);
  git('checkout', 'main', '--', '.fable');
  git('commit', '--allow-empty', '-qC', commit);
  const cost = { suiteRuns: 0, otherRuns: 0 };
  const verify = (...flags) => {
    const { stdout, stderr } = fable('verify', '--json', ...flags);
    const verdict = JSON.parse(stdout);
    cost.suiteRuns += stderr.match(/^▸ (?!setup|experiments)/gm)?.length ?? 0;
    cost.otherRuns += Number(/^✓ experiments: (\d+) ran/m.exec(stderr)?.[1] ?? 0);
    return verdict;
  };
  const verdict = verify();
  if (verdict.approve) fable(...verdict.approve.split(' ').slice(2));
  const passesInTheEnd = verdict.allowed || fable('check').status === 0;
  git('switch', '-q', 'main');
  git('merge', '-q', '--ff-only', `change-${commit}`);
  const kind = verdict.nothing_to_prove ? 'nothing to prove' : (verdict.change_kind ?? 'none');
  return { verdict, kind, passesInTheEnd, ...cost };
}

try {
  const results = adopt(range.split('..')[0]).map((commit) => {
    const result = replay(commit);
    const { verdict, kind } = result;
    console.log(`${verdict.verdict} ${kind}: ${git('log', '-1', '--format=%h %s', commit)}`);
    for (const { code, message } of [...verdict.reasons, ...verdict.warnings]) console.log(`    ${code}: ${message}`);
    return result;
  });
  const passed = results.filter(({ verdict }) => verdict.allowed);
  const kinds = {};
  for (const { kind } of passed) kinds[kind] = (kinds[kind] ?? 0) + 1;
  const states = {};
  for (const { state } of results.flatMap(({ verdict }) => verdict.parts)) states[state] = (states[state] ?? 0) + 1;
  const sum = (key) => results.reduce((total, result) => total + result[key], 0);
  console.log(
    JSON.stringify({
      commits: results.length,
      passed: passed.length,
      kinds,
      passedWithOneApproval: results.filter(({ verdict, passesInTheEnd }) => !verdict.allowed && passesInTheEnd).length,
      states,
      ...Object.fromEntries(['suiteRuns', 'otherRuns'].map((key) => [key, sum(key)])),
    }),
  );
} finally {
  if (process.env.BENCH_KEEP) console.log(`Kept ${cwd}`);
  else rmSync(scratch, { recursive: true, force: true });
}
