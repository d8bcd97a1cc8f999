import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withSetting } from '../git/environment.js';
import type { Environment } from '../git/git.js';
import type { Repo } from '../git/repo.js';

const REFUSE = 'echo "git fable: this consultation may not commit, push or move a branch." >&2; exit 1';
const HOOKS = {
  'pre-push': REFUSE,
  // `--no-verify` does not skip this one.
  'reference-transaction': `[ "$1" = prepared ] || exit 0\nif grep -Eq ' (HEAD|refs/(heads|tags)/.*)$'; then ${REFUSE}; fi`,
};

/**
 * Variables under which git refuses to commit in, or push from, one repository. Others, such as those that its tests
 * make, are not affected. It stops an agent's habits, not one that unsets them.
 */
export function denyGitWrites({ places }: Repo, folder: string): Environment {
  const hooks = join(folder, 'hooks');
  mkdirSync(hooks, { recursive: true });
  for (const [name, script] of Object.entries(HOOKS))
    writeFileSync(join(hooks, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const config = join(folder, 'gitconfig');
  writeFileSync(
    config,
    `[core]\nhooksPath = ${JSON.stringify(hooks)}\n[url "denied-by-git-fable://"]\npushInsteadOf = ""\n`,
  );
  const gitDir = places.commonDir.replaceAll('\\', '/').replace(/[*?[]/g, '\\$&');
  const inMainCheckout = withSetting({}, `includeIf.gitdir:${gitDir}.path`, config);
  return withSetting(inMainCheckout, `includeIf.gitdir:${gitDir}/.path`, config);
}
