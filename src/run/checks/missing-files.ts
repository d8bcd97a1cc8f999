import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CONFIG_PATH, isFablePath } from '../../core/model/paths.js';
import { listSome } from '../../core/util/phrases.js';
import { decodeLoosely, escapeRegExp } from '../../core/util/text.js';
import type { Repo } from '../../git/repo.js';
import { joined } from '../../process/bounded-output.js';
import type { Execution } from './execute-check.js';

const ABOUT_A_MISSING_FILE =
  /ENOENT|no such file|not ?found|(?:cannot|can't|could not|couldn't|failed to|unable to) (?:find|open|load|read|resolve)|does(?: not|n't) exist|no module named/i;

/** How an error may name a file: whole, as an import with no extension, or as a folder on the way to another. */
function mentionOf(entry: string): RegExp {
  const name = escapeRegExp(basename(entry));
  const stem = /^(.+)\\\.(?:[cm]?[jt]sx?|json|py|rb)$/.exec(name)?.[1];
  if (entry.endsWith('/')) return new RegExp(`(?<![\\w.-])${name}[/\\\\]`);
  return new RegExp(`(?<![\\w.-])${name}(?![\\w-]|\\.\\w)${stem ? `|[/.'"]${stem}['"]` : ''}`);
}

/** What a failed run may have lacked: files that it names, which the checkout has only because git ignores them. */
export async function adviceOnMissingFiles(
  repo: Repo,
  workspace: string,
  { result, tests = [] }: Execution,
): Promise<string | undefined> {
  const lines = [decodeLoosely(joined(result.output)), ...tests.flatMap(({ message }) => message ?? [])]
    .flatMap((text) => text.split('\n'))
    .filter((line) => ABOUT_A_MISSING_FILE.test(line))
    .slice(0, 200)
    .map((line) => line.slice(0, 1000).replaceAll(workspace, ''));
  if (lines.length === 0 || !repo.places.root) return undefined;
  const ignored = await repo.git
    .in(repo.root)
    .fields(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const text = lines.join('\n');
  const missing = ignored.filter(
    (entry) => !isFablePath(entry) && !existsSync(join(workspace, entry)) && mentionOf(entry).test(text),
  );
  if (missing.length === 0) return undefined;
  const remedy = missing.every((entry) => entry.endsWith('/'))
    ? 'let "setup" make it, or a check that this one "needs",'
    : 'add it to "ignoredFiles"';
  return `It names ${listSome(missing)}, which git ignores, so the workspace lacks it: ${remedy} in ${CONFIG_PATH}`;
}
