import { readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { OUT_DIR } from '../../core/model/paths.js';
import { portablePath } from '../../core/plan/criterion-mappings.js';
import { type ReportFile, TOO_LARGE } from '../../core/test-reports/read.js';
import { unique } from '../../core/util/collections.js';
import { globMatcher } from '../../core/util/globs.js';
import { LIMITS } from '../../core/util/limits.js';
import { isInside, realPath } from '../../process/paths.js';

export async function findFiles(cwd: string, pattern: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  const ignore = ['.git/**', ...(pattern.includes('node_modules') ? [] : ['**/node_modules/**'])];
  return (await glob(pattern, { cwd, dot: true, expandDirectories: false, followSymbolicLinks: false, ignore })).sort();
}

/** A link in the tree must not lead a glob out of the workspace, least of all for deleting. */
async function findInside(root: string, pattern: string): Promise<string[]> {
  return (await findFiles(root, pattern)).filter((name) =>
    isInside(root, realpathSync.native(dirname(join(root, name)))),
  );
}

/** Deletes what a check's report globs match, a committed report included, and returns the names. */
export async function deleteReports(
  root: string,
  patterns: readonly string[],
  links: readonly string[],
): Promise<string[]> {
  // The runner would write its report through such a link.
  const isReport = globMatcher([...patterns, `${OUT_DIR}/`]);
  const isOnTheWay = (link: string): boolean =>
    patterns.some((pattern) => portablePath(pattern).startsWith(`${link}/`)) &&
    !isInside(root, realPath(join(root, link)));
  const found = await Promise.all(patterns.map((pattern) => findInside(root, pattern)));
  const names = [...found.flat(), ...links.filter((link) => isReport(link) || isOnTheWay(link))];
  for (const name of names) rmSync(join(root, name), { force: true });
  return names;
}

export async function collectReports(
  root: string,
  patterns: readonly string[],
): Promise<{ files: ReportFile[]; problems: string[] }> {
  const matches = await Promise.all(patterns.map((pattern) => findInside(root, pattern)));
  const names = unique(matches.flat());
  const isTooLarge = (name: string): boolean => statSync(join(root, name)).size > LIMITS.reportBytes;
  return {
    files: names
      .filter((name) => !isTooLarge(name))
      .map((name) => ({
        name,
        bytes: readFileSync(join(root, name)),
        glob: patterns.find((_, index) => matches[index]?.includes(name)),
      })),
    problems: [
      ...patterns.filter((_, index) => matches[index]?.length === 0).map((pattern) => `${pattern} was not written`),
      ...names.filter(isTooLarge).map((name) => `${name} ${TOO_LARGE}`),
    ],
  };
}
