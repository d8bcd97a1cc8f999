// Replays the guards over real changes, and prints every finding for someone to read.
//   node tests/bench/guard-findings.mjs .              each commit of a repository, against its parent
//   node tests/bench/guard-findings.mjs qs@6.15.0 …    the 21 releases of each npm package up to that version, one against the next
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { guard } from '../../dist/index.js';

const RELEASES = 21;
const GUARDS = ['control', 'secret', 'dependency', 'scope'];
const CONFIG = JSON.stringify({ checks: { unit: { type: 'test', command: 'npm test' } } });
const scratch = mkdtempSync(join(tmpdir(), 'fable-replay-'));
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, stdio: 'pipe', maxBuffer: 2 ** 28 })
    .toString()
    .trim();

/** Each version, as a label and a function that writes its files to a folder. */
function versionsOf(source) {
  if (existsSync(source)) {
    return run(source, 'git', 'rev-list', '--reverse', '--first-parent', '--abbrev-commit', 'HEAD')
      .split('\n')
      .map((commit) => [
        commit,
        (file) => run(source, 'git', 'archive', '--prefix=package/', '-o', file, commit) || file,
      ]);
  }
  const [, name, last] = /^(.[^@]*)@?(.*)$/.exec(source);
  const all = JSON.parse(run(scratch, 'npm', 'view', name, 'versions', '--json')).filter(
    (version) => !version.includes('-'),
  );
  return all
    .slice(0, last ? all.indexOf(last) + 1 : undefined)
    .slice(-RELEASES)
    .map((version) => [
      `${name}@${version}`,
      () => join(scratch, run(scratch, 'npm', 'pack', '--silent', '--prefer-offline', `${name}@${version}`)),
    ]);
}

async function replay(source) {
  const cwd = mkdtempSync(join(scratch, 'repo-'));
  const git = (...args) => run(cwd, 'git', '-c', 'user.name=Replay', '-c', 'user.email=replay@example.com', ...args);
  git('init', '-qb', 'replay');
  const counts = { changes: -1, flagged: 0, findings: 0 };
  for (const [label, archive] of versionsOf(source)) {
    git('rm', '-rq', '--ignore-unmatch', '.');
    run(cwd, 'tar', '-xf', archive(join(scratch, 'version.tar')), '--strip-components=1');
    mkdirSync(join(cwd, '.fable'), { recursive: true });
    writeFileSync(join(cwd, '.fable/config.json'), CONFIG);
    git('add', '-Af');
    git('commit', '--allow-empty', '--no-verify', '-qm', label);
    if (++counts.changes === 0) continue;
    const { findings } = await guard({ cwd, base: 'HEAD~', guards: GUARDS });
    for (const { rule, file, line, message } of findings) console.log(`${label} ${rule} ${file}:${line} ${message}`);
    counts.flagged += Number(findings.length > 0);
    counts.findings += findings.length;
  }
  console.log(`# ${source}: ${counts.changes} changes, ${counts.flagged} with a finding, ${counts.findings} findings`);
}

try {
  for (const source of process.argv.slice(2)) await replay(source);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
