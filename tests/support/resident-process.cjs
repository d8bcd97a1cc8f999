// Runs the built program again and again in one process, each time with modules of its own. See resident.ts.
const { openSync, readSync, writeSync } = require('node:fs');
const vm = require('node:vm');

const [bin, requestsPath, answersPath] = process.argv.slice(2);
const requests = openSync(requestsPath, 'r');
const answers = openSync(answersPath, 'w');

/** A library keeps no state of the program's, so it is loaded once. */
function loadedOnce(load) {
  let library;
  return (require, filename, module, exports) => {
    if (!library) load(require, filename, module, exports);
    library ??= module.exports;
    module.exports = library;
  };
}

const { Script } = vm;
const compiled = new Map();
vm.Script = class {
  constructor(source, options) {
    if (!compiled.has(options.filename)) {
      const load = new Script(source, options).runInThisContext();
      compiled.set(options.filename, options.filename.includes('/dist/lazy/') ? loadedOnce(load) : load);
    }
    this.runInThisContext = () => compiled.get(options.filename);
  }
};

function nextRequest() {
  const buffer = Buffer.allocUnsafe(2 ** 16);
  let bytes = Buffer.alloc(0);
  while (bytes.at(-1) !== 0x0a) {
    const size = readSync(requests, buffer);
    if (size === 0) process.exit(0);
    bytes = Buffer.concat([bytes, buffer.subarray(0, size)]);
  }
  return JSON.parse(bytes);
}

function serve() {
  const { cwd, env, args } = nextRequest();
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [process.execPath, bin, ...args];
  process.exitCode = undefined;
  for (const path of Object.keys(require.cache)) delete require.cache[path];
  // The program is done when a process of its own would end: when nothing is left to wait for.
  process.once('beforeExit', () => setImmediate(answer));
  require(bin);
}

function answer() {
  for (const listener of process.listeners('exit')) listener(process.exitCode);
  process.removeAllListeners('exit');
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners('error');
  writeSync(answers, Buffer.of(process.exitCode));
  serve();
}

serve();
