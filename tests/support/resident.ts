// Starting Node and compiling the program is two thirds of a short command, and the tests run thousands.
// So the commands that set a scene or read a verdict share one process per test file.
// FABLE_FRESH_PROCESSES=1 gives each command a process of its own.
import { execFileSync, spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, readSync, truncateSync, writeSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const canStayResident = process.platform !== 'win32' && !process.env.FABLE_FRESH_PROCESSES;

let resident: ReturnType<typeof start> | undefined;

function start(bin) {
  const folder = mkdtempSync(join(process.env.FABLE_TEST_SCRATCH, 'resident-'));
  const [requests, answers, ...outputs] = ['requests', 'answers', 'stdout', 'stderr'].map((name) => join(folder, name));
  // Named pipes, because a test waits for a command without returning to the event loop.
  execFileSync('mkfifo', [requests, answers]);
  const streams = outputs.map((path) => openSync(path, 'a'));
  // A small process starts git sooner.
  spawn(
    process.execPath,
    ['--max-semi-space-size=2', resolve('tests/support/resident-process.cjs'), bin, requests, answers],
    {
      stdio: ['ignore', ...streams],
    },
  ).unref();
  streams.forEach(closeSync);
  return { requests: openSync(requests, 'w'), answers: openSync(answers, 'r'), outputs };
}

/** Runs the program with no input. The result has the shape of `spawnSync`'s. */
export function runResident(bin, args, { cwd, env }) {
  resident ??= start(bin);
  const { requests, answers, outputs } = resident;
  for (const path of outputs) truncateSync(path);
  writeSync(requests, `${JSON.stringify({ cwd, env, args })}\n`);
  const status = Buffer.alloc(1);
  const hasAnswered = readSync(answers, status) === 1;
  const [stdout, stderr] = outputs.map((path) => readFileSync(path));
  if (hasAnswered) return { status: status[0], stdout, stderr };
  stopResident();
  throw new Error(`git fable ${args.join(' ')} crashed\n${stdout}${stderr}`);
}

export function stopResident() {
  if (resident) [resident.requests, resident.answers].forEach(closeSync);
  resident = undefined;
}
