// The body of a function that a test file's realm runs. It makes the calls of a request, and writes what each gives.
// Before the first, Linux is told to end this process at any write, connection or new process.
const fs = host.getBuiltinModule('fs');
const { createContext, Script } = host.getBuiltinModule('vm');
const { setTimeout: sleep } = host.getBuiltinModule('timers/promises');
const { setTimeout: later, clearTimeout: cancel } = host.getBuiltinModule('timers');
const { hash } = host.getBuiltinModule('crypto');
const { performance } = host.getBuiltinModule('perf_hooks');
const { result } = load('values.js');

const { writeSync } = fs;
const { stringify } = JSON;
const [CALL_MS, SLICE_MS, FUNCTION_MS, MOST_SLOW] = [400, 100, 3000, 3];
const [SPARE_DESCRIPTORS, MORE_BYTES] = [32, 2 ** 30];
const ASKED_FOR_FOLDER = -1;
const SLOW = { end: 'slow' };
const read = (name) => JSON.parse(fs.readFileSync(`${folder}/${name}`, 'utf8'));

/**
 * The descriptors that Node itself writes to. A file or a connection that the project has opened is not among them.
 * A free number is, since nothing but an event or a pipe can be opened for writing from here on.
 */
function ownDescriptors() {
  const isOwn = (fd) =>
    !fs.existsSync(`/proc/self/fd/${fd}`) || /^(?:anon_inode|pipe):/.test(fs.readlinkSync(`/proc/self/fd/${fd}`));
  const count = Math.max(...fs.readdirSync('/proc/self/fd').map(Number)) + SPARE_DESCRIPTORS;
  return [1, 2, host.channel?.fd ?? 2, ...Array.from({ length: count }, (_, fd) => fd).filter(isOwn)];
}

/** Gives the function that ends the process, unless Linux refuses. */
function denyEffects(descriptors) {
  const { koffi: path, seccomp, start, allowing, end } = read('filter.json');
  const koffi = host.getBuiltinModule('module').createRequire(path)(path);
  const library = koffi.load(null);
  const [prctl, syscall] = [
    library.func('int prctl(int, long, long, long, long)'),
    library.func('long syscall(long, long, long, void *)'),
  ];
  const words = Uint32Array.from([
    ...start,
    ...descriptors.flatMap((fd) => allowing.map((word) => word ?? fd)),
    ...end,
  ]);
  const filter = Buffer.from(words.buffer);
  const pair = (first, second) => Buffer.from(BigUint64Array.of(BigInt(first), BigInt(second)).buffer);
  const [DATA, NO_CORE_DUMP, NO_NEW_PRIVILEGES, SET_FILTER, ALL_THREADS] = [2, 4, 38, 1, 1];
  // Node would hand its writes to a ring, where no filter sees them.
  if (host.env.UV_USE_IO_URING === '1') return undefined;
  const mostBytes = 1024 * Number(/VmData:\s*(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]) + MORE_BYTES;
  library.func('int setrlimit(int, void *)')(DATA, pair(mostBytes, mostBytes));
  prctl(NO_CORE_DUMP, 0, 0, 0, 0);
  const exit = library.func('void _exit(int)');
  const program = pair(words.length / 2, koffi.address(filter));
  return prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) === 0 && Number(syscall(seccomp, SET_FILTER, ALL_THREADS, program)) === 0
    ? exit
    : undefined;
}

function thrown(error) {
  const { name = '', message = String(error) } = Object(error);
  if (/^(?:Reference|Syntax)Error$/.test(name) && /is not defined|^fable/.test(message)) return { end: 'invalid' };
  if (/Maximum call stack|Invalid (?:string|array) length|allocation failed/.test(message)) return SLOW;
  return { end: 'threw', value: ['shown', `${name}: ${message}`.slice(0, 300)] };
}

class Caller {
  hits = new Set();
  /** What a call was given, and what it printed. */
  seen = [];

  constructor(names, values) {
    const see = (value) => this.seen.push(value) && value;
    Object.assign(this, { names: [...names, 'fableSee'], values: [...values, see] });
    globalThis.fableHit = (number) => this.hits.add(number);
    const here = host.cwd();
    for (const own of [host, globalThis.process ?? {}]) own.cwd = () => this.hits.add(ASKED_FOR_FOLDER) && here;
    for (const name of ['log', 'info', 'warn', 'error', 'debug']) console[name] = (...args) => this.seen.push(args);
    for (const stream of [host.stdout, host.stderr]) stream.write = (text) => this.seen.push(text);
  }

  /** A promise only where the call has given one. */
  once(code) {
    this.seen = [];
    const returned = (value) => ({ end: 'returned', value: result(value) });
    let call;
    try {
      call = Function(...this.names, `return ${code}`);
    } catch {
      return { end: 'invalid' };
    }
    try {
      const value = call(...this.values);
      if (typeof value?.then !== 'function') return returned(value);
      return new Promise((done) => {
        const timer = later(done, CALL_MS, SLOW);
        Promise.resolve(value)
          .then(returned)
          .catch(thrown)
          .then((outcome) => done({ ...outcome, isAsync: true }))
          .then(() => cancel(timer));
      });
    } catch (error) {
      return thrown(error);
    }
  }

  /** Yields each promise, and is given what it settles to. */
  *all(calls, write, progress) {
    const spent = new Map();
    for (; progress.at < calls.length; progress.at++) {
      const [entry, code, times] = calls[progress.at];
      const cost = spent.get(entry) ?? spent.set(entry, { ms: 0 }).get(entry);
      if (cost.ms > FUNCTION_MS || progress.slow.filter((each) => each === entry).length >= MOST_SLOW) {
        write({ end: 'skipped' });
        continue;
      }
      const [started, outcomes] = [performance.now(), []];
      this.hits.clear();
      while (outcomes.length < times && outcomes.at(-1)?.end !== 'slow') {
        const outcome = this.once(code);
        outcomes.push(outcome instanceof Promise ? yield outcome : outcome);
      }
      const [first, last] = [outcomes[0], outcomes.at(-1)];
      if (last.end === 'slow' && performance.now() - started > CALL_MS / 2) progress.slow.push(entry);
      const isSteady = last.end === 'slow' || outcomes.slice(1).every((each) => stringify(each) === stringify(first));
      // A test of it would pass only in this folder.
      const outcome = this.hits.delete(ASKED_FOR_FOLDER) ? { end: 'invalid' } : last;
      write(
        isSteady ? outcome : { end: 'unsteady' },
        [...this.hits].sort((a, b) => a - b),
        this.state(),
      );
      cost.ms += performance.now() - started;
      yield undefined;
    }
  }

  state() {
    try {
      return this.seen.length > 0 ? hash('md5', stringify(result(this.seen, true))).slice(0, 8) : '';
    } catch {
      return '';
    }
  }
}

/** Only a script's limit on time can end a loop. Setting one for each call would cost more than the calls. */
async function drive(caller, calls, write) {
  const progress = { at: 0, slow: [] };
  let [steps, step, settled] = [caller.all(calls, write, progress), {}, undefined];
  const slice = () => {
    const until = performance.now() + SLICE_MS;
    do [step, settled] = [steps.next(settled), undefined];
    while (!step.done && !step.value && performance.now() < until);
  };
  const [context, script] = [createContext({ slice }), new Script('slice()')];
  while (!step.done) {
    try {
      script.runInContext(context, { timeout: SLICE_MS + CALL_MS });
      settled = await step.value;
    } catch {
      write(SLOW);
      progress.slow.push(calls[progress.at++][0]);
      [steps, step, settled] = [caller.all(calls, write, progress), {}, undefined];
    }
  }
}

module.exports = async (getters) => {
  const names = [];
  const values = [];
  for (const [name, get] of Object.entries(getters))
    await get().then(
      (value) => names.push(name) && values.push(value),
      () => {},
    );
  const [calls, reply] = [read('request'), fs.openSync(`${folder}/reply`, 'a')];
  // A loader may still be writing to its cache.
  await sleep(20);
  for (const event of ['unhandledRejection', 'uncaughtException']) host.removeAllListeners(event).on(event, () => {});
  const caller = new Caller(names, values);
  const exit = denyEffects([reply, ...ownDescriptors()]);
  if (!exit) return;
  writeSync(reply, 'start\n');
  await drive(caller, calls, (outcome, hits = [], state = '') =>
    writeSync(reply, `${hits}\t${state}\t${stringify(outcome)}\n`),
  );
  // Vitest's worker must report to its server. Any other process may have timers left that would keep it alive.
  if (!globalThis.__vitest_worker__) exit(0);
};
