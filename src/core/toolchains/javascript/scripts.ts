import { globMatcher } from '../../util/globs.js';
import { stepsOf, unquoted } from '../shared/command.js';
import type { PackageJson } from './manager.js';

type Scripts = PackageJson['scripts'];

/** A step of a script. One that calls another script has that script's steps. */
export interface ScriptStep {
  words: string[];
  called?: { name: string; steps: ScriptStep[] };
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

/** The steps of a script with its pre and post scripts. What only formats its output or hides its failure is left out. */
export function stepsOfScript(scripts: Scripts, name: string, args: readonly string[] = [], depth = 0): ScriptStep[] {
  return [`pre${name}`, name, `post${name}`].flatMap((part) => {
    const script = Object.hasOwn(scripts, part) ? [scripts[part], ...(part === name ? args : [])].join(' ') : '';
    return stepsOf(script)
      .filter(({ joiner }) => joiner !== '|' && joiner !== '||')
      .flatMap(({ words }): ScriptStep[] => {
        const at = Math.max(
          0,
          words.findIndex((word) => !/^\w+=|^cross-env$/.test(word)),
        );
        const calls = depth < MOST_DEPTH ? callsOf(words.slice(at), scripts) : undefined;
        const withVariables = (step: ScriptStep): ScriptStep =>
          at === 0
            ? step
            : {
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
  if (has('prettier')) return words.map((word) => (word === '--write' || word === '-w' ? '--check' : word));
  if (has('dprint') && has('fmt')) return words.map((word) => (word === 'fmt' ? 'check' : word));
  if ((has('oxfmt', 'sort-package-json') || (has('deno', 'cargo') && has('fmt'))) && !has('--check'))
    return [...words.filter((word) => !REWRITES.test(word)), '--check'];
  if (has('lint-staged', 'pretty-quick') || (has('git') && has('add', 'commit')) || (has('sed') && has('-i')))
    return undefined;
  return words.filter((word) => !REWRITES.test(word));
}
