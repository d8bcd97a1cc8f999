import type { Change } from '../model/change.js';
import { badInput } from '../model/errors.js';
import { type Line, linesOf, type Plan, qualifiedId } from '../model/plan.js';
import { clip, listSome } from '../util/phrases.js';
import { idNumber, isAt, isDerived, parseAddress } from './ids.js';
import { openPlans } from './open-lines.js';

const PLAN_FIRST = 'git fable plan "<goal>"';

/** The line that `AC-5` or `<slug>/AC-5` means. Where plans share an id, a bare one means the open line. */
export function findLine({ plans, openLines }: Change, asked: string): Line {
  const address = parseAddress(asked);
  const all = linesOf(plans);
  const matches = address ? all.filter((line) => isAt(address, line)) : [];
  const open = matches.filter((line) => openLines.includes(line));
  const [line, rival] = open.length > 0 ? open : matches;
  if (line && !rival) return line;
  if (line)
    throw badInput(`${line.id} is in more than one plan.`, `name one of: ${matches.map(qualifiedId).join(', ')}`);
  if (all.length === 0) throw badInput(`Unknown line "${clip(asked, 60)}": there is no plan.`, PLAN_FIRST);
  const known =
    openLines.length > 0
      ? ` The open lines are ${listSome(
          openLines.map(({ id }) => id),
          8,
        )}.`
      : '';
  throw badInput(`Unknown line "${clip(asked, 60)}".${known}`, 'git fable status');
}

export function highestNumber({ lines }: Plan): number {
  return lines.reduce((most, { id }) => (isDerived(id) ? most : Math.max(most, idNumber(id))), 0);
}

/** Ids only grow, so of several plans the one with the highest is the latest. */
export function latestPlan(plans: readonly Plan[]): Plan | undefined {
  return plans.toSorted((a, b) => highestNumber(a) - highestNumber(b)).at(-1);
}

/** The plan with a slug or, with none asked for, the one that the change is about. */
export function findPlan(change: Change, slug: string | undefined): Plan {
  const plan =
    slug === undefined ? latestPlan(openPlans(change)) : change.plans.find((candidate) => candidate.slug === slug);
  if (plan) return plan;
  if (slug === undefined) throw badInput('This change has no plan.', PLAN_FIRST);
  throw badInput(`There is no line or plan "${clip(slug, 60)}".`, 'git fable status');
}
