// Tests that use the machine's packages say nothing about a version that the machine does not have.

import type { Case } from '../../change/case.js';
import { textIn } from '../../change/source-files.js';
import type { NamedCheck } from '../../core/model/checks.js';
import { CONFIG_PATH } from '../../core/model/paths.js';
import type { Policy } from '../../core/model/policy.js';
import { callOf } from '../../core/toolchains/common/command.js';
import { NOT_OURS } from '../../core/toolchains/subfolders.js';
import { runnerOf, toolchainsOf } from '../../core/toolchains/table.js';
import type { Dependency, Packages } from '../../core/toolchains/toolchain.js';
import { listSome, shellWord } from '../../core/util/phrases.js';
import { fileNameOf } from '../../core/util/source-text.js';
import { notRun } from '../../process/run-command.js';
import { textOf } from '../output.js';
import type { Workspace } from '../workspace/workspace.js';
import { type Execution, unstarted } from './execute-check.js';

const MOST_ASKED = 200;

/** The dependencies that the change adds, or asks for in another version. */
async function changedIn({ repo, change, position }: Case, packages: Packages, folder: string): Promise<Dependency[]> {
  const paths = change.changedFiles
    .map(({ path }) => path)
    .filter(
      (path) =>
        packages.manifest.test(path) && !NOT_OURS.test(path) && (path.startsWith(folder) || !path.includes('/')),
    );
  const listedIn = async (tree: string | undefined, path: string): Promise<Dependency[]> => {
    const text = tree && (await textIn(repo.objects, tree, path));
    // The tests will say what is wrong with a file that does not parse.
    return text
      ? Promise.resolve(packages.read(fileNameOf(path), text)).then(
          ({ dependencies }) => dependencies,
          () => [],
        )
      : [];
  };
  const changed = paths.map(async (path) => {
    const [before, after] = await Promise.all([listedIn(position.baseTree, path), listedIn(change.target.tree, path)]);
    return after.filter(({ name, spec }) => !before.some((old) => old.name === name && old.spec === spec));
  });
  return (await Promise.all(changed)).flat().slice(0, MOST_ASKED);
}

/** Undefined unless a check would run with other versions than the change names. It must then not run. */
export async function stoppedByVersions(
  current: Case,
  { setup = '' }: Policy,
  check: NamedCheck,
  workspace: Workspace,
): Promise<Execution | undefined> {
  if (check.type !== 'test' || current.position.baseTree === undefined) return undefined;
  const call = callOf(check.command, runnerOf(check));
  for (const { packages } of toolchainsOf(check)) {
    const { installed } = packages ?? {};
    if (!call || !packages || !installed || installed.installs.test(`${setup}\n${check.command}`)) continue;
    const wanted = await changedIn(current, packages, call.folder);
    if (wanted.length === 0) continue;
    const command = `cd ${shellWord(call.folder || '.')} && ${installed.command(call, wanted)}`;
    const result = await workspace.run(check.name, command, { timeoutSeconds: 60, isQuiet: true });
    const unmet = Array.from(textOf(result.output).matchAll(/^unmet (\d+) (\S*)/gm)).flatMap(([, at, found]) => {
      const { name, spec, isOptional } = wanted[Number(at)] as Dependency;
      return isOptional && !found ? [] : [`${name}${spec} (this machine has ${found || 'none'})`];
    });
    if (unmet.length > 0)
      return {
        ...unstarted({
          outcome: 'not-started',
          explanation: `could not start, because the change asks for ${listSome(unmet)}`,
          result: notRun('was not started'),
        }),
        advice: `Install that, or let "setup" in ${CONFIG_PATH} install the project's dependencies`,
      };
  }
  return undefined;
}
