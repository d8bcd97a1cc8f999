import { globMatcher } from '../../util/globs.js';
import { folderOf } from '../../util/source-text.js';
import { unquoted } from '../common/shell.js';
import type { Project } from '../project.js';
import { packageJsonOf } from './manager.js';

/** The folders of a workspace's packages. */
export function membersOf(project: Project): string[] {
  const { workspaces } = packageJsonOf(project);
  const list = /^packages:(.*(?:\r?\n(?![\w]).*)*)/m.exec(project.read('pnpm-workspace.yaml'))?.[1] ?? '';
  const ofPnpm =
    list
      .replace(/(?:^|\s)#.*/gm, '')
      .match(/(?<=^\s*- +|[[,]\s*)["']?[^\s,\]]+/gm)
      ?.map(unquoted) ?? [];
  const globs = [...(Array.isArray(workspaces) ? workspaces : workspaces.packages), ...ofPnpm];
  const isMember = globMatcher(globs.map((glob) => glob.replace(/^(!?)\.\//, '$1').replace(/\/$/, '')));
  return [...project.files]
    .filter((file) => file.endsWith('/package.json') && !file.includes('node_modules/'))
    .map((file) => folderOf(file).slice(0, -1))
    .filter(isMember)
    .sort();
}

/** A step that runs something in a workspace's packages. */
export interface FanOut {
  folders: string[];
  /** The script that it runs in each or, after `exec`, the command. */
  script: string | undefined;
  command: string[];
}

const FILTER = /^(?:-F|--filter|-w|--workspace|--scope|--include|-C|--dir|--prefix|--cwd|-p|--projects)$/;
const WITH_VALUE = /^--(?:(?:workspace-)?concurrency|jobs|reporter|exclude|ignore)$/;
const ACROSS = /^(?:-r|--recursive|--workspaces|-ws|workspaces|turbo|lerna|nx)$/;
const TOOL_WORD = /^(?:npm|npx|pnpm|yarn|bun|turbo|lerna|nx|run|run-many|recursive|workspaces|foreach|-t)$/;

export function fanOutOf(project: Project, members: readonly string[], step: readonly string[]): FanOut | undefined {
  if (!/^(?:npm|npx|pnpm|yarn|bun|turbo|lerna|nx)$/.test(step[0] ?? '')) return undefined;
  const words = step.flatMap((word) => (/^--?[\w-]+=/.test(word) ? word.split(/=(.*)/s, 2) : [word]));
  const filters: string[] = [];
  const rest: string[] = [];
  const isExec = (): boolean => rest[0] === 'exec' && rest.length > 1;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    const isFilter = (FILTER.test(word) && (step[0] !== 'yarn' || word !== '-p')) || (word === 'workspace' && at === 1);
    if (isExec() || words[at - 1] === '--') {
      rest.push(...words.slice(at));
      break;
    }
    if (isFilter) filters.push(unquoted(words[++at] ?? ''));
    else if (WITH_VALUE.test(word)) at++;
    else if (!word.startsWith('-') && !TOOL_WORD.test(word)) rest.push(word);
  }
  if (filters.length === 0 && !words.some((word) => ACROSS.test(word))) return undefined;

  const matches = (filter: string, folder: string): boolean => {
    const glob = filter.replace(/^!|\.{3}|[\^{}]/g, '').replace(/^\.\/|\/$/g, '');
    const { name } = packageJsonOf(project, `${folder}/`);
    return [folder, name, name.replace(/^@[^/]+\//, '')].some(globMatcher([glob]));
  };
  const [wanted, unwanted] = [
    filters.filter((each) => !each.startsWith('!')),
    filters.filter((each) => each.startsWith('!')),
  ];
  const named = wanted
    .map((filter) => filter.replace(/^\.\/|\/$/g, ''))
    .filter((folder) => project.files.has(`${folder}/package.json`));
  const folders = [...new Set([...members, ...named])].filter(
    (folder) =>
      // Dots bring in a package's dependencies or dependents, which may be any of the others.
      (wanted.length === 0 || wanted.some((filter) => filter.includes('...') || matches(filter, folder))) &&
      !unwanted.some((filter) => matches(filter, folder)),
  );
  const hasSeveralTasks = words.includes('turbo') && rest.length > 1 && !words.includes('--');
  if (folders.length === 0 || hasSeveralTasks) return undefined;
  return rest[0] === 'exec'
    ? { folders, script: undefined, command: rest.slice(1) }
    : { folders, script: rest[0], command: rest };
}
