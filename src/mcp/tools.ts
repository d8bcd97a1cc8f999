import * as z from 'zod';
import { EFFORTS, ROLES } from '../core/model/consultation.js';
import { EVIDENCE_TYPES } from '../core/model/evidence-types.js';
import { isText } from '../core/model/record-view.js';
import { ASPECTS, REVIEW_VERDICTS } from '../core/model/records.js';
import { renderConsultation, renderHeadroom } from '../core/render/consult.js';
import { programOutput } from '../core/render/plain-text.js';
import { renderRecord } from '../core/render/records.js';
import { PLAIN } from '../core/render/style.js';
import { renderCheck, renderStatus } from '../core/render/verdict.js';
import { decodeLoosely } from '../core/util/text.js';
import { consult, headroom } from '../workflows/agents/consult.js';
import { check } from '../workflows/judge/check.js';
import { review } from '../workflows/judge/review.js';
import { addBlocker, listBlockers, resolveBlocker } from '../workflows/plan/blocker.js';
import { createPlan } from '../workflows/plan/plan.js';
import { addEvidence } from '../workflows/prove/add-evidence.js';
import { verify } from '../workflows/prove/verify.js';
import { writeReport } from '../workflows/read/report.js';
import { show } from '../workflows/read/show.js';
import * as results from './results.js';

export interface Call {
  signal: AbortSignal;
  progress(message: string): void;
}

export interface Tool<Input extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  input: Input;
  output: z.ZodObject;
  annotations: { readOnlyHint: boolean; destructiveHint: boolean; idempotentHint: boolean; openWorldHint: boolean };
  run(input: z.infer<z.ZodObject<Input>>, call: Call): Promise<{ value: object; text: string; isError?: boolean }>;
}

const tool = <Input extends z.ZodRawShape>(definition: Tool<Input>): Tool => definition as Tool;

const READS = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const ADDS = { ...READS, readOnlyHint: false, idempotentHint: false };
/** It runs commands, and a command can do anything. */
const RUNS = { ...ADDS, destructiveHint: true, openWorldHint: true };
const MOST_OUTPUT = 30_000;
const FEW_VARIABLES = 25;
const REDUCED_ENVIRONMENT =
  "The checks had only the few environment variables that your MCP client passes on. If a test needs another, ask the person to add it to this server's settings (env_vars in Codex).";

const optional = (description: string) => z.string().optional().describe(description);
const flag = (description: string) => z.boolean().optional().describe(description);
const where = { cwd: optional('A folder of the repository. Default: where the server was started.') };
const scope = {
  ...where,
  commit: optional('Judge this commit in place of what is on disk.'),
  base: optional('Compare with this revision in place of the base branch.'),
};

/** There is no approve, purge or sign here, and no replacing of a plan: those are a person's. */
export const TOOLS: Record<string, Tool> = {
  fable_plan: tool({
    description:
      'Write the acceptance criteria of a change, before editing any code. It changes nothing if the change has a plan already: edit that file.',
    input: {
      ...where,
      goal: z.string(),
      scenarios: z.array(z.string()).optional().describe('What must be true, each one thing that a test can observe.'),
      new: flag('Start a further plan.'),
    },
    output: results.plan,
    annotations: ADDS,
    async run(input) {
      const value = await createPlan(input);
      const criteria = value.criteria.map(({ id, description }) => `${id}: ${description}`);
      const next = 'Give each test criterion a test with its id in the name, then call fable_verify.';
      return { value: { ...value, next }, text: [`${value.path} (${value.outcome})`, ...criteria, next].join('\n') };
    },
  }),
  fable_status: tool({
    description: "The goal, each criterion's state and proof, and what is missing. It runs nothing.",
    input: scope,
    output: results.verdict,
    annotations: READS,
    run: (input) => check(input).then((value) => ({ value, text: renderStatus(value, PLAIN, true) })),
  }),
  fable_check: tool({
    description: 'Whether the change is done, from the stored evidence. Say "done" only on PASS. It runs nothing.',
    input: scope,
    output: results.verdict,
    annotations: READS,
    run: (input) => check(input).then((value) => ({ value, text: renderCheck(value, PLAIN) })),
  }),
  fable_verify: tool({
    description:
      "Run the guards and the project's checks in a clean copy, show new tests red on the base, record every attempt, and judge. A failure is kept for good.",
    input: {
      ...scope,
      checks: z.array(z.string()).optional().describe('Only these checks.'),
      refactor: flag('Claim that a change with no plan and no new test leaves the behaviour as it was.'),
      mutants: flag('Also put small faults into the changed code. `gaps` then has those that the tests miss.'),
      rerun: flag('Run what is proven already too.'),
    },
    output: results.verification,
    annotations: RUNS,
    async run(input, { signal, progress }) {
      const failures: { check: string; summary: string; message: string }[] = [];
      const value = await verify({
        ...input,
        signal,
        onNote: progress,
        onStart: ({ name, where: site }) => progress(`${name} on the ${site}`),
        onEnd({ name, where: site }, { summary, ok, excerpt }) {
          progress(`${name} on the ${site}: ${summary}`);
          // A challenge has no excerpt: the verdict says what it found.
          if (!ok && excerpt !== '' && (site === 'target' || name === 'setup'))
            failures.push({ check: name, summary, message: programOutput(excerpt) });
        },
      });
      if (failures.length > 0 && Object.keys(process.env).length < FEW_VARIABLES) value.notes.push(REDUCED_ENVIRONMENT);
      const texts = failures.map(({ check: name, summary, message }) => `${name}: ${summary}\n${message}`);
      // Some clients show the model only the structured value.
      return { value: { ...value, failures }, text: [renderCheck(value, PLAIN), ...texts].join('\n\n') };
    },
  }),
  fable_add_evidence: tool({
    description:
      'Record what no configured check can show: run a command in the checkout, or store a file or a summary. It is labelled as ad hoc or attested.',
    input: {
      ...where,
      criteria: z.array(z.string()).min(1).describe('Criterion ids, such as AC-1.'),
      type: z.enum(EVIDENCE_TYPES),
      command: optional('A shell command to run.'),
      artifactPath: optional('A file to store.'),
      summary: z.string().optional(),
      expectFail: flag('Record a reproduction: the command must fail.'),
      timeoutSeconds: z.number().positive().optional(),
    },
    output: results.evidence,
    annotations: RUNS,
    run: (input, { signal }) =>
      addEvidence({ ...input, signal }).then((value) => ({ value, text: JSON.stringify(value) })),
  }),
  fable_show: tool({
    description: 'One record, such as EV-3fa9c01b22, with the end of its output.',
    input: { ...where, id: z.string(), artifact: optional('Another artifact, by role or SHA-256.') },
    output: results.shown,
    annotations: READS,
    async run(input) {
      const { record, artifact } = await show(input);
      const output =
        artifact && isText(artifact) ? programOutput(decodeLoosely(artifact.bytes).slice(-MOST_OUTPUT)) : null;
      return { value: { ...record, output }, text: `${renderRecord(record, PLAIN)}\n\n${output ?? ''}` };
    },
  }),
  fable_blocker: tool({
    description:
      'Say that something outside the code stops the work, or that you need a person. Or list the blockers. Resolving one is for the person.',
    input: {
      ...where,
      action: z.enum(['add', 'list', 'resolve']),
      text: optional('What is in the way, or how it was resolved.'),
      id: optional('For resolve: BL-…'),
    },
    output: results.blockers,
    annotations: ADDS,
    async run({ cwd, action, text, id = '' }) {
      if (action === 'add') await addBlocker({ cwd, text: text ?? '' });
      if (action === 'resolve') await resolveBlocker({ cwd, id, reason: text });
      const blockers = await listBlockers({ cwd });
      return {
        value: { blockers },
        text:
          blockers.map((one) => `${one.id} ${one.resolved ? 'resolved' : 'open'}: ${one.description}`).join('\n') ||
          'There is no blocker.',
      };
    },
  }),
  fable_review: tool({
    description:
      "Record your opinion, as an agent, of a criterion's evidence or of one aspect of a change that you did not write. It never stands in for a test.",
    input: {
      ...where,
      criterion: optional('A criterion. Give this or an aspect.'),
      evidence: optional('The run that you looked at.'),
      aspect: z.enum(ASPECTS).optional(),
      verdict: z.enum(REVIEW_VERDICTS),
      notes: z.string(),
      reviewerName: z.string().describe('Your model or role.'),
    },
    output: results.record,
    annotations: ADDS,
    // It is never a person's review, nor signed with a person's key.
    run: (input) =>
      review({ ...input, reviewerKind: 'agent', sign: false }).then((value) => ({
        value,
        text: `Recorded review ${value.id}.`,
      })),
  }),
  fable_report: tool({
    description: 'Write the verdict and its proof to .fable/out/, for a pull request or a reviewer.',
    input: { ...scope, format: z.enum(['markdown', 'html', 'prove', 'in-toto']).optional() },
    output: results.report,
    annotations: { ...ADDS, idempotentHint: true },
    async run(input) {
      const { path, final_verdict, text: whole } = await writeReport(input);
      const text = input.format === 'html' || whole.length > MOST_OUTPUT ? null : whole;
      return { value: { path, final_verdict, text }, text: text ?? `${path}\nFinal verdict: ${final_verdict}` };
    },
  }),
  fable_consult: tool({
    description:
      "Ask another agent, on the user's own login and at their cost, for one turn. Reviews are stored with the change. It only reads, unless confirmed: set that only when the user has said so.",
    input: {
      ...where,
      role: z.enum(ROLES),
      brief: z.string().describe('All that it needs to know. A secret in it refuses the call.'),
      material: z.array(z.string()).optional().describe('Further files and folders that it may read.'),
      targetRepo: optional('Another repository.'),
      scope: optional('For plan: what the plan is to cover.'),
      confirmed: flag('Lets it edit files and run commands.'),
      gitWriteOverride: flag('Lets it commit and push too.'),
      resume: optional('The id of an earlier consultation.'),
      profile: z.string().optional(),
      model: optional("One from the user's allow-list. No other is tried unless you ask."),
      effort: z.enum(EFFORTS).optional(),
      timeoutSeconds: z.number().positive().optional(),
      aliasHosts: flag('Replace the host names and addresses in the brief.'),
    },
    output: results.consultation,
    annotations: RUNS,
    run: (input, { signal, progress }) =>
      consult({ ...input, signal, onNote: progress }).then((value) => ({
        value,
        text: renderConsultation(value, PLAIN),
        isError: !value.ok,
      })),
  }),
  fable_headroom: tool({
    description: "Each profile's usage windows and cooldown, and which one a consultation would get. It costs nothing.",
    input: { ...where, model: z.string().optional() },
    output: results.headroom,
    annotations: { ...READS, openWorldHint: true },
    run: (input) => headroom(input).then((value) => ({ value, text: renderHeadroom(value, PLAIN) })),
  }),
};
