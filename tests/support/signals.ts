import { Sandbox } from './sandbox.js';

/** Runs the program, and signals its process group as a terminal would, just as git is started with some words. */
export function interruptedAt(box, words, args, { signal = 'INT', after = 'ready' } = {}) {
  const shim = new Sandbox();
  const [git, fired] = [box.must('which', ['git']).stdout.trim(), shim.path('fired')];
  const condition = `[ -e '${shim.path(after)}' ] && [ ! -e '${fired}' ]`;
  shim.write({
    ready: '',
    git: `#!/bin/sh\ncase "$*" in *'${words}'*) if ${condition}; then : >'${fired}'; kill -${signal} 0; fi;; esac\nexec '${git}' "$@"\n`,
  });
  const signalled = new Sandbox(box.dir);
  signalled.env = { ...box.env, PATH: `${shim.dir}:${process.env.PATH}` };
  return signalled.start(...args).done.then((result) => {
    if (!shim.has('fired')) throw new Error(`git was never started with "${words}"`);
    return result;
  });
}
