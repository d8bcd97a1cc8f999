// Vitest starts a fresh worker for each test file. What stays is its server, with the files that it has transformed.
const { subscribe } = require('node:diagnostics_channel');
const { once } = require('node:events');
const { Session } = require('node:inspector');
const { fileURLToPath, pathToFileURL } = require('node:url');

/** The files of all the modules that this thread has loaded. */
function loadedFiles() {
  const [session, files] = [new Session(), []];
  session.connect();
  session.on(
    'Debugger.scriptParsed',
    ({ params: { url } }) => url.startsWith('file:///') && files.push(fileURLToPath(url)),
  );
  session.post('Debugger.enable');
  session.disconnect();
  return files;
}

/** With any of these, something of one run would be left for the next. */
function leavesState({ globalSetup = [], browser, typecheck, coverage, isolate, pool, poolOptions }) {
  return (
    globalSetup.length > 0 ||
    [browser, typecheck, coverage].some((feature) => feature?.enabled) ||
    !['forks', 'threads'].includes(pool) ||
    [isolate, poolOptions?.[pool]?.isolate].includes(false)
  );
}

/** A plugin compiles such a file, and may put into it what it has read from another, as Vue does with types. */
function hasPluginFile({ vite }) {
  const graphs = vite.environments ? Object.values(vite.environments) : [vite];
  const paths = graphs.flatMap(({ moduleGraph }) => [...moduleGraph.fileToModulesMap.keys()]);
  return paths.some((path) => /\.(?![cm]?[jt]sx?$|json$)\w+$/.test(path) && !path.includes('/node_modules/'));
}

/** Threads start faster than processes, and nobody reads the places of a mutant's failures. */
function quickWay({ reporter, ...options }) {
  const reporters = [reporter ?? []].flat().filter((name) => name !== 'default');
  const withoutMaps = { name: 'git-fable', enforce: 'post', transform: (code) => ({ code, map: { mappings: '' } }) };
  return [
    { pool: 'threads', ...options, ...(reporters.length > 0 && { reporter: reporters }) },
    { plugins: [withoutMaps] },
  ];
}

module.exports = async (folder) => {
  const major = Number.parseInt(require(`${folder}/package.json`).version, 10);
  if (major < 3) throw new Error('A Vitest before version 3 cannot stay up');
  Object.assign(process.env, { TEST: 'true', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' });
  const children = new Set();
  subscribe('child_process', ({ process: child }) => children.add(child.once('exit', () => children.delete(child))));
  const { createVitest, parseCLI } = await import(pathToFileURL(`${folder}/dist/node.js`));
  /** By their options. */
  const servers = new Map();
  let loaded;

  async function serverFor({ exclude, ...given }, isQuick) {
    const key = JSON.stringify([exclude, given, isQuick]);
    if (servers.has(key)) return servers.get(key);
    const options = { ...given, cliExclude: exclude && [exclude].flat(), run: true, watch: false };
    const vitest = await createVitest('test', ...(isQuick ? quickWay(options) : [options]));
    const configs = [vitest, ...vitest.projects].map(({ vite }) => vite.config).filter(({ configFile }) => configFile);
    if (configs.length > 0)
      loaded ??= new Set([
        ...loadedFiles(),
        ...configs.flatMap(({ configFileDependencies }) => configFileDependencies),
      ]);
    servers.set(key, vitest);
    return vitest;
  }

  async function closeAll() {
    for (const vitest of servers.values()) await vitest.close();
    servers.clear();
  }

  async function run(args, changes, isQuick) {
    // A server has looked for the test files, and for what each import leads to.
    if (changes.some(({ isEdit }) => !isEdit)) await closeAll();
    for (const vitest of servers.values()) for (const { path } of changes) vitest.invalidateFile(path);
    const { filter, options } = parseCLI(['vitest', 'run', ...args]);
    const { testNamePattern, bail, ...lasting } = options;
    const vitest = await serverFor(lasting, isQuick);
    vitest.state.filesMap.clear();
    vitest.state.idMap.clear();
    delete vitest.configOverride.testNamePattern;
    if (testNamePattern !== undefined) vitest.configOverride.testNamePattern = new RegExp(testNamePattern);
    vitest.configOverride.bail = bail ?? vitest.config.bail;
    process.exitCode = 0;
    await vitest.start(filter).catch((error) => {
      if (error.code !== 'VITEST_FILES_NOT_FOUND') throw error;
    });
    const isLast = [vitest, ...vitest.projects].some((each) => leavesState(each.config) || hasPluginFile(each));
    if (isLast) await closeAll();
    // A worker that is still ending may hold a port. Vitest 3 waits for those itself, and keeps idle ones.
    const workers = [...children].filter((child) => major > 3 && child.spawnargs.at(-1).startsWith(folder));
    await Promise.all(workers.map((worker) => children.has(worker) && once(worker, 'exit')));
    return { exitCode: Number(process.exitCode), isLast, helpers: Array.from(children, ({ pid }) => pid) };
  }

  return { run, hasLoaded: (path) => loaded?.has(path) };
};
