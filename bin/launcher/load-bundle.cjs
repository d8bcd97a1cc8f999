const { readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');
const { compileWithCache } = require('./bytecode-cache.cjs');

const loaded = new Map();

/** Runs a bundle of dist/ once, and returns its exports. The bundles that it requires are loaded the same way. */
function loadBundle(name, options) {
  if (loaded.has(name)) return loaded.get(name);
  const filename = join(__dirname, '..', '..', 'dist', name);
  const bytes = readFileSync(filename);
  const source = `(function (require, __filename, __dirname, module, exports) {${bytes}\n})`;
  const script = options.usesCache
    ? compileWithCache(source, filename, bytes, options.use)
    : new Script(source, { filename });
  const bundle = { exports: {} };
  const load = (id) => (id.startsWith('./') ? loadBundle(id.slice('./'.length), options) : require(id));
  script.runInThisContext()(load, filename, dirname(filename), bundle, bundle.exports);
  loaded.set(name, bundle.exports);
  return bundle.exports;
}

module.exports = { loadBundle };
