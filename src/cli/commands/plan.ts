import { oneLine } from '../../core/render/plain-text.js';
import type { Style } from '../../core/render/style.js';
import { LIMITS } from '../../core/util/limits.js';
import { decodeLoosely } from '../../core/util/text.js';
import type { PlanResult } from '../../workflows/plan/plan.js';
import { define, type FableCommand } from '../command.js';
import { repeatable } from '../options.js';
import { type JsonFlag, nextLine, present, readStandardInput } from '../terminal.js';
import { addInitCommand } from './init.js';

function stepAfterPlan({ criteria, test_check, needs_init }: PlanResult): string {
  if (test_check) {
    const [first, second] = criteria.filter(
      ({ evidence_required, unchanged }) => evidence_required.includes('test') && !unchanged,
    );
    const write = !first ? '' : second ? `write a test with ${first.id} in its name, ` : 'write a test, ';
    return `${write}do the work, then: git fable verify`;
  }
  if (needs_init) return 'git fable init, which finds your test runner';
  return `do the work, then: git fable ${criteria.some(({ evidence_required }) => evidence_required.includes('diff')) ? 'verify' : 'check'}`;
}

function planCriteria(result: PlanResult, style: Style): (string | false)[] {
  const { outcome, goal, path, criteria, template, approval } = result;
  if (outcome === 'unchanged') {
    return [
      `This change already has a plan: plan unchanged. The old goal remains: ${oneLine(goal)}`,
      nextLine(style, `edit ${path}, replace it with --force, or start another with --new`),
    ];
  }
  return [
    `Generated ${criteria.length} acceptance criteria.`,
    `Plan: ${oneLine(path)}${template ? ` (${template} template: sharpen its criteria before you record evidence)` : ''}`,
    ...criteria.map(
      ({ id, description, evidence_required, unchanged }) =>
        `  ${style.bold(id)}  ${oneLine(description)} ${style.dim(`{${evidence_required.join(', ')}${unchanged ? ', unchanged' : ''}}`)}`,
    ),
    outcome === 'replaced' &&
      `It replaces the old plan${approval ? `, which had evidence: that is on record as ${approval}` : ''}.`,
    nextLine(style, stepAfterPlan(result)),
  ];
}

export function addPlanCommands(program: FableCommand): void {
  addInitCommand(program);

  define(program, 'plan [goal...]')
    .description(
      'Write the acceptance criteria for a goal, taken from the arguments, standard input or .fable/goal.md.',
    )
    .examples(
      'git fable plan "Fix the login redirect"',
      'git fable plan "Explain lockouts" --scenario "The login page says why. {test, screenshot}"',
    )
    .option('--scenario <text>', 'a real criterion, in place of a template (repeatable)', repeatable)
    .option('--force', "replace this change's plan")
    .option('--new', 'start another plan beside it')
    .action(async (words: string[], flags: { scenario?: string[]; force?: boolean; new?: boolean } & JsonFlag) => {
      const isPiped = words.length === 0 && !process.stdin.isTTY;
      const goal = isPiped ? decodeLoosely(await readStandardInput(4 * LIMITS.textCharacters)) : words.join(' ');
      const result = await (await import('../../workflows/plan/plan.js')).createPlan({
        ...flags,
        goal,
        scenarios: flags.scenario,
      });
      present(flags, result, (style) => planCriteria(result, style));
    });
}
