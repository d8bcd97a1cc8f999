import * as z from 'zod';

// What clients can rely on. Each result has the further fields of the same command's --json.

const texts = z.array(z.string());

export const verdict = z.looseObject({
  verdict: z.enum(['PASS', 'FAIL']),
  allowed: z.boolean(),
  commit: z.string().nullable(),
  passing_criteria: z.number(),
  total_criteria: z.number(),
  criteria: z.array(z.looseObject({ id: z.string(), description: z.string(), state: z.string(), evidence: texts })),
  reasons: z.array(
    z.looseObject({ code: z.string(), scenario: z.string().nullable(), message: z.string(), next: z.string() }),
  ),
  change_kind: z.string().nullable(),
  parts: z.array(
    z.looseObject({
      file: z.string(),
      name: z.string().nullable(),
      state: z.string(),
      outcome: z.string(),
      why: z.string(),
    }),
  ),
  differences: z.array(
    z.looseObject({ call: z.string(), before: z.string(), after: z.string(), test: z.string(), test_file: z.string() }),
  ),
  warnings: z.array(z.looseObject({ code: z.string(), scenario: z.string().nullable(), message: z.string() })),
  notes: texts,
  next: z.string().nullable(),
});

export const verification = verdict.extend({
  failures: z.array(z.object({ check: z.string(), summary: z.string(), message: z.string() })),
});

export const plan = z.looseObject({
  next: z.string(),
  outcome: z.enum(['created', 'replaced', 'unchanged']),
  path: z.string(),
  goal: z.string(),
  criteria: z.array(
    z.object({ id: z.string(), description: z.string(), evidence_required: texts, unchanged: z.boolean() }),
  ),
});

export const record = z.looseObject({
  id: z.string(),
  kind: z.string(),
  subjects: texts,
  integrity: z.enum(['ok', 'withheld', 'purged', 'tampered']),
});
export const shown = record.extend({ output: z.string().nullable() });
export const evidence = z.looseObject({ id: z.string(), outcome: z.string() });
export const blockers = z.object({
  blockers: z.array(z.looseObject({ id: z.string(), description: z.string(), resolved: z.boolean() })),
});
export const report = z.object({ path: z.string().nullable(), final_verdict: z.string(), text: z.string().nullable() });

export const consultation = z.looseObject({
  ok: z.boolean(),
  id: z.string().nullable(),
  failure: z.object({ kind: z.string(), message: z.string(), next: z.string() }).nullable(),
  answer: z.string().nullable(),
  recorded: texts,
  supports: z.boolean().nullable(),
  model: z.string().nullable(),
  fallback: z.boolean(),
  effort: z.string(),
  cost_usd: z.number().nullable(),
  duration_ms: z.number(),
  turns: z.number().nullable(),
  permission_denials: z.array(z.unknown()),
  warnings: texts,
});

export const headroom = z.looseObject({
  profiles: z.array(
    z.looseObject({
      name: z.string(),
      eligible: z.boolean(),
      headroom_percent: z.number().nullable(),
      reason: z.string().nullable(),
    }),
  ),
  picked: z.string().nullable(),
});
