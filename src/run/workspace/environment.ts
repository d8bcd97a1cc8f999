import { delimiter, isAbsolute, join, relative } from 'node:path';
import { detachedEnvironment } from '../../git/environment.js';
import type { Environment } from '../../git/git.js';
import { isInside } from '../../process/paths.js';

/** What an outer `npm run` or test runner says about its own package and folder. */
const OF_THE_CALLER =
  /^(?:npm_(?:package_|lifecycle_|command$|config_local_prefix$)|INIT_CWD$|OLDPWD$|NODE_TEST_CONTEXT$|VITEST|JEST_WORKER_ID$)/;
const SEARCH_PATHS = /^(?:PATH|NODE_PATH|PYTHONPATH|VIRTUAL_ENV|RUBYLIB|PERL5LIB|CLASSPATH|BUNDLE_GEMFILE)$/i;

/** The user's environment, with every way back to the user's checkout pointed at the workspace. */
export function workspaceEnvironment(
  checkout: string | undefined,
  workspace: string,
  withheld: readonly string[] = [],
): Environment {
  const moved = (path: string): string =>
    checkout && isAbsolute(path) && isInside(checkout, path) ? join(workspace, relative(checkout, path)) : path;
  const entries = Object.entries(detachedEnvironment())
    .filter(([name]) => !OF_THE_CALLER.test(name) && !withheld.includes(name))
    .map(([name, value]) => [
      name,
      SEARCH_PATHS.test(name) ? value?.split(delimiter).map(moved).join(delimiter) : value,
    ]);
  return { ...Object.fromEntries(entries), PWD: workspace };
}
