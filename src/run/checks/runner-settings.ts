import { existsSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import type { NamedCheck } from '../../core/model/checks.js';
import { type Call, callOf } from '../../core/toolchains/common/command.js';
import { runnerOf, toolchainsOf } from '../../core/toolchains/table.js';
import type { Runner } from '../../core/toolchains/toolchain.js';
import { fileNameOf, folderOf } from '../../core/util/source-text.js';
import { isInside, realPath } from '../../process/paths.js';
import { textIfAny } from '../workspace/isolation/manifests.js';
import type { Workspace } from '../workspace/workspace.js';

/** A file of settings without what it has for other tools. */
function partFor(runner: string, path: string, text: string): string {
  if (!/(?:pyproject\.toml|setup\.cfg|tox\.ini)$/.test(path))
    return text.replace(/"scripts": *\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\}/, '');
  return text
    .split(/^(?=\[)/m)
    .filter((section) => section.split('\n', 1)[0]?.includes(runner))
    .join('');
}

/** The texts of the files that set a check's runner up. */
export function settingsOf({ root, files }: Workspace, check: NamedCheck, runner: Runner, call: Call): string[] {
  const settings = toolchainsOf(check)
    .flatMap((toolchain) => toolchain.settings ?? [])
    .filter(({ command }) => command.test(check.command));
  return files
    .filter(
      ({ name }) =>
        call.folder.startsWith(folderOf(name)) && settings.some((each) => each.files.test(fileNameOf(name))),
    )
    .map(({ name }) => partFor(runner.name, name, textIfAny(join(root, name))));
}

/** The report that those settings have sent to a file of their own. One that the tree has is not this run's. */
export function divertedReport(workspace: Workspace, check: NamedCheck, output: () => string): string | undefined {
  const runner = runnerOf(check);
  const call = runner?.reportElsewhere && callOf(check.command, runner);
  const named = call && runner.reportElsewhere?.(output(), settingsOf(workspace, check, runner, call).join('\n'));
  const path = named && realPath(resolve(workspace.root, call.folder, named));
  if (!path || !existsSync(path) || !isInside(workspace.root, path)) return undefined;
  const name = relative(workspace.root, path).replaceAll(sep, '/');
  return workspace.files.some((file) => file.name === name) ? undefined : name;
}
