// Projects that are not at the repository's root, such as backend/ and frontend/.

import { OUT_DIR } from '../model/paths.js';
import { unique } from '../util/collections.js';
import type { Found, Project } from './project.js';

// Only folders whose names need no quotes in any shell.
const IN_FOLDER =
  /^(\w[\w.-]*(?:\/\w[\w.-]*)?)\/(?:package\.json|pyproject\.toml|setup\.py|requirements\.txt|go\.mod|Cargo\.toml|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/;
const NOT_OURS =
  /(?:^|\/)(?:node_modules|vendor|third_party|examples?|samples?|docs?|tests?|testdata|_*fixtures?_*|templates?)(?:\/|$)/i;
const MOST_FOLDERS = 10;

/** The outermost folders with a manifest, up to two deep. None if the root installs them, or if there are too many. */
export function projectFolders({ files, read }: Project): string[] {
  if (files.has('pnpm-workspace.yaml') || /"workspaces"\s*:/.test(read('package.json'))) return [];
  const all = unique([...files].flatMap((file) => IN_FOLDER.exec(file)?.[1] ?? [])).filter(
    (folder) => !NOT_OURS.test(folder),
  );
  const outermost = all.filter((folder) => !all.some((other) => folder.startsWith(`${other}/`)));
  return outermost.length > MOST_FOLDERS ? [] : outermost.sort();
}

export function outside(project: Project, folders: readonly string[]): Project {
  const isBelow = (file: string): boolean => folders.some((folder) => file.startsWith(`${folder}/`));
  return { ...project, files: new Set([...project.files].filter((file) => !isBelow(file))) };
}

export function within(project: Project, folder: string): Project {
  const prefix = `${folder}/`;
  return {
    files: new Set([...project.files].flatMap((file) => (file.startsWith(prefix) ? [file.slice(prefix.length)] : []))),
    read: (path) => project.read(prefix + path),
    // One environment at the root can serve them all.
    hasFolder: (path) => project.hasFolder(prefix + path) || project.hasFolder(path),
    works: project.works,
  };
}

/** What was found in a folder, as commands that start at the root. */
export function runFrom(folder: string, { setup, checks, notes }: Found): Found {
  const up = folder.replace(/[^/]+/g, '..');
  const label = folder.replaceAll('/', '-').replace(/^_+/, '').slice(0, 50) || 'sub';
  const own = `${OUT_DIR}/${label}-`;
  return {
    setup: setup && `cd ${folder} && ${setup} && cd ${up}`,
    checks: checks.map(({ name, command, reports, ...rest }) => ({
      ...rest,
      name: `${label}-${name}`,
      command: `cd ${folder} && ${command.replaceAll(`${OUT_DIR}/`, `${up}/${own}`)}`,
      reports: reports?.map((glob) =>
        glob.startsWith(OUT_DIR) ? glob.replace(`${OUT_DIR}/`, own) : `${folder}/${glob}`,
      ),
    })),
    notes,
  };
}
