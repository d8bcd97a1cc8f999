// What `verify` costs beside the suite alone, in CPU time of all its processes. BENCH_RUNNERS names the runners to try.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesOf, MODULES, SHOPS } from './shops.mjs';
import { median, repository } from './tools.mjs';

const runners = process.env.BENCH_RUNNERS?.split(',') ?? Object.keys(SHOPS);
const STRYKER = ['@stryker-mutator/core@9', '@stryker-mutator/vitest-runner@9'];
const times = (count, make) => Array.from({ length: count }, make);

/** A project under the config that `init` writes. Its `change` makes a branch whose content is new each time. */
function project(runner, { scale = 1, packages = [] } = {}) {
  const [shop, repo] = [SHOPS[runner], repository(`${runner}-${scale}`)];
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) repo.write(path, text);
  };
  const ignored = 'node_modules\ntarget\nCargo.lock\n__pycache__\n.pytest_cache\n.stryker-tmp\n';
  write({ ...shop.files, ...filesOf(shop, { scale }), 'README.md': '# Shop\n', '.gitignore': ignored });
  if (shop.packages)
    execFileSync('npm', ['install', '-D', ...shop.packages, ...packages], { cwd: repo.cwd, stdio: 'ignore' });
  repo.fable('init', '--no-try');
  repo.commit();
  const { checks } = JSON.parse(readFileSync(join(repo.cwd, '.fable/config.json'), 'utf8'));
  const all = Object.values(checks).map(({ command }) => command);
  let limit = 100;
  const change = (changed) => {
    repo.git('switch', '-qC', `change-${++limit}`, 'main');
    write(filesOf(shop, { changed, limit, scale }));
    repo.commit();
  };
  /** The checks as the user would run them after the edit, with what they have to compile for it. */
  const suite = () => repo.cpu(`mkdir -p .fable/out && ${all.join(' && ')}`).seconds;
  const verify = (flags = '') => repo.cpu(`git fable verify ${flags}`);
  change(3);
  suite();
  verify();
  return { shop, repo, change, suite, verify };
}

export function shortSuite() {
  for (const runner of runners) {
    const { shop, repo, change, suite, verify } = project(runner);
    const rounds = times(5, (_, round) => {
      change(3);
      const [alone, first] = [suite(), verify().seconds];
      repo.git('switch', '-q', 'main');
      repo.write('README.md', `# Shop ${round}\n`);
      const other = shop.source(MODULES - 1);
      if (!shop.isOneUnit)
        repo.write(other, readFileSync(join(repo.cwd, other), 'utf8').replace(/\b5\d{3}\b/, 5001 + round));
      repo.commit();
      repo.git('switch', '-q', '-');
      repo.git('rebase', '-q', 'main');
      const again = verify().seconds;
      repo.git('branch', '-f', 'main', 'main~');
      return { alone, first: first / alone, again: again / alone };
    });
    const [alone, first, again] = ['alone', 'first', 'again'].map((key) =>
      median(rounds.map((each) => each[key])).toFixed(2),
    );
    console.log(`${runner}: a suite of ${alone} s, verify of 3 functions ${first}×, after a rebase ${again}×`);
  }
}

export function longSuite() {
  for (const runner of runners) {
    const { change, suite, verify } = project(runner, { scale: runner === 'pytest' || runner === 'cargo' ? 10 : 16 });
    change(3);
    const alone = suite();
    console.log(
      `${runner}: a suite of ${alone.toFixed(0)} s, verify of 3 functions ${(verify().seconds / alone).toFixed(2)}×`,
    );
  }
}

export function manyFunctions() {
  for (const runner of runners) {
    const { change, verify } = project(runner);
    const costs = [5, 10, 25, 50].map((count) => {
      change(count);
      return `${count} in ${verify().seconds.toFixed(1)} s`;
    });
    console.log(`${runner}: verify of changed functions: ${costs.join(', ')}`);
  }
}

/** The slope between a change of 3 functions and one of 12. Stryker gets the same changed lines, and one worker. */
export function oneMoreMutant() {
  for (const runner of runners) {
    const hasPeer = runner === 'vitest';
    const { repo, change, verify } = project(runner, { packages: hasPeer ? STRYKER : [] });
    const measure = (count) => {
      change(count);
      verify();
      const ours = verify('--mutants');
      const ranges = repo
        .git('diff', '-U0', 'main', '--', 'src')
        .toString()
        .split(/^\+\+\+ b\//m)
        .flatMap((file) =>
          Array.from(
            file.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm),
            ([, first, lines = 1]) => `${file.split('\n')[0]}:${first}-${+first + +lines - 1}`,
          ),
        );
      const theirs =
        hasPeer &&
        repo.cpu(
          `node_modules/.bin/stryker run --testRunner vitest --concurrency 1 --reporters clear-text --mutate ${ranges}`,
        );
      const counted = (run, pattern) => run && { seconds: run.seconds, mutants: Number(pattern.exec(run.output)[1]) };
      return [counted(ours, /of (\d+) mutants/), counted(theirs, /with (\d+) mutant/)];
    };
    const rounds = times(hasPeer ? 3 : 1, () => [measure(3), measure(12)]);
    const slopeOf = (tool) => {
      const slopes = rounds.map(
        ([few, many]) => (many[tool].seconds - few[tool].seconds) / (many[tool].mutants - few[tool].mutants),
      );
      const [, { [tool]: many }] = rounds[0];
      return `${(1000 * median(slopes)).toFixed(0)} ms (${many.mutants} in ${many.seconds.toFixed(1)} s)`;
    };
    console.log(`${runner}: one more mutant ${slopeOf(0)}${hasPeer ? `, and Stryker ${slopeOf(1)}` : ''}`);
  }
}
