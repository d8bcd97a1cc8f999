// Compiling a bundle takes longer than running it, so its bytecode is kept in the user's cache folder.
// The cache only saves time: if anything about it fails, the bundle is compiled from its source.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');
const { cacheFolder, makeFolder } = require('../../dist/cache-folder.cjs');

const CHECKSUM_BYTES = 32;
const CANNOT_JUDGE = 2;
const KEPT_MS = 30 * 24 * 3600 * 1000;

const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

/** V8 does not check bytecode: it would run that of another source of the same length, and crash on a damaged file. */
function read(path, key) {
  const bytes = fs.readFileSync(path);
  const bytecode = bytes.subarray(CHECKSUM_BYTES);
  if (!sha256(key, bytecode).equals(bytes.subarray(0, CHECKSUM_BYTES))) throw new Error('The bytecode is damaged');
  return bytecode;
}

function removeOldFiles(folder) {
  for (const name of fs.readdirSync(folder)) {
    const path = join(folder, name);
    if (name !== '.gitignore' && fs.statSync(path).mtimeMs < Date.now() - KEPT_MS) fs.rmSync(path, { force: true });
  }
}

function write(script, folder, key) {
  makeFolder(folder, 0o700);
  // The folder may be inside a checkout, where it must not become part of the change.
  fs.writeFileSync(join(folder, '.gitignore'), '*\n');
  const bytecode = script.createCachedData();
  const temporary = join(folder, `${key}.${process.pid}`);
  fs.writeFileSync(temporary, Buffer.concat([sha256(key, bytecode), bytecode]));
  fs.renameSync(temporary, join(folder, key));
  removeOldFiles(folder);
}

function ifPossible(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** `use` names what the bundle is loaded for, such as a command. Each use has bytecode of its own. */
exports.compileWithCache = (source, filename, fileBytes, use) => {
  const folder = ifPossible(() => join(cacheFolder(), 'bytecode'));
  const runtime = [process.version, process.platform, process.arch, process.execArgv, process.env.NODE_OPTIONS];
  const key = sha256(JSON.stringify([runtime, filename, use]), fileBytes).toString('hex');
  const cachedData = ifPossible(() => read(join(folder, key), key));
  const script = new Script(source, { filename, cachedData });
  // V8 compiles a function when it is first called. After a real run the bytecode has those that matter, and no others.
  // Exit listeners run newest first here, so each bundle is saved under the V8 flags that it was loaded with.
  if (!cachedData || script.cachedDataRejected) {
    // Node warns of a leak at the eleventh listener.
    process.setMaxListeners(process.getMaxListeners() + 1);
    process.prependOnceListener('exit', (code) => code < CANNOT_JUDGE && ifPossible(() => write(script, folder, key)));
  }
  return script;
};
