import type { CheckType } from '../../model/evidence-types.js';
import { EXIT_CODE } from '../../model/runners.js';
import { isPresent } from '../../util/collections.js';
import { callOf } from '../common/command.js';
import { stepsOf } from '../common/shell.js';
import type { Found, FoundCheck, Project } from '../project.js';
import { type Manager, standalone } from './manager.js';
import { RUNNERS, reportOf, type ScriptRunner } from './runners.js';
import { hidesRewriting, leavesOf, type ScriptStep, withoutRewriting } from './scripts.js';

export interface Package {
  project: Project;
  manager: Manager;
  /** The checks that a step stands for, if it runs something in other packages. `before` has the steps that it needs. */
  elsewhere?(words: readonly string[], before: readonly string[]): Found | undefined;
}

const runnerIn = (words: readonly string[]): ScriptRunner | undefined =>
  RUNNERS.find((runner) => callOf(words.join(' '), runner));

const LINTER = /\b(?:\w*lint(?:-cli2?)?|prettier|biome|xo|standard|knip|oxfmt|dprint|attw|cspell)\b/;
const TYPE_CHECKER = /\b(?:tsd|tstyche|flow|svelte-check)\b|\btsc\b.*--noEmit/;

/** The type of a step that only examines the code, so that the tests do not need it. */
function examinationOf(step: ScriptStep): CheckType | undefined {
  const name = step.called?.name ?? '';
  const leaves = leavesOf(step).map((words) => words.join(' '));
  if (
    /(?:^|[:_-])(?:type-?check|types?|typescript)(?:$|[:_-])|^(?:test|check|lint)[:_-]tsc$/.test(name) &&
    !/build|gen/.test(name)
  )
    return 'typecheck';
  if (leaves.length === 0) return undefined;
  if (leaves.every((leaf) => TYPE_CHECKER.test(leaf))) return 'typecheck';
  return /lint|^check(?::|$)/.test(name) || leaves.every((leaf) => LINTER.test(leaf) || TYPE_CHECKER.test(leaf))
    ? 'lint'
    : undefined;
}

/** A step as a command of its own. A script that would rewrite files is spelled out, in a form that only reports. */
export function commandOf(step: ScriptStep, manager: Manager, notes: string[]): string {
  if (hidesRewriting(step)) {
    notes.push(`"${step.words.join(' ')}" rewrites files, so no check runs it.`);
    return '';
  }
  const leaves = leavesOf(step);
  const safe = leaves.map(withoutRewriting);
  const isSame = safe.every((words, at) => words?.join(' ') === leaves[at]?.join(' '));
  if (isSame) return standalone(step.words, manager).replace(/^npm run\b/, manager.run);
  notes.push(`"${step.words.join(' ')}" rewrites files, so its check only reports what it would change.`);
  return safe
    .filter(isPresent)
    .map((words) => standalone(words, manager))
    .join(' && ');
}

/** The runner is called directly, not through the script: a change can edit package.json freely, but not policy. */
export function suiteOf(
  runner: ScriptRunner,
  words: readonly string[],
  name: string,
  { project, manager }: Package,
  /** The folder that earlier steps have entered. */
  folder = '',
): FoundCheck {
  const call = callOf(words.join(' '), runner);
  const strip = (text: string): string => (runner.replaced ? text.replace(runner.replaced, '') : text);
  const own = strip(call?.args.map((arg) => ` ${arg}`).join('') ?? '');
  const start = strip(call?.before ?? '').replace(/(?<=vitest(?:\.mjs)?)$/, ' run');
  const command =
    standalone(stepsOf(start)[0]?.words ?? [], manager).replace(/ \S+$/, (last) =>
      runner.lastOption ? ` ${runner.lastOption}${last}` : last,
    ) + runner.withReport(own, folder.replace(/[^/]+/g, '..') + reportOf(name), project);
  const reports = runner.extension ? [`${reportOf(name)}.${runner.extension}`] : undefined;
  return {
    name,
    type: 'test',
    runner: runner.name,
    command,
    reports,
    what: `${runner.name}, read as ${runner.format}`,
  };
}

/** Opens the calls of other scripts, as far as those lead to a runner or to other packages. */
function opened(steps: readonly ScriptStep[], here: Package): ScriptStep[] {
  const leadsOn = (words: string[]): boolean => Boolean(runnerIn(words) ?? here.elsewhere?.(words, []));
  return steps.flatMap((step) =>
    step.called && leavesOf(step).some(examinationOf(step) ? runnerIn : leadsOn)
      ? opened(step.called.steps, here)
      : [step],
  );
}

/**
 * Checks that together do all that a test script does. A linter or type checker gets a check of its own.
 * Any other step stays around the runners, because a check starts from a clean copy.
 */
export function checksOfScript(steps: readonly ScriptStep[], here: Package): Found[] {
  const own: Found = { checks: [], notes: [] };
  const found = [own];
  const before: string[] = [];
  let [suites, unclaimed] = [0, 0];
  let last: FoundCheck | undefined;
  const all = opened(steps, here);
  const lastSuite = all.findLastIndex((step) => !step.called && runnerIn(step.words));
  for (const [at, step] of all.entries()) {
    const runner = step.called ? undefined : runnerIn(step.words);
    const type = runner ? undefined : examinationOf(step);
    const others = type || step.called ? undefined : here.elsewhere?.(step.words, before);
    if (others) found.push(others);
    else if (runner) {
      last = suiteOf(
        runner,
        step.words,
        ++suites === 1 ? 'unit' : `suite-${suites}`,
        here,
        callOf([...before, 'x'].join(' && '))?.folder,
      );
      own.checks.push(Object.assign(last, { command: [...before, last.command].join(' && ') }));
    } else {
      const command = commandOf(step, here.manager, own.notes);
      if (command === '') continue;
      if (type)
        own.checks.push({
          name: type,
          type,
          command: [...before, command].join(' && '),
          what: 'a step of the test script',
        });
      else if (last && at > lastSuite && !/^(?:cd|export)$|build/.test(step.called?.name ?? step.words[0] ?? ''))
        last.command += ` && ${command}`;
      else {
        before.push(command);
        if (step.words[0] !== 'cd') unclaimed++;
      }
    }
    if (others || runner) unclaimed = 0;
  }
  if (unclaimed > 0) {
    own.checks.push({
      name: 'test',
      type: 'test',
      runner: EXIT_CODE,
      command: before.join(' && '),
      what: 'the test script, judged by its exit code',
    });
    if (!last && found.length === 1)
      own.notes.push(
        'The test script calls no runner that is known, so its check proves no criterion. To change that, give the check a report (git fable help config).',
      );
  }
  return found;
}
