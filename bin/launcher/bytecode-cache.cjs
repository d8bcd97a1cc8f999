// Compiling a bundle takes longer than running it, so its bytecode is kept in the user's cache folder.
// The cache only saves time: if anything about it fails, the bundle is compiled from its source.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');
const { cacheFolder, makeFolder } = require('../../dist/cache-folder.cjs');

const CHECKSUM_BYTES = 32;
const KEPT_MS = 30 * 24 * 3600 * 1000;

const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

/** V8 does not check bytecode: it would run that of another source of the same length, and crash on a damaged file. */
function read(path, key) {
  const bytes = fs.readFileSync(path);
  const bytecode = bytes.subarray(CHECKSUM_BYTES);
  if (!sha256(key, bytecode).equals(bytes.subarray(0, CHECKSUM_BYTES))) throw new Error('The bytecode is damaged');
  return bytecode;
}

function compileAll(source, filename) {
  const { setFlagsFromString } = require('node:v8');
  // V8 normally compiles a function when it is first called, and the bytecode would then contain almost none.
  setFlagsFromString('--no-lazy');
  try {
    return new Script(source, { filename });
  } finally {
    setFlagsFromString('--lazy');
  }
}

function removeOldFiles(folder) {
  for (const name of fs.readdirSync(folder)) {
    const path = join(folder, name);
    if (name !== '.gitignore' && fs.statSync(path).mtimeMs < Date.now() - KEPT_MS) fs.rmSync(path, { force: true });
  }
}

function compileAndWrite(source, filename, folder, key) {
  makeFolder(folder, 0o700);
  // The folder may be inside a checkout, where it must not become part of the change.
  fs.writeFileSync(join(folder, '.gitignore'), '*\n');
  const script = compileAll(source, filename);
  const bytecode = script.createCachedData();
  const temporary = join(folder, `${key}.${process.pid}`);
  fs.writeFileSync(temporary, Buffer.concat([sha256(key, bytecode), bytecode]));
  fs.renameSync(temporary, join(folder, key));
  removeOldFiles(folder);
  return script;
}

function ifPossible(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Returns undefined if the cache can be neither read nor written. */
exports.compileWithCache = (source, filename, fileBytes) => {
  const folder = ifPossible(() => join(cacheFolder(), 'bytecode'));
  const runtime = [process.version, process.platform, process.arch, process.execArgv, process.env.NODE_OPTIONS];
  const key = sha256(JSON.stringify([runtime, filename]), fileBytes).toString('hex');
  return (
    ifPossible(() => new Script(source, { filename, cachedData: read(join(folder, key), key) })) ??
    ifPossible(() => compileAndWrite(source, filename, folder, key))
  );
};
