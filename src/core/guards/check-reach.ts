import type { Sources } from '../analysis/sources.js';
import { textOfFile } from '../analysis/sources.js';
import type { Check } from '../model/policy.js';
import { portablePath } from '../plan/criterion-mappings.js';
import { commandWords, loadShell } from '../toolchains/common/shell.js';
import { folderOf } from '../util/source-text.js';
import { escapeRegExp, jsonIfAny } from '../util/text.js';

/** The scripts, targets and files that the configured checks run, at the base. */
export interface Reach {
  /** Script names by the package.json that has them. */
  scripts: Map<string, Set<string>>;
  makeTargets: Set<string>;
  /** Files that a check runs as its program, or is given as its config. */
  files: Set<string>;
  /** Every command that a test check runs, directly or not. */
  testCommands: string;
}

export function jsonOf(text: string | undefined): Record<string, unknown> {
  return Object(jsonIfAny(text ?? '{}'));
}

export function scriptsOf(text: string | undefined): Map<string, string> {
  return new Map(Object.entries(Object(jsonOf(text).scripts)).map(([name, command]) => [name, String(command)]));
}

/** A target's prerequisites and recipe, with the variables that those use. */
export function makeRule(makefile: string | undefined, target: string): string {
  const text = makefile ?? '';
  const rules =
    text.match(
      new RegExp(
        `^(?:[^\\s:=#]+ )*${escapeRegExp(target.slice(0, 500))}(?: [^\\s:=]+)* *:(?!=).*(?:\\r?\\n(?:\\t.*)?$)*`,
        'gm',
      ),
    ) ?? [];
  const variables = [...rules.join('').matchAll(/\$[({](\w+)[)}]/g)].flatMap(
    ([, name]) => text.match(new RegExp(`^(?:export +)?${name?.slice(0, 500)} *[:?+]?=.*`, 'gm')) ?? [],
  );
  return [...rules, ...variables].join('\n');
}

const SCRIPT_RUNNER = /^(?:npm|pnpm|yarn|bun|turbo|nx|lerna|npm-run-all|run-[sp]|concurrently)$/;
const ACROSS_PACKAGES =
  /^(?:turbo|nx|lerna|workspaces?|-r|-w|-ws|-C|-F|--(?:recursive|workspaces?|filter|prefix|cwd|dir)(?:=.*)?)$/;
const INTERPRETER = /^(?:(?:ba|z|da)?sh|node|tsx|ts-node|python3?|ruby|perl|pwsh)$/;
const ABOUT_TESTS = /test|spec|check|verify|lint|e2e|cover|jest|mocha|playwright|\b(?:ci|run)\b/i;
const CONFIG_FLAG = /^(?:-c|--config(?:-file)?|--rcfile|--require|-r|--import|--loader)$/;

export async function reachOf(sources: Sources, checks: readonly Check[]): Promise<Reach> {
  const reach: Reach = { scripts: new Map(), makeTargets: new Set(), files: new Set(), testCommands: '' };
  if (checks.length > 0) await loadShell(sources.grammar);
  const followed = new Set<string>();
  const read = (path: string): Promise<string | undefined> => textOfFile(sources, 'before', path);

  async function followScripts(words: string[], folder: string, isTest: boolean): Promise<void> {
    const isWide = words.some((word) => ACROSS_PACKAGES.test(word));
    const manifests = isWide
      ? [...(await sources.listing('before')).keys()].filter((path) => /(?:^|\/)package\.json$/.test(path))
      : [`${folder}package.json`];
    const asked = words
      .slice(1, words.includes('--') ? words.indexOf('--') : undefined)
      .map((word) => word.replace(/^npm:/, '').replace(/^(?:t|tst)$/, 'test'));
    const isAsked = (name: string): boolean =>
      asked.some((word) => word === name || (word.endsWith('*') && name.startsWith(word.replace(/\*+$/, ''))));
    for (const manifest of manifests) {
      const scripts = scriptsOf(await read(manifest));
      const known = reach.scripts.get(manifest) ?? new Set();
      reach.scripts.set(manifest, known);
      for (const name of [...scripts.keys()].filter((own) => isAsked(own) && !followed.has(`${own} ${manifest}`))) {
        followed.add(`${name} ${manifest}`);
        // Its pre and post scripts can affect its run. What those call, such as a linter, runs no test.
        for (const part of [name, `pre${name}`, `post${name}`]) known.add(part);
        await follow(scripts.get(name) ?? '', folderOf(manifest), isTest);
      }
    }
  }

  async function followTarget(target: string, isTest: boolean): Promise<void> {
    if (reach.makeTargets.has(target)) return;
    reach.makeTargets.add(target);
    const [head = '', ...recipe] = makeRule(await read('Makefile'), target).split('\n');
    for (const other of head.split(':')[1]?.match(/\S+/g) ?? []) await followTarget(other, isTest);
    await follow(recipe.join('\n').replace(/\$\(MAKE\)/g, 'make'), '', isTest);
  }

  async function followFile(path: string, isTest: boolean): Promise<void> {
    const text = !reach.files.has(path) ? await read(path) : undefined;
    if (text === undefined) return;
    reach.files.add(path);
    if (/^#!.*sh\b/.test(text) || path.endsWith('.sh')) await follow(text, '', isTest);
  }

  async function follow(command: string, start: string, isTest: boolean): Promise<void> {
    if (isTest) reach.testCommands += `${command}\n`;
    // In a command with several steps, a program such as the build is the project's own code, and changes may edit it.
    const isWhole = !/&&|[;\n]/.test(command.trim());
    let folder = start;
    for (const all of commandWords(command)) {
      const words = all.map((word) => word.replace(/^[@-](?=\w{3})/, '')).filter((word) => !/^\w+=/.test(word));
      const pathOf = (word: string | undefined): string => folder + portablePath(word ?? '');
      const runner = words.findIndex((word) => SCRIPT_RUNNER.test(word));
      if (words[0] === 'cd') folder = `${pathOf(words[1]).replace(/\/$/, '')}/`;
      else if (runner >= 0) await followScripts(words.slice(runner), folder, isTest);
      else if (words[0] === 'make') for (const word of words.slice(1)) await followTarget(word, isTest);
      const program = INTERPRETER.test(words[0] ?? '')
        ? words.slice(1).find((word) => !word.startsWith('-'))
        : words[0];
      const configs = words.flatMap((word, at) =>
        CONFIG_FLAG.test(words[at - 1] ?? '') ? [word] : (/^--config=(.+)/.exec(word)?.slice(1) ?? []),
      );
      for (const word of [program, ...configs])
        if (word && /[./]/.test(word) && ((isWhole && isTest) || ABOUT_TESTS.test(word)))
          await followFile(pathOf(word), isTest);
    }
  }

  // Tests go first, so that what they share with another check counts as theirs.
  for (const { type, command } of checks.toSorted((a, b) => Number(b.type === 'test') - Number(a.type === 'test')))
    if (type !== 'smoke') await follow(command, '', type === 'test');
  return reach;
}
