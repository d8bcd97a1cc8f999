import { EXIT_CODE } from '../model/runners.js';
import { listSome } from '../util/phrases.js';
import { ownSuites, recipeEntries } from './entries/own-suites.js';
import { type Found, type FoundCheck, NOTHING, type Project } from './project.js';
import { outside, runFrom, separateFolders, together, within } from './subfolders.js';
import { runnerOf, TOOLCHAINS } from './table.js';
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
  const all = each.flatMap(({ checks }) => checks);
  // A package's test script may only call another toolchain's runner, which has a check of its own.
  const isTwice = ({ runner, command }: FoundCheck): boolean => {
    const called = runner === EXIT_CODE && !command.includes('&&') ? runnerOf({ command }) : undefined;
    return called !== undefined && all.some((other) => other.runner === called.name);
  };
  const ofEntry = all.some(({ type }) => type === 'test') ? NOTHING : ownSuites(recipeEntries(project), []);
  const found = together([
    ...each.map((one) => ({ ...one, checks: one.checks.filter((check) => !isTwice(check)) })),
    ofEntry,
  ]);
  const unproving = ofEntry.checks.map(
    ({ command }) =>
      `"${command}" calls no runner that is known, so its check proves no criterion. To change that, give the check a report (git fable help config).`,
  );
  return { ...found, notes: [...found.notes, ...unproving, ...unrunNotes(project, found.checks)] };
}

export function unrunNotes(project: Project, checks: Parameters<typeof unrunTestFiles>[1]): string[] {
  const files = unrunTestFiles(project, checks);
  return files.length > 0 ? [`No check runs these test files: ${listSome(files, 10)}.`] : [];
}

/** How projects that no toolchain knows usually run their tests. */
const USUAL_COMMANDS: [file: string, mark: RegExp, command: string][] = [
  ['Makefile', /^test *:/m, 'make test'],
  ['Makefile', /^check *:/m, 'make check'],
  ['justfile', /^test\b/m, 'just test'],
  ['Rakefile', /\btest/i, 'rake test'],
  ['mix.exs', /./, 'mix test'],
  ['Package.swift', /./, 'swift test'],
  ['pubspec.yaml', /./, 'dart test'],
  ['build.sbt', /./, 'sbt test'],
  ['build.zig', /./, 'zig build test'],
];

export function checkToFillIn({ read }: Project): string {
  const command = USUAL_COMMANDS.find(([file, mark]) => mark.test(read(file)))?.[2] ?? '<runs your tests>';
  return `"checks": { "unit": { "type": "test", "command": "${command}", "reports": ["<the report that it writes>"] } }`;
}
