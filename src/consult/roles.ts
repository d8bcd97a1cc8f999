import * as z from 'zod/mini';
import type { AgentReview, Role } from '../core/model/consultation.js';
import { ASPECTS } from '../core/model/records.js';

export const isReview = (role: Role): boolean => role === 'adversarial_review' || role === 'review_diff';

/** A session may be resumed only in a role that does not judge its own work. */
export function mayResume(last: { role: Role; armed: boolean }, next: { role: Role; armed: boolean }): boolean {
  if (next.role === 'implement')
    return last.role === 'diagnose' || (last.role === 'implement' && !last.armed && next.armed);
  return next.role === 'adversarial_review' && last.role === 'adversarial_review';
}

const opinion = z.object({ verdict: z.enum(['pass', 'fail', 'unclear']), reason: z.string().check(z.minLength(1)) });
const finding = z.object({
  aspect: z.enum(ASPECTS),
  severity: z.enum(['blocking', 'minor']),
  file: z.nullable(z.string()),
  line: z.nullable(z.int()),
  message: z.string(),
});
export const reviewSchema: z.ZodMiniType<AgentReview> = z.object({
  summary: z.string(),
  intent: opinion,
  behaviour: opinion,
  safety: opinion,
  findings: z.array(finding),
});

export function reviewJsonSchema(): unknown {
  const { $schema: _, ...schema } = z.toJSONSchema(reviewSchema);
  return schema;
}

const VERDICT = `Give a verdict (pass, fail or unclear) with a reason on each of three things. Intent: does the change do what the plan and the brief ask, and no more? Behaviour: does it work, at its edges too, and do its tests really show its criteria? Safety: what could it break, lose or leak? List each finding with its file and line, as blocking or minor. Answer with one JSON object: {summary, intent: {verdict, reason}, behaviour: {…}, safety: {…}, findings: [{aspect, severity, file, line, message}]}.`;

export const DUTIES: Record<Role, string> = {
  adversarial_review: `You are reviewing a change that you did not write. Assume that it is wrong, and look for the input, the order of events or the missing test that shows it. Report only what you can point to. ${VERDICT}`,
  review_diff: `You are reviewing a diff that you did not write. Read it with the code around it. ${VERDICT}`,
  plan: 'Propose a plan for the goal in the brief, within the scope. Give the steps, the risks, and acceptance criteria of the form "- AC-1: Given …, when …, then …", each of which a test can observe.',
  diagnose:
    'Find the cause of the problem in the brief. Give the evidence for it with files and lines, what you ruled out, and the smallest fix.',
  implement:
    'Make the change that the brief asks for, with a test for each acceptance criterion. Never edit .fable/, the pipeline or the settings of a test runner, never delete, skip or loosen a test, and never run git fable approve. If the work cannot be done without that, stop and say so.',
};
