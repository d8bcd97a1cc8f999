import type { Toolchain } from '../toolchain.js';
import { components } from './components.js';
import { detectJavaScript, hasTestScript, TEST_FILE } from './detect.js';
import { language } from './language.js';
import { LAUNCHERS, packageJsonOf } from './manager.js';
import { packages, VERSIONS } from './packages.js';
import { RUNNERS, SETTINGS } from './runners.js';
import { leavesOf, stepsOfScript } from './scripts.js';
import { fanOutOf, membersOf } from './workspaces.js';

export const javascript: Toolchain = {
  name: 'npm',
  languages: [language, components],
  projectFile: /^(?:package\.json|deno\.jsonc?)$/,
  packageFile: /^package\.json$/,
  runnerFinds: (path, { read }) =>
    TEST_FILE.test(path) ||
    (/(?:^|\/)tests?\/.*\.[cm]?[jt]sx?$/.test(path) && /^\s*(?:it|test|describe)\(/m.test(read(path))),
  detect: detectJavaScript,
  isSeparate(outer, folder) {
    const steps = stepsOfScript(packageJsonOf(outer).scripts, 'test').flatMap(leavesOf);
    const isEntered = steps.some(
      (words) => (words[0] === 'cd' && words[1] === folder) || fanOutOf(outer, [], words)?.folders.includes(folder),
    );
    const isDeno = outer.files.has(`${folder}/deno.json`) && !outer.files.has('deno.json');
    return (
      !isEntered && !membersOf(outer).includes(folder) && (isDeno || hasTestScript(packageJsonOf(outer, `${folder}/`)))
    );
  },
  runners: RUNNERS,
  launchers: LAUNCHERS,
  readsItsSources: true,
  settings: SETTINGS,
  packages,
  versions: VERSIONS,
  // A build tool's cache can replay a pass that the files no longer give. A workspace has no use for hooks.
  variables: { TURBO_FORCE: 'true', NX_SKIP_NX_CACHE: 'true', WIREIT_CACHE: 'none', HUSKY: '0' },
};
