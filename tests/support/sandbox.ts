import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { INIT_CONFIG, PLAN, planText } from './verdicts.js';

export { codesOf, PLAN, planText, removedIn, statesOf } from './verdicts.js';

export const BIN = resolve('bin/git-fable.cjs');
export const REF = 'refs/fable/evidence';

export function scratchFolder(name = 'repo') {
  const folder = join(mkdtempSync(join(process.env.FABLE_TEST_SCRATCH, 't-')), name);
  mkdirSync(folder);
  return folder;
}

export const idIn = (result) => /\b[A-Z]{2}-[0-9a-f]{10}\b/.exec(result.stdout)[0];

export async function until(condition) {
  while (!condition()) await sleep(10);
}

export function isRunning(pid) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)])
    .stdout.toString()
    .trim();
  return state !== '' && !state.startsWith('Z');
}

function outcomeOf(result) {
  const [stdout, stderr] = [result.stdout.toString(), result.stderr.toString()];
  return { code: result.status, stdout, stderr, all: stdout + stderr, bytes: result.stdout };
}

function succeeded(result, words) {
  if (result.code !== 0) throw new Error(`${words.join(' ')} exited with ${result.code}\n${result.all}`);
  return result;
}

/** A folder, and the built program run in it. */
export class Sandbox {
  env = {};

  constructor(public dir = scratchFolder()) {}

  /** A repository with one commit on main, which has `.fable/`. */
  static adopted({ config = {}, files = {}, init = [], name = 'repo' } = {}) {
    const box = new Sandbox(scratchFolder(name));
    box.git('init', '-q', ...init);
    box.write({
      'app.txt': 'broken\n',
      '.fable/config.json': JSON.stringify({ ...INIT_CONFIG, ...config }),
      '.fable/.gitignore': '/out/\n',
      ...files,
    });
    box.commit();
    return box;
  }

  /** The same, on a branch with a committed fix and plan. */
  static change(lines = ['AC-1: It works.'], options = {}) {
    return Sandbox.adopted(options).startChange(lines);
  }

  startChange(lines = ['AC-1: It works.'], branch = 'work') {
    this.git('switch', '-qc', branch);
    this.write({ 'app.txt': 'fixed\n', [PLAN]: planText(...lines) });
    this.commit();
    return this;
  }

  in(folder) {
    mkdirSync(this.path(folder), { recursive: true });
    return new Sandbox(this.path(folder));
  }

  path(file) {
    return resolve(this.dir, file);
  }

  run(program, args, { input = '', env = {} } = {}) {
    const result = spawnSync(program, args, {
      cwd: this.dir,
      env: { ...process.env, ...this.env, ...env },
      input,
      maxBuffer: 2 ** 28,
    });
    if (result.error && result.status === null) throw result.error;
    return outcomeOf(result);
  }

  /** Like `run`, and throws unless it succeeds. */
  must(program, args, options?) {
    return succeeded(this.run(program, args, options), [program, ...args]);
  }

  git(...args) {
    return this.must('git', args).stdout.trim();
  }

  tryGit(...args) {
    return this.run('git', args);
  }

  /** Runs the program, and returns its exit code and output. */
  fable(...args) {
    return this.run(process.execPath, [BIN, ...args]);
  }

  /** For set-up steps: throws unless the command succeeds. */
  ok(...args) {
    return succeeded(this.fable(...args), ['git fable', ...args]);
  }

  /** Runs a command with --json, and returns what it printed with its exit `code`. */
  json(...args) {
    const result = this.fable(...args, '--json');
    return { ...JSON.parse(result.stdout), code: result.code };
  }

  start(...args) {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: this.dir,
      env: { ...process.env, ...this.env },
      detached: true,
    });
    let all = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        all += chunk;
      });
    }
    return { child, output: () => all, done: new Promise((done) => child.on('close', (code) => done({ code, all }))) };
  }

  /** The verdict. Its exit code must agree with it. */
  check(...args) {
    const verdict = this.json('check', ...args);
    if (verdict.code !== (verdict.allowed ? 0 : 1))
      throw new Error(`check exited with ${verdict.code}: ${JSON.stringify(verdict)}`);
    return verdict;
  }

  record(id = 'AC-1', command = 'grep fixed app.txt', type = 'test', ...flags) {
    return this.fable('add-evidence', '-c', id, '-t', type, '--command', command, ...flags);
  }

  prove(id = 'AC-1', type = 'test') {
    return idIn(this.ok('add-evidence', '-c', id, '-t', type, '--command', 'grep fixed app.txt'));
  }

  write(files) {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), content);
      if (typeof content === 'string' && content.startsWith('#!')) chmodSync(this.path(file), 0o755);
    }
    return this;
  }

  plan(...lines) {
    return this.write({ [PLAN]: planText(...lines) });
  }

  configure(config) {
    return this.write({ '.fable/config.json': JSON.stringify({ ...INIT_CONFIG, ...config }) });
  }

  read(file) {
    return readFileSync(this.path(file), 'utf8');
  }

  has(file) {
    return existsSync(this.path(file));
  }

  remove(file) {
    rmSync(this.path(file), { recursive: true });
  }

  commit(...flags) {
    this.git('add', '-A');
    this.git('commit', '-qm', `Commit ${Math.random()}`, ...flags);
    return this;
  }

  addRemote() {
    const remote = new Sandbox(scratchFolder('remote.git'));
    remote.git('init', '-q', '--bare', `--object-format=${this.git('rev-parse', '--show-object-format')}`);
    this.git('remote', 'add', 'origin', remote.dir);
    this.git('push', '-qu', 'origin', 'main');
    return remote;
  }

  clone(...flags) {
    const clone = new Sandbox();
    clone.git('clone', '-q', ...flags, flags.includes('--shared') ? this.dir : `file://${this.dir}`, '.');
    return clone;
  }

  tip() {
    return this.tryGit('rev-parse', '--verify', '--quiet', REF).stdout.trim();
  }

  /** What the store holds. A remote's store has commits of its own, also where it holds the same. */
  storeTree(ref = REF) {
    return this.tryGit('rev-parse', '--verify', '--quiet', `${ref}^{tree}`).stdout.trim();
  }

  storePaths(pattern = /./) {
    return this.tip()
      ? this.git('ls-tree', '-r', '--name-only', REF)
          .split('\n')
          .filter((path) => pattern.test(path))
      : [];
  }

  storeFile(path) {
    return this.must('git', ['cat-file', 'blob', `${REF}:${path}`]).bytes;
  }

  /** Rewrites files of the store behind the program's back. Null deletes one. */
  tamper(files) {
    const commands = Object.entries(files).flatMap(([path, content]) =>
      content === null
        ? [`D ${path}\n`]
        : [`M 100644 inline ${path}\ndata ${Buffer.byteLength(content)}\n`, content, '\n'],
    );
    const header = `commit ${REF}\ncommitter T <t@example.com> 1 +0000\ndata 0\n${this.tip() ? `from ${this.tip()}\n` : ''}`;
    this.must('git', ['fast-import', '--quiet'], {
      input: Buffer.concat([header, ...commands].map((part) => Buffer.from(part))),
    });
  }
}

/** A command that fails the first time, and passes from then on, on the same content. */
export function failsOnce(folder = scratchFolder('state')) {
  const marker = join(folder, 'ran');
  return `test -e ${marker} || { touch ${marker}; exit 1; }`;
}

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

/** For a test file that reads through isomorphic-git, which knows no reftable. */
export function keepRefsInFiles() {
  process.env.GIT_DEFAULT_REF_FORMAT = 'files';
}
