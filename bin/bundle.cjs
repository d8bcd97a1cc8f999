// Compiling a bundle takes longer than running it. The build leaves its bytecode beside it, for the Node
// that built it; any other Node compiles from source.
const { existsSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { Script } = require('node:vm');

const pathOf = (name) => join(__dirname, '..', 'dist', `${name}.cjs`);
const bytecodePathOf = (name) => `${pathOf(name)}.${process.version}-${process.platform}-${process.arch}.bytecode`;

function compile(name) {
  const cachedData = existsSync(bytecodePathOf(name)) ? readFileSync(bytecodePathOf(name)) : undefined;
  const source = `(function (require, __filename) {${readFileSync(pathOf(name), 'utf8')}\n})`;
  return new Script(source, { filename: pathOf(name), cachedData });
}

function run(name) {
  compile(name).runInThisContext()(createRequire(pathOf(name)), pathOf(name));
}

module.exports = { bytecodePathOf, compile, run };
