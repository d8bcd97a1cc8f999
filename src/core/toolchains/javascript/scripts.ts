import { globMatcher } from '../../util/globs.js';
import { callOf } from '../common/command.js';
import { stepsOf, unquoted } from '../common/shell.js';
import type { PackageJson } from './manager.js';

type Scripts = PackageJson['scripts'];

/** A step of a script. One that calls another script has that script's steps. */
export interface ScriptStep {
  words: string[];
  called?: { name: string; steps: ScriptStep[] };
  /** For a script that cannot be taken apart, and so is called whole: the commands in it. */
  holds?: string[][];
}

const MOST_DEPTH = 6;

/** The scripts that a step starts, and the arguments that it passes on. */
function callsOf(words: readonly string[], scripts: Scripts): { names: string[]; args: string[] } | undefined {
  const [tool = '', ...rest] = words;
  if (/^(?:npm-run-all2?|run-[sp]|concurrently)$/.test(tool)) {
    const asked = rest
      .filter((word) => !word.startsWith('-'))
      .map((word) => unquoted(word).replace(/^(?:npm|pnpm|yarn|bun)(?::| run )/, ''));
    const matching = asked.map((glob) =>
      Object.keys(scripts).filter((name) => globMatcher([glob.replaceAll(':', '/')])(name.replaceAll(':', '/'))),
    );
    return matching.every((names) => names.length > 0) ? { names: matching.flat(), args: [] } : undefined;
  }
  const plain = rest.filter((word) => !/^(?:-s|--silent|--if-present)$/.test(word));
  const isExplicit = /^(?:run|run-script|--run)$/.test(plain[0] ?? '');
  const [name = '', ...args] = plain.slice(isExplicit ? 1 : 0);
  const canCall = /^(?:npm|pnpm|yarn)$/.test(tool) || (isExplicit && /^(?:bun|node)$/.test(tool));
  // npm keeps the options before `--` for itself, such as those that name workspaces.
  const isForTool =
    tool === 'npm' ? args.length > 0 && args[0] !== '--' : args.some((arg) => /^(?:-r|--recursive|--filter)/.test(arg));
  if (!canCall || isForTool || !Object.hasOwn(scripts, name)) return undefined;
  return { names: [name], args: args.filter((arg, at) => at > 0 || arg !== '--') };
}

/** A pipe into a formatter of TAP, or a last word that hides the failure. Neither belongs in a check. */
const DECORATION =
  /\s*\|\s*(?:tap[-_]?\w[\w-]*|faucet|tee|cat|tnyan|pino-pretty)\b[^&|;]*|\s*\|\|\s*(?:true|exit \d|:)\s*$/g;

/** Whether a script is more than commands joined by `&&`, or needs the variables that npm sets. */
function isOpaque(script: string): boolean {
  return /\$\{?npm_/.test(script) || stepsOf(script).some(({ joiner }) => !/^(?:&&|)$/.test(joiner));
}

/** A script's commands. A folder that it enters is left again, because each script starts where the package is. */
function commandsOf(script: string, isCalled: boolean): string[][] {
  const commands = stepsOf(script).map(({ words }) => words);
  const [[cd, folder = ''] = [], ...rest] = commands;
  if (cd === 'cd' && rest.length > 0 && rest.every(([tool = '']) => /^(?:npm|pnpm|yarn)$/.test(tool)))
    return rest.map(([tool = '', ...args]) => [
      tool,
      { npm: '--prefix', pnpm: '--dir', yarn: '--cwd' }[tool] ?? '',
      folder,
      ...args,
    ]);
  const entered = callOf(`${script} && x`)?.folder ?? '';
  return isCalled && entered !== '' ? [...commands, ['cd', entered.replace(/[^/]+/g, '..').slice(0, -1)]] : commands;
}

/** The steps of a script with its pre and post scripts. What only formats its output or hides its failure is left out. */
export function stepsOfScript(scripts: Scripts, name: string, args: readonly string[] = [], depth = 0): ScriptStep[] {
  const parts = [`pre${name}`, name, `post${name}`].map((part) =>
    Object.hasOwn(scripts, part)
      ? [scripts[part], ...(part === name ? args : [])].join(' ').replace(DECORATION, '')
      : '',
  );
  if (parts.some(isOpaque))
    return [
      {
        words: ['npm', 'run', name, ...(args.length > 0 ? ['--', ...args] : [])],
        holds: parts.flatMap(stepsOf).map(({ words }) => words),
      },
    ];
  return parts.flatMap((script, position) => {
    return commandsOf(script, depth > 0 || parts.slice(position + 1).some(Boolean)).flatMap((words): ScriptStep[] => {
      const at = Math.max(
        0,
        words.findIndex((word) => !/^\w+=|^cross-env$/.test(word)),
      );
      const calls = depth < MOST_DEPTH ? callsOf(words.slice(at), scripts) : undefined;
      const withVariables = (step: ScriptStep): ScriptStep =>
        at === 0
          ? step
          : {
              ...step,
              words: [...words.slice(0, at), ...step.words],
              called: step.called && { ...step.called, steps: step.called.steps.map(withVariables) },
            };
      return (
        calls?.names.map((called) =>
          withVariables({
            words:
              calls.names.length === 1 && /^(?:npm|pnpm|yarn|bun|node)$/.test(words[at] ?? '')
                ? words.slice(at)
                : ['npm', 'run', called],
            called: { name: called, steps: stepsOfScript(scripts, called, calls.args, depth + 1) },
          }),
        ) ?? [{ words }]
      );
    });
  });
}

/** The steps that really run, in their order. */
export const leavesOf = ({ words, called }: ScriptStep): string[][] =>
  called ? called.steps.flatMap(leavesOf) : [words];

const REWRITES =
  /^(?:--(?:write|fix|fix-dangerously|fix-suggestions|apply|apply-unsafe|unsafe|update-?[sS]napshots?))(?:=true)?$/;

/** The same step as one that only reports. Undefined if it has no such form. */
export function withoutRewriting(words: readonly string[]): string[] | undefined {
  const has = (...names: string[]): boolean => words.some((word) => names.includes(word));
  if (has('prettier'))
    return words.map((word) => (/^(?:--write(?:=true)?|-[lc]?w[lc]?)$/.test(word) ? '--check' : word));
  if (has('dprint') && has('fmt')) return words.map((word) => (word === 'fmt' ? 'check' : word));
  if ((has('oxfmt', 'sort-package-json') || (has('deno', 'cargo') && has('fmt'))) && !has('--check'))
    return [...words.filter((word) => !REWRITES.test(word)), '--check'];
  if (has('lint-staged', 'pretty-quick') || (has('git') && has('add', 'commit')) || (has('sed') && has('-i')))
    return undefined;
  return words.filter((word) => !REWRITES.test(word));
}

/** Whether a step, or anything that it calls, rewrites files in a way that cannot be turned off from outside. */
export function hidesRewriting({ holds = [], called }: ScriptStep): boolean {
  return holds.some(rewrites) || (called?.steps.some(hidesRewriting) ?? false);
}

export const rewrites = (words: readonly string[]): boolean => withoutRewriting(words)?.join(' ') !== words.join(' ');
