// Projects that are not at the repository's root, such as backend/ and frontend/.

import { OUT_DIR } from '../model/paths.js';
import { unique } from '../util/collections.js';
import { shellWord } from '../util/phrases.js';
import { fileNameOf, folderOf } from '../util/source-text.js';
import type { Found, FoundCheck, Project } from './project.js';
import type { Toolchain } from './toolchain.js';

/** Other people's code, and projects that serve as an example or as a test's input. */
export const NOT_OURS =
  /(?:^|\/)(?:node_modules|vendor|third_party|\.[^/]+|examples?|samples?|docs?|testdata|_*fixtures?_*|templates?)\//i;

export function outside(project: Project, folders: readonly string[]): Project {
  const isBelow = (file: string): boolean => folders.some((folder) => file.startsWith(`${folder}/`));
  return { ...project, files: new Set([...project.files].filter((file) => !isBelow(file))) };
}

export function within(project: Project, folder: string): Project {
  if (folder === '') return project;
  const prefix = `${folder.replace(/\/$/, '')}/`;
  return {
    files: new Set([...project.files].flatMap((file) => (file.startsWith(prefix) ? [file.slice(prefix.length)] : []))),
    read: (path) => project.read(prefix + path),
    // One environment at the root can serve them all.
    hasFolder: (path) => project.hasFolder(prefix + path) || project.hasFolder(path),
    works: project.works,
    hasVariable: (name) => project.hasVariable?.(name) === true,
  };
}

/** What was found in a folder, as commands that start above it. */
export function runFrom(folder: string, { setup, keep, checks, notes }: Found): Found {
  const up = folder.replace(/[^/]+/g, '..');
  const label =
    folder
      .replace(/[^\w.]+/g, '-')
      .replace(/^[\W_]+/, '')
      .slice(-40) || 'sub';
  const own = `${OUT_DIR}/${label}-`;
  const enter = `cd ${shellWord(folder.replace(/^-/, './-'))} && `;
  return {
    keep,
    setup: setup && `${enter}${setup} && cd ${up}`,
    checks: checks.map(({ name, command, reports, needs, ...rest }) => ({
      ...rest,
      name: `${label}-${name}`,
      needs: needs?.map((each) => `${label}-${each}`),
      command: enter + command.replaceAll(`${OUT_DIR}/`, `${up}/${own}`),
      reports: reports?.map((glob) =>
        glob.startsWith(OUT_DIR) ? glob.replace(`${OUT_DIR}/`, own) : `${folder}/${glob}`,
      ),
    })),
    notes: notes.map((note) => `${folder}: ${note}`),
  };
}

/** A command without what only chooses its report or measures coverage. */
const suiteOf = ({ command }: FoundCheck): string =>
  command.replace(
    /\S*\.fable\/out\/\S+| --coverage\S*|(?:npx --no-install|pnpm exec|yarn(?: run -B)?|\b(?:c8|nyc)) /g,
    '',
  );

/** One suite gets one check, and two checks that would have one name are numbered. */
export function together(found: readonly Found[]): Found {
  const used = found.filter(({ checks }) => checks.length > 0);
  const [taken, bySuite] = [new Set<string>(), new Map<string, string>()];
  const checks = used.flatMap((each) => {
    const names = new Map<string, string>();
    const fresh = each.checks.flatMap((check) => {
      const [stem, same] = [check.name.slice(0, 60), bySuite.get(suiteOf(check))];
      let name = same ?? stem;
      for (let number = 2; !same && taken.has(name); number++) name = `${stem}-${number}`;
      taken.add(name);
      bySuite.set(suiteOf(check), name);
      if (!names.has(check.name)) names.set(check.name, name);
      return same ? [] : [{ ...check, name }];
    });
    return fresh.map((check) =>
      check.needs ? { ...check, needs: check.needs.map((name) => names.get(name) ?? name) } : check,
    );
  });
  return {
    setup: unique(used.flatMap(({ setup }) => setup ?? [])).join(' && ') || undefined,
    keep: unique(used.flatMap(({ keep = [] }) => keep)),
    checks,
    notes: unique(found.flatMap(({ notes }) => notes)),
  };
}

/** A project inside a folder of tests is their input, unless it is that folder itself. */
const INSIDE_TESTS = /(?:^|\/)(?:tests?|__tests__|spec)\/[^/]+\//;

/** The outermost folders that need checks of their own. */
export function separateFolders(project: Project, toolchain: Toolchain): string[] {
  const marks = [...project.files].filter((file) => toolchain.projectFile.test(fileNameOf(file)));
  const isProject = marks.some((file) => !file.includes('/'));
  const separate = unique(marks.map(folderOf))
    .filter((folder) => folder !== '' && !NOT_OURS.test(folder) && !INSIDE_TESTS.test(folder))
    .map((folder) => folder.slice(0, -1))
    .filter((folder) => !isProject || toolchain.isSeparate?.(project, folder));
  return separate.filter((folder) => !separate.some((other) => folder.startsWith(`${other}/`))).sort();
}
