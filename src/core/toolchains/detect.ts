import { listSome } from '../util/phrases.js';
import type { Found, Project } from './project.js';
import { outside, runFrom, separateFolders, together, within } from './subfolders.js';
import { TOOLCHAINS } from './table.js';
import type { Toolchain } from './toolchain.js';
import { unrunTestFiles } from './unrun-tests.js';

async function detectWith(toolchain: Toolchain, project: Project): Promise<Found> {
  const folders = separateFolders(project, toolchain);
  const found = [await toolchain.detect(outside(project, folders))];
  for (const folder of folders) {
    const inner = await detectWith(toolchain, within(project, folder));
    if (inner.checks.some(({ type }) => type === 'test')) found.push(runFrom(folder, inner));
  }
  return together(found);
}

/** The checks that a project appears to have, each with the report format that hides least. */
export async function detect(project: Project): Promise<Found> {
  const each: Found[] = [];
  for (const toolchain of TOOLCHAINS) each.push(await detectWith(toolchain, project));
  const found = together(each);
  return { ...found, notes: [...found.notes, ...unrunNotes(project, found.checks)] };
}

export function unrunNotes(project: Project, checks: Parameters<typeof unrunTestFiles>[1]): string[] {
  const files = unrunTestFiles(project, checks);
  return files.length > 0 ? [`No check runs these test files: ${listSome(files, 10)}.`] : [];
}
