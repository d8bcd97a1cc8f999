import { readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_POLICY } from '../core/model/policy.js';
import { loadShell } from '../core/toolchains/common/shell.js';
import type { Project } from '../core/toolchains/project.js';
import { LIMITS } from '../core/util/limits.js';
import { decodeLoosely } from '../core/util/text.js';
import type { Repo } from '../git/repo.js';
import { grammarFiles } from '../process/grammars.js';
import { runCommand } from '../process/run-command.js';

/** The checkout's files that a workspace would have, as detection sees them. */
export async function projectIn(repo: Repo): Promise<Project> {
  const { root } = repo;
  await loadShell(grammarFiles);
  const files = new Set(await repo.git.fields(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  const statOf = (path: string): Stats | undefined => statSync(join(root, path), { throwIfNoEntry: false });
  const isReadable = (stats: Stats | undefined): boolean =>
    stats?.isFile() === true && stats.size <= LIMITS.jsonFileBytes;
  const probe = {
    cwd: root,
    env: process.env,
    limits: DEFAULT_POLICY.limits,
    strictPipeline: false,
    timeoutSeconds: 10,
  };
  return {
    files,
    read: (path) => (files.has(path) && isReadable(statOf(path)) ? decodeLoosely(readFileSync(join(root, path))) : ''),
    hasFolder: (path) => statOf(path)?.isDirectory() === true,
    hasVariable: (name) => process.env[name] !== undefined,
    works: async (argv) => (await runCommand(argv, probe)).exitCode === 0,
  };
}
