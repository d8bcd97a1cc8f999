// Adds so many copies of this folder's suite run to its store, each for another commit and with 20 KB of its own output.
import { addRuns, hex, storedRuns } from './stores.mjs';
import { repository } from './tools.mjs';

const repo = repository(process.cwd());
const run = storedRuns(repo).find(({ check }) => check?.settled);
const count = Number(process.argv[2]);

function copyOf(n) {
  return {
    ...run,
    head: { commit: hex(n, 40), tree: hex(`t${n}`, 40), content: hex(`c${n}`, 40) },
    lines: run.lines.map((line) => ({ ...line, plan: `change-${Math.floor(n / 10)}` })),
    log: Array.from({ length: 500 }, (_, row) => `ok ${row} - case ${row} passed in ${hex(`${n} ${row}`, 4)} ms\n`)
      .join('')
      .padEnd(20_000),
  };
}

for (let from = 0; from < count; from += 500)
  addRuns(
    repo,
    Array.from({ length: Math.min(500, count - from) }, (_, index) => copyOf(from + index)),
  );
