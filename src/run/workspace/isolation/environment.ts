import { delimiter, isAbsolute } from 'node:path';
import { FORCED_VARIABLES } from '../../../core/toolchains/table.js';
import { detachedEnvironment } from '../../../git/environment.js';
import type { Environment } from '../../../git/git.js';
import type { WaysBack } from './ways-back.js';

/** What an outer `npm run` or test runner says about its own package and folder. */
const OF_THE_CALLER =
  /^(?:npm_(?:package_|lifecycle_|command$|config_local_prefix$)|INIT_CWD$|OLDPWD$|NODE_TEST_CONTEXT$|VITEST|JEST_WORKER_ID$)/;

/** Where tools keep their downloads and credentials. Pipelines often put these inside the checkout. */
const TOOL_STATE =
  /(?:^|_)(?:HOME|TE?MP(?:DIR)?|CERTS?|CA_BUNDLE|CREDENTIALS|KUBECONFIG|SOCK|GOPATH|BROWSERS_PATH|STORE_DIR)(?:_|$)|CACHE|^XDG_|^MAVEN_(?:CLI_)?OPTS$/i;

/** In a container the checkout is often `/app`, and so is the start of the app's routes. */
const URL_PATH = /(?:UR[LI]|HREF|ROUTE|BASE_?PATH|PUBLIC_PATH)$/i;

/** Each of these names one build or environment, which the checkout and every workspace would all write to. */
const SHARED_OUTPUT =
  /^(?:CARGO_(?:BUILD_)?TARGET_DIR|CARGO_BUILD_BUILD_DIR|UV_PROJECT_ENVIRONMENT|TOX_WORK_?DIR|PYTHONPYCACHEPREFIX|MIX_BUILD_(?:PATH|ROOT))$/;

/** The user's environment, with each path into a checkout pointed at the workspace, and no build shared with it. */
export function redirectedEnvironment(ways: WaysBack, withheld: readonly string[]): Environment {
  const redirected = (name: string, value: string): string => {
    if (name === 'HOME' || (URL_PATH.test(name) && /^\/[^/]*\/?$/.test(value))) return value;
    const applies = (within: string): boolean => !TOOL_STATE.test(name) || ways.isTracked(within);
    // The parts of a search path go first, because they may have spaces in them.
    const parts = value.split(delimiter).map((part) => (part.startsWith('//') ? part : ways.moved(part, applies)));
    return ways.movedInText(parts.join(delimiter), applies);
  };
  const entries = Object.entries(detachedEnvironment())
    .filter(([name]) => !OF_THE_CALLER.test(name) && !withheld.includes(name))
    .filter(([name, value = '']) => !(SHARED_OUTPUT.test(name) && isAbsolute(value)))
    // Windows spells it Path.
    .map(([name, value = '']) => [/^path$/i.test(name) && delimiter === ';' ? 'PATH' : name, redirected(name, value)]);
  // uv also installs while a check runs. Its hard links would let an experiment change the checkout's environment.
  return { UV_LINK_MODE: 'copy', ...Object.fromEntries(entries), ...FORCED_VARIABLES, PWD: ways.workspace };
}

export function foldersOf(searchPath: string | undefined): string[] {
  return searchPath ? searchPath.split(delimiter) : [];
}

export function prepended(folder: string, searchPath: string | undefined): string {
  return [folder, ...foldersOf(searchPath)].join(delimiter);
}
