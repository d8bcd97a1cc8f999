// Jest gives each test file its own globals and modules, and may run it in this process. So this process goes on only
// while the tests have left alone what all of them share.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const { tmpdir } = require('node:os');
const { dirname, join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const SHARED_MODULES =
  'assert buffer child_process console crypto dns events fs fs/promises http http2 https module net os path perf_hooks readline stream timers timers/promises tls url util worker_threads zlib';

/** Every value of Node's own modules and of their classes. A test that fails can leave a mock there. */
function sharedValues() {
  const valuesOf = (owner) =>
    Object.values(Object.getOwnPropertyDescriptors(owner)).map(({ value, get }) => get ?? value);
  const members = [...SHARED_MODULES.split(' ').map(require), process.stdout, process.stderr, process.stdin].flatMap(
    valuesOf,
  );
  const inner = members.flatMap((member) =>
    typeof member === 'function' && member.prototype ? valuesOf(member.prototype) : [],
  );
  return [...members, ...inner].filter((value) => typeof value === 'function');
}

function isSocket(fd) {
  try {
    return fs.fstatSync(Number(fd)).isSocket();
  } catch {
    // It was the listing's own.
    return false;
  }
}

/** What is still going on: timers, and servers or connections. */
const activity = () =>
  process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length +
  fs.readdirSync('/dev/fd').filter(isSocket).length;

/** Jest's cache goes by the path of its folder too, so it must see the one that the check's own run has filled. */
function withUsualCache(load) {
  const own = process.env.TMPDIR;
  const cache = fs.readdirSync(tmpdir()).find((name) => name.startsWith('jest_'));
  if (cache) process.env.TMPDIR = dirname(fs.realpathSync(join(tmpdir(), cache)));
  const loaded = load();
  process.env.TMPDIR = own;
  return loaded;
}

module.exports = async (folder) => {
  process.env.NODE_ENV ??= 'test';
  const near = (name, from) => createRequire(from).resolve(name);
  const cli = near('jest-cli', `${folder}/package.json`);
  const core = near('@jest/core', cli);
  const [{ buildArgv }, { runCLI }] = withUsualCache(() => {
    require(near('jest-config', core));
    // Before Jest 30 it is not exported.
    const inner = ['run.js', 'cli/index.js'].map((name) => join(dirname(cli), name)).find(fs.existsSync);
    return [require(inner ?? cli), require(core)];
  });
  const resolver = require(near('jest-resolve', core)).default;
  // It patches Node's modules when it is loaded.
  require(near('jest-runner', core));
  const [cwd, values] = [process.cwd(), sharedValues()];
  let idle;

  async function run(args) {
    idle ??= activity();
    resolver.clearDefaultResolverCache();
    const argv = await buildArgv(args);
    const { results, globalConfig } = await runCLI(argv, argv.projects ?? [cwd]);
    // Its reporter puts its own in their place.
    for (const stream of [process.stdout, process.stderr]) delete stream.write;
    for (let round = 0; round < 10 && activity() > idle; round++) await sleep(10);
    const now = sharedValues();
    const isAsItWas = now.length === values.length && now.every((value, at) => value === values[at]);
    // It keeps the types and the constant enums of files that it has compiled.
    const hasCompiler = Object.keys(require.cache).some((path) => path.includes('/ts-jest/'));
    return {
      exitCode: results.success ? 0 : globalConfig.testFailureExitCode,
      isLast:
        !isAsItWas || hasCompiler || activity() > idle || process.cwd() !== cwd || Boolean(globalConfig.globalSetup),
    };
  }

  return { run, hasLoaded: (path) => path in require.cache };
};
