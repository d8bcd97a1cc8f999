// Which checks run on what the project's build makes.

import { entered, folderOf } from '../../util/source-text.js';
import { jsonIfAny } from '../../util/text.js';
import { callOf } from '../common/command.js';
import type { FoundCheck, Project } from '../project.js';
import { type Manager, packageJsonOf } from './manager.js';
import { membersOf } from './workspaces.js';

/** With these, a runner reads a sibling's source and not its build. */
const RESOLVES_SOURCES = /\balias\b|moduleNameMapper|tsconfigPaths|\bconditions\b/;
const TURBO_BUILD = /^.{0,20}\bturbo run [^&]*(?= && )/;
const BUILT = /^(?:dist|build|lib|out|cjs|esm)\//;

/** Whether a package is imported from files that are not there until it is built. */
function isBuilt(project: Project, folder: string): boolean {
  const { main, exports } = Object(jsonIfAny(project.read(`${folder}package.json`)));
  const targets = JSON.stringify([exports ?? main]).match(/(?<=")[^"*]+\.[cm]?[jt]sx?(?=")/g) ?? [];
  const isMissing = (target: string): boolean => !project.files.has(entered(folder, target).slice(0, -1));
  return targets.length > 0 && targets.every(isMissing);
}

/** Whether a test below a folder imports a file of a build by its path, or its own package by its name. */
function importsBuild(project: Project, folder: string, isTest: RegExp): boolean {
  const files = [...project.files].filter((file) => file.startsWith(folder));
  const { name } = packageJsonOf(project, folder);
  const isMissing = (path: string): boolean => {
    const [top] = (path.startsWith(folder) && BUILT.exec(path.slice(folder.length))) || [];
    return top !== undefined && !files.some((file) => file.startsWith(folder + top));
  };
  return files
    .filter((file) => isTest.test(file) || /(?:^|\/)tests?\/.*\.[cm]?[jt]s$/.test(file))
    .slice(0, 200)
    .some((file) =>
      Array.from(
        project.read(file).matchAll(/\b(?:from|import|require)\s*\(?["']([^"']+)/g),
        ([, each = '']) => each,
      ).some((module) => {
        const path = module.startsWith('.') ? entered(folderOf(file), module) : undefined;
        return module === name || path === folder ? isBuilt(project, folder) : path !== undefined && isMissing(path);
      }),
    );
}

function usesBuild(project: Project, check: FoundCheck, isTest: RegExp): boolean {
  const folder = callOf(check.command)?.folder ?? '';
  const settings = [...project.files].filter(
    (file) => /(?:^|\/)(?:vite(?:st)?|jest)\.config\.\w+$/.test(file) && folder.startsWith(folderOf(file)),
  );
  if (check.type === 'test' && settings.some((file) => RESOLVES_SOURCES.test(project.read(file)))) return false;
  const members = membersOf(project).map((member) => `${member}/`);
  const built = new Set(
    members.flatMap((member) => (isBuilt(project, member) ? [packageJsonOf(project, member).name] : [])),
  );
  const needsSibling = [folder, ...members.filter((member) => member.startsWith(folder))].some((each) => {
    const { dependencies, devDependencies } = packageJsonOf(project, each);
    return Object.keys({ ...dependencies, ...devDependencies }).some((name) => built.has(name));
  });
  return needsSibling || (check.type === 'test' && importsBuild(project, folder, isTest));
}

/** The same checks, with `needs` for each that runs on the build. One that started with the build no longer does. */
export function withBuildFirst(
  project: Project,
  manager: Manager,
  checks: readonly FoundCheck[],
  isTest: RegExp,
): FoundCheck[] {
  const hasBuilds = membersOf(project).some((folder) => 'build' in packageJsonOf(project, `${folder}/`).scripts);
  const ofTurbo = checks.flatMap(({ command }) => TURBO_BUILD.exec(command)?.[0] ?? [])[0];
  const command = ofTurbo ?? (hasBuilds ? manager.buildAll : undefined);
  const known = checks.find(({ type }) => type === 'build');
  const build: FoundCheck | undefined =
    known ?? (command ? { name: 'build', type: 'build', command, what: "the packages' builds" } : undefined);
  if (!build) return [...checks];
  const starts = [build.command, ...(ofTurbo && (!known || ofTurbo.endsWith(' run build')) ? [ofTurbo] : [])].map(
    (each) => `${each} && `,
  );
  const others = checks
    .filter((check) => check !== build)
    .map((check) => {
      const start = starts.find((each) => check.command.startsWith(each));
      const needsIt = start !== undefined || usesBuild(project, check, isTest);
      return needsIt ? { ...check, command: check.command.slice(start?.length), needs: [build.name] } : check;
    });
  if (others.some(({ needs }) => needs)) return [build, ...others];
  return [...checks];
}
