// Builds its own repositories, and prints each figure beside its baseline from the same run.
// Name benchmarks to run only those. BENCH_KEEP=1 leaves the repositories, for profiling.
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import * as aged from './aged.mjs';
import * as commands from './commands.mjs';
import * as experiments from './experiments.mjs';
import * as scale from './scale.mjs';

const benchmarks = { ...scale, ...commands, ...experiments, ...aged };
const asked = process.argv.slice(2);
if (asked[0] === '--only') benchmarks[asked[1]]();
else {
  console.log(
    `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, ${execFileSync('git', ['--version']).toString().trim()}`,
  );
  // Each has its own process: one that has grown large is slow to start others, which flatters every ratio.
  for (const name of asked.length > 0 ? asked : Object.keys(benchmarks))
    execFileSync(process.execPath, [process.argv[1], '--only', name], { stdio: 'inherit' });
}
