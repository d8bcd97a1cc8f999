import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Sandbox, scratchFolder } from './sandbox.js';

/** A scratch home folder with files that must survive, for a test of destructive code. */
export function canaryHome() {
  const home = new Sandbox(scratchFolder('home')).write({
    '.gitconfig': readFileSync(join(process.env.HOME, '.gitconfig')),
    'Documents/thesis.txt': 'years of work',
    '.config/editor/settings': 'years of work',
  });
  const env = { HOME: home.dir, GIT_FABLE_CACHE: join(process.env.HOME, '.cache/git-fable') };
  return { home, env };
}

/** All that can be seen of the files below a folder. */
export function stateOf(folder) {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => !name.startsWith('.git/'))
      .map((name) => [name, lstatSync(join(folder, name))])
      .filter(([, stats]) => stats.isFile())
      .map(([name, { mode, uid, mtimeMs }]) => [name, [mode, uid, mtimeMs, readFileSync(join(folder, name), 'utf8')]]),
  );
}
