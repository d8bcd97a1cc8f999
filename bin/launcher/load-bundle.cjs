// Compiling a bundle takes longer than running it. The build leaves its bytecode beside it, for the Node
// that built it; any other Node compiles from source.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const pathOf = (name) => join(__dirname, '..', '..', 'dist', `${name}.cjs`);
const bytecodePathOf = (name) => `${pathOf(name)}.${process.version}-${process.platform}-${process.arch}.bytecode`;

function compile(name) {
  const cachedData = existsSync(bytecodePathOf(name)) ? readFileSync(bytecodePathOf(name)) : undefined;
  const source = `(function (require, __filename, module, exports) {${readFileSync(pathOf(name), 'utf8')}\n})`;
  return new Script(source, { filename: pathOf(name), cachedData });
}

const loaded = new Map();

/** Runs a bundle once, and returns its exports. The bundles that it asks for are loaded the same way. */
function run(name) {
  if (!loaded.has(name)) {
    const bundle = { exports: {} };

    const load = (id) => (/^\.\/.*\.cjs$/.test(id) ? run(id.slice('./'.length, -'.cjs'.length)) : require(id));
    compile(name).runInThisContext()(load, pathOf(name), bundle, bundle.exports);
    loaded.set(name, bundle.exports);
  }
  return loaded.get(name);
}

module.exports = { bytecodePathOf, compile, run };
