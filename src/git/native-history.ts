import { isZeroId } from '../core/model/target.js';
import { type Git, gitFailure, withConfig } from './git.js';
import type { History, LoggedCommit } from './history.js';
import { resolveName } from './refs.js';

const PLAIN_LOG = {
  'log.showSignature': 'false',
  'log.follow': 'false',
  'log.showRoot': 'true',
  'diff.relative': 'false',
};

/** `git log` of one path, newest first. */
async function logPath(git: Git, path: string, options: readonly string[]): Promise<LoggedCommit[]> {
  const format = ['-z', '--raw', '--no-abbrev', '--no-renames', '--no-color', '--encoding=UTF-8', '--format=%H'];
  const fields = await git.fields(withConfig(PLAIN_LOG, 'log', ...format, ...options, '--', path));
  const commits: LoggedCommit[] = [];
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at]?.trim() ?? '';
    if (!field.startsWith(':')) {
      if (field) commits.push({ oid: field, files: [] });
      continue;
    }
    const blob = field.split(' ')[3] ?? '';
    commits.at(-1)?.files.push({ path: fields[++at] ?? '', blob: isZeroId(blob) ? undefined : blob });
  }
  return commits;
}

export function nativeHistory(git: Git): History {
  return {
    resolve: (name) => resolveName(git, name),
    async mergeBase(a, b) {
      if (a === b) return a;
      const args = ['merge-base', a, b];
      const result = await git.attempt(args);
      if (!result.ok && result.exitCode !== 1) throw gitFailure(args, result.stderr);
      return result.ok ? result.stdout.toString().trim() : undefined;
    },
    range: (folder, base, tip) =>
      logPath(git, folder, ['--sparse', '--full-history', '--topo-order', tip, ...(base ? [`^${base}`] : [])]),
    lastChange: async (path, tip) => (await logPath(git, path, ['--max-count=1', tip]))[0]?.oid,
  };
}
