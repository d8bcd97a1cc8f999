// Projects and stores after years of use.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compare, home, repository } from './tools.mjs';

const REF = 'refs/fable/evidence';
const range = (count, from = 0) => Array.from({ length: count }, (_, index) => from + index);
const seconds = (time) => `${(time / 1000).toFixed(2)} s`;

/** Each row of tests/ is a test's name and the version that it needs. The report's timings differ from run to run. */
const RUNNER = `const fs = require('node:fs');
const version = Number(fs.readFileSync('version.txt'));
const cases = fs.readdirSync('tests').flatMap((file) => fs.readFileSync('tests/' + file, 'utf8').trim().split('\\n').map((row) => {
  const [, name, needs] = /'(.*)', (\\d+)/.exec(row);
  if (version < needs) process.exitCode = 1;
  return '<testcase classname="' + file + '" name="' + name + '" time="' + Math.random().toFixed(6) + '">' + (version < needs ? '<failure/>' : '') + '</testcase>';
}));
fs.mkdirSync('.fable/out', { recursive: true });
fs.writeFileSync('.fable/out/report.xml', '<testsuite>' + cases.join('\\n') + '</testsuite>');
`;

/** Each plan has landed with five lines and their tests, among six other commits. Two refs stand for three plans. */
function agedProject(name, plans, tests) {
  const repo = repository(name);
  const file = (path, text) => `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`;
  const unit = { type: 'test', command: 'node run.js', reports: ['.fable/out/report.xml'] };
  const first = [
    file('run.js', RUNNER),
    file('version.txt', '1\n'),
    file('.fable/.gitignore', 'out/\n'),
    file('.fable/config.json', JSON.stringify({ checks: { unit }, guards: ['control', 'secret'] })),
    ...range(Math.max(0, tests / 50 - plans / 10)).map((n) =>
      file(
        `tests/part-${n}.test.js`,
        range(50)
          .map((row) => `test('part ${n} handles the case ${row}', 0);\n`)
          .join(''),
      ),
    ),
  ];
  const landing = (n) => {
    const ids = range(5, n * 5 + 1);
    const lines = ids.map(
      (id) => `- AC-${id}: Given an account of kind ${id}, when I open it, then I see its total.\n`,
    );
    return (
      file(`.fable/plans/feature-${n}.md`, `# Feature ${n}\n\n## Acceptance criteria\n\n${lines.join('')}`) +
      file(`tests/feature-${n}.test.js`, ids.map((id) => `test('AC-${id} shows the total', 0);\n`).join(''))
    );
  };
  const commits = range(plans * 7, 1).map(
    (n) =>
      `commit refs/heads/main\nmark :${n}\ncommitter B <b@example.com> ${1.7e9 + n * 600} +0000\ndata 0\n` +
      `${n === 1 ? first.join('') : ''}${file(`src/${n % 20}/${n % 400}.js`, `${n}\n`)}${n % 7 === 3 ? landing(Math.floor(n / 7)) : ''}`,
  );
  const refs = range((plans * 2) / 3, 1).map(
    (n) => `reset refs/${n % 2 ? 'tags/v' : 'heads/topic-'}${n}\nfrom :${n * 10}\n\n`,
  );
  repo.feed([...commits, ...refs].join(''), 'fast-import', '--quiet');
  repo.git('pack-refs', '--all');
  repo.git('checkout', '-qf', 'main');
  repo.git('clone', '-q', '--bare', '.', `${repo.cwd}.git`);
  repo.git('remote', 'add', 'origin', `${repo.cwd}.git`);
  repo.git('fetch', '-q', 'origin', 'main');
  return repo;
}

function startChange(repo) {
  repo.git('switch', '-qc', 'work');
  const [time] = compare(3, () => repo.fable('plan', '--force', 'Version two', '--scenario', 'It is version two.'));
  const peak = repo.peak('plan', '--force', 'Version two', '--scenario', 'It is version two.');
  const [{ id }] = JSON.parse(repo.fable('plan', 'Version two', '--json').stdout).criteria;
  repo.write('tests/two.test.js', `test('${id} is two', 2);\n`);
  repo.write('version.txt', '2\n');
  repo.commit();
  repo.fable('verify');
  return `${seconds(time)}, peak ${peak} MB`;
}

function timeOf(repo, before, work) {
  const [, time] = compare(5, before, () => work(repo));
  return seconds(time);
}

export function manyPlans() {
  const [young, old] = [agedProject('young', 300, 1500), agedProject('old', 3000, 15_000)];
  const checks = (where) => {
    const [before, after] = compare(15, ...[young, old].map((repo) => () => repo.exitCodeOf('check')));
    console.log(`check ${where}, 3,000 plans: ${seconds(after)}, ${(after / before).toFixed(2)}× that with 300`);
  };
  checks('on main');
  startChange(young);
  console.log(`plan, 3,000 plans and 2,000 refs: ${startChange(old)}`);
  checks('on a branch');
  console.log(
    `check --json: ${timeOf(
      old,
      () => {},
      (repo) => repo.fable('check', '--json'),
    )}`,
  );
  old.fable('hooks', 'install');
  let edits = 0;
  const edit = () => {
    old.write('src/edited.js', `${++edits}\n`);
    old.git('add', '-A');
  };
  console.log(`git commit: ${timeOf(old, edit, (repo) => repo.git('commit', '-qm', 'Edit'))}`);
  const prove = () => {
    edit();
    old.commit();
    old.fable('verify');
  };
  console.log(`git push: ${timeOf(old, prove, (repo) => repo.git('push', '-q', 'origin', 'work'))}`);
  const [time] = compare(3, () => old.exitCodeOf('release', 'check', 'main~100..main'));
  console.log(`release check: ${(time / 100).toFixed(0)} ms a commit`);
}

export function manyRuns() {
  const repo = agedProject('runs', 300, 5000);
  startChange(repo);
  const packed = () => repo.feed(`${REF}\n`, 'pack-objects', '--revs', '--stdout', '--no-reuse-delta', '-q').length;
  const before = packed();
  for (const round of range(8)) {
    repo.write('src/edited.js', `${round}\n`);
    repo.fable('verify');
  }
  console.log(`a passing verify of 5,000 tests adds ${((packed() - before) / 8000).toFixed(1)} KB, packed`);
  for (const runs of [1000, 10_000]) {
    cpSync(repo.cwd, join(home, `runs-${runs}`), { recursive: true });
    const copy = repository(`runs-${runs}`);
    copy.node(fileURLToPath(new URL('copy-runs.mjs', import.meta.url)), String(runs));
    copy.write('.fable/out/leak', 'a leak\n');
    const id = /AC-\d+/.exec(copy.fable('status').stdout)[0];
    const leak = /EV-\w+/.exec(
      copy.fable('add-evidence', '-c', id, '-t', 'log', '--artifact-path', '.fable/out/leak').stdout,
    )[0];
    for (const args of [['fsck'], ['purge', leak, '--reason', 'A leak'], ['purge', '--older-than', '2099-01-01']]) {
      let peak = 0;
      const [time] = compare(1, () => {
        peak = copy.peak(...args);
      });
      console.log(`${args.slice(0, 2).join(' ')}, ${runs} runs: ${seconds(time)}, peak ${peak} MB`);
    }
  }
}
