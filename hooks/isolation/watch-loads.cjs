// git fable loads this into each Node process of a run. It logs source files that are read from the user's checkout.
// Reads are watched, and not `require`, because test runners and bundlers load modules in their own ways.
const fs = require('node:fs');
const { sep } = require('node:path');
const { fileURLToPath } = require('node:url');
// Deno obeys NODE_OPTIONS too, but it loads modules in another way, and lets no file be read unasked.
const { roots, own, escapeLog } = process.versions.deno ? {} : require('./watch-loads.json');

const { appendFileSync } = fs;
const realPath = fs.realpathSync.native;
const SOURCE = /\.(?:[cm]?[jt]sx?|vue|svelte)$/;
const NOT_THE_PROJECT = /(?:^|[/\\])(?:node_modules|site-packages)[/\\]|^\.(?:git|yarn|cache|npm|nvm|pnpm-store)[/\\]/;
const seen = new Set();

function note(file) {
  try {
    const path = file instanceof URL ? fileURLToPath(file) : file;
    if (!roots || typeof path !== 'string' || !SOURCE.test(path) || seen.has(path)) return;
    seen.add(path);
    const real = realPath(path);
    const root = !real.startsWith(own + sep) && roots.find((each) => real.startsWith(each + sep));
    if (root && !NOT_THE_PROJECT.test(real.slice(root.length + 1))) appendFileSync(escapeLog, `checkout\t${real}\n`);
  } catch {
    // The read itself reports what is wrong with the path.
  }
}

for (const [owner, name] of [
  [fs, 'readFileSync'],
  [fs, 'readFile'],
  [fs.promises, 'readFile'],
]) {
  owner[name] = new Proxy(owner[name], {
    apply(read, self, args) {
      note(args[0]);
      return Reflect.apply(read, self, args);
    },
  });
}
note(process.argv[1]);

if (process.argv.at(-1).startsWith('--git-fable-resident=')) require('./resident.cjs');
