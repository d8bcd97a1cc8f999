import type { CheckType } from '../../model/evidence-types.js';
import { shellWord } from '../../util/phrases.js';
import { jsonIfAny } from '../../util/text.js';
import { stepsOf } from '../common/shell.js';
import { ownSuites, recipeEntries } from '../entries/own-suites.js';
import { type Found, type FoundCheck, hasFile, type Project } from '../project.js';
import { outside, runFrom, together, within } from '../subfolders.js';
import { withBuildFirst } from './builds.js';
import { type Manager, managerOf, type PackageJson, packageJsonOf } from './manager.js';
import { RUNNERS } from './runners.js';
import { checksOfScript, commandOf, type Package, suiteOf } from './script-checks.js';
import { hidesRewriting, leavesOf, rewrites, stepsOfScript } from './scripts.js';
import { type FanOut, fanOutOf, membersOf } from './workspaces.js';

export const TEST_FILE = /(?:[._-](?:test|spec)|(?:^|\/)(?:__tests__\/[^/]+|test-[^/]+|test))\.[cm]?[jt]sx?$/;

export function hasTestScript({ scripts }: PackageJson): boolean {
  return (
    Object.hasOwn(scripts, 'test') && !/no test specified|^(?:echo [^&|;]*|exit 0|true|)$/.test(scripts.test ?? '')
  );
}

/** Where no test script names a runner, the dependencies or the test files may still show a runner. */
function guessed(here: Package, manifest: PackageJson): Found[] {
  const { project } = here;
  const texts = [...project.files]
    .filter((file) => /(?:^|[/._-])tests?[/._-].*[jt]s$/.test(file))
    .slice(0, 200)
    .map(project.read);
  const isPresent = (name: string): boolean =>
    name === 'node:test' || name === 'bun'
      ? texts.some((text) => new RegExp(`["']${name.replace(/^bun$/, 'bun:test')}["']`).test(text))
      : name !== 'playwright' && name in { ...manifest.dependencies, ...manifest.devDependencies };
  const runner = RUNNERS.find(({ name }) => isPresent(name));
  if (!runner) return [];
  const notes = [`No test script names a runner, so ${runner.name} is a guess.`];
  return [{ checks: [suiteOf(runner, runner.start.split(' '), 'unit', here)], notes }];
}

function ofMember(
  project: Project,
  manager: Manager,
  folder: string,
  { script, command }: Omit<FanOut, 'folders'>,
): Found {
  const here = { project: within(project, folder), manager };
  const manifest = packageJsonOf(here.project);
  const isScript = script !== undefined && Object.hasOwn(manifest.scripts, script);
  const steps = isScript ? stepsOfScript(manifest.scripts, script, command.slice(1)) : [{ words: command }];
  const isIdle =
    script === 'test'
      ? !hasTestScript(manifest)
      : !isScript && script !== undefined && !RUNNERS.some(({ name }) => name === script);
  return runFrom(folder, together(isIdle ? [] : checksOfScript(steps, here)));
}

function ofMembers(project: Project, manager: Manager, fanOut: FanOut, before: readonly string[]): Found {
  const { checks, notes } = together(fanOut.folders.map((folder) => ofMember(project, manager, folder, fanOut)));
  return { checks: checks.map((check) => ({ ...check, command: [...before, check.command].join(' && ') })), notes };
}

/** Turborepo builds what a task depends on. A check that calls the runner itself must ask for that. */
function buildsFirst(project: Project, { exec }: Manager, words: readonly string[], task = ''): string[] {
  const { tasks, pipeline } = Object(jsonIfAny(project.read('turbo.json')));
  const needed: unknown[] = words.includes('turbo') ? [(tasks ?? pipeline)?.[task]?.dependsOn ?? []].flat() : [];
  const names = new Set(needed.map((name) => String(name).replace(/^\^/, '')).filter((name) => name !== task));
  return names.size > 0 ? [`${exec} turbo run ${[...names].map(shellWord).join(' ')}`] : [];
}

function testChecks(project: Project, manifest: PackageJson, manager: Manager): Found[] {
  const members = membersOf(project);
  const reached = new Set<string>();
  const here: Package = {
    project: outside(project, members),
    manager,
    elsewhere(words, before) {
      const fanOut = fanOutOf(project, members, words);
      const found =
        fanOut &&
        ofMembers(project, manager, fanOut, [...before, ...buildsFirst(project, manager, words, fanOut.script)]);
      if (
        !fanOut ||
        !found?.checks.some(({ runner }) => runner && (runner !== 'exit-code' || /test/.test(fanOut.script ?? '')))
      )
        return undefined;
      // A package that the script leaves out is left out on purpose.
      for (const folder of members) reached.add(folder);
      return found;
    },
  };
  const ofRoot = hasTestScript(manifest) ? checksOfScript(stepsOfScript(manifest.scripts, 'test'), here) : [];
  const settings = [...project.files].filter((file) => /^(?:vite(?:st)?|jest)\.(?:config|workspace)\./.test(file));
  const spansPackages =
    !hasFile(here.project, TEST_FILE) ||
    settings.some((file) => /\bprojects\b|workspace/.test(file + project.read(file)));
  const rootCoversAll =
    spansPackages && ofRoot.some(({ checks }) => checks.some(({ runner }) => runner && runner !== 'exit-code'));
  const folders = rootCoversAll ? [] : members.filter((folder) => !reached.has(folder));
  const ofRest = ofMembers(project, manager, { folders, script: 'test', command: ['test'] }, []);
  const found = [...ofRoot, ofRest];
  const hasRunner = found.some(({ checks }) => checks.some(({ runner }) => runner && runner !== 'exit-code'));
  if ((hasTestScript(manifest) && hasRunner) || (ofRest.checks.length > 0 && !hasFile(here.project, TEST_FILE)))
    return found;
  return [...guessed({ project: ofRest.checks.length > 0 ? here.project : project, manager }, manifest), ...found];
}

const SCRIPTS: [CheckType, string[]][] = [
  ['lint', ['lint']],
  ['build', ['build']],
  ['typecheck', ['typecheck', 'type-check', 'check-types', 'check:types', 'tsc']],
];

/** Whether a step runs a script of the workspace's packages that rewrites files. */
function rewritesElsewhere(project: Project, words: readonly string[]): boolean {
  const { folders = [], script = '' } = fanOutOf(project, membersOf(project), words) ?? {};
  const steps = folders.flatMap((folder) => stepsOfScript(packageJsonOf(project, `${folder}/`).scripts, script));
  return steps.some((step) => hidesRewriting(step) || leavesOf(step).some(rewrites));
}

function otherChecks(
  project: Project,
  { scripts }: PackageJson,
  manager: Manager,
  known: readonly FoundCheck[],
): Found {
  const notes: string[] = [];
  const checks = SCRIPTS.flatMap(([type, names]): FoundCheck[] => {
    const name = names.find((each) => Object.hasOwn(scripts, each));
    if (!name) return [];
    const step = { words: [...manager.run.split(' '), name], called: { name, steps: stepsOfScript(scripts, name) } };
    if (leavesOf(step).some((words) => rewritesElsewhere(project, words))) {
      notes.push(`"${step.words.join(' ')}" rewrites files in a package, so no check runs it.`);
      return [];
    }
    const command = commandOf(step, manager, notes);
    const isKnown = known.some(
      (check) => check.type === type && (check.command.endsWith(command) || check.command.endsWith(` ${name}`)),
    );
    const isInParts = step.called.steps.every((each) =>
      known.some((check) => check.type !== 'test' && check.command === commandOf(each, manager, [])),
    );
    return command === '' || isKnown || (isInParts && step.called.steps.length > 0)
      ? []
      : [{ name: type, type, command, what: `the ${name} script` }];
  });
  return { checks, notes };
}

async function denoChecks(project: Project, manager: Manager): Promise<Found[]> {
  const { parse } = await import('jsonc-parser');
  const task: unknown = parse(project.read('deno.json') || project.read('deno.jsonc'))?.tasks?.test;
  const script = typeof task === 'string' ? task : (Object(task).command ?? 'deno test');
  return hasFile(project, TEST_FILE) || task ? checksOfScript(stepsOf(String(script)), { project, manager }) : [];
}

/** Where a Makefile or a justfile calls the runner, its recipe stands in for the test script. */
function withRecipe(project: Project, manifest: PackageJson): PackageJson {
  const { entry, suites } = ownSuites(recipeEntries(project), RUNNERS);
  const isOwn = entry && (!hasTestScript(manifest) || manifest.scripts.test === entry.whole);
  if (!isOwn || suites.length === 0) return manifest;
  const test = suites.map(
    ({ lead, start, args }) => lead + [start.replace(/(?:\.\/)?node_modules\/\.bin\//g, ''), ...args].join(' '),
  );
  return { ...manifest, scripts: { ...manifest.scripts, test: test.join(' && ') } };
}

export async function detectJavaScript(project: Project): Promise<Found> {
  const manifest = withRecipe(project, packageJsonOf(project));
  const manager = managerOf(project, manifest);
  if (hasFile(project, /^deno\.jsonc?$/) && !hasTestScript(manifest))
    return together(await denoChecks(project, manager));
  const isBroken = jsonIfAny(project.read('package.json') || '{}') === undefined;
  const notes = isBroken ? ['package.json is not valid JSON, so nothing was read from it.'] : [];
  const tests = together(testChecks(project, manifest, manager));
  const found = together([tests, otherChecks(project, manifest, manager, tests.checks), { checks: [], notes }]);
  return { ...found, checks: withBuildFirst(project, manager, found.checks, TEST_FILE), setup: manager.setup };
}
