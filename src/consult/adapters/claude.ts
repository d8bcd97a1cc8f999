import * as z from 'zod/mini';
import type { Adapter, Failure } from '../adapter.js';

const READING = ['Read', 'Grep', 'Glob'];
const WRITING = ['Edit', 'Write', 'Bash'];
const GIT_WRITES = ['commit', 'push'].flatMap((verb) => [`Bash(git ${verb}:*)`, `Bash(git * ${verb} *)`]);

const resultSchema = z.object({
  subtype: z.string(),
  is_error: z.nullish(z.boolean()),
  result: z.nullish(z.string()),
  errors: z.nullish(z.array(z.unknown())),
  structured_output: z.optional(z.unknown()),
  session_id: z.nullish(z.string()),
  total_cost_usd: z.nullish(z.number()),
  num_turns: z.nullish(z.number()),
  stop_reason: z.nullish(z.string()),
  api_error_status: z.nullish(z.number()),
  modelUsage: z.nullish(z.record(z.string(), z.object({ costUSD: z.nullish(z.number()) }))),
  permission_denials: z.nullish(z.array(z.unknown())),
});
const limitSchema = z.object({
  rate_limit_info: z.object({ status: z.literal('rejected'), resetsAt: z.nullish(z.number()) }),
});

function failureOf(
  result: z.infer<typeof resultSchema> | undefined,
  limit: z.infer<typeof limitSchema> | undefined,
): Failure | undefined {
  const message = result?.result || result?.errors?.join('; ') || result?.subtype || 'the rate limit was reached';
  if (result?.stop_reason === 'refusal') return { kind: 'refused', message };
  // A success can carry an error.
  if (result?.subtype === 'success' && !result.is_error) return undefined;
  const resetsAt = limit?.rate_limit_info.resetsAt;
  if (limit || result?.api_error_status === 429)
    return { kind: 'rate_limited', message, resetsAt: resetsAt ? resetsAt * 1000 : undefined };
  return {
    kind: result?.subtype === 'error_max_structured_output_retries' ? 'malformed_output' : 'subprocess_error',
    message,
  };
}

export const claude: Adapter = {
  args({ id, model, effort, armed, gitWrites, directories, schema, resume, userSettings }) {
    const denied = [
      'Read(//**/.env)',
      'Read(//**/.env.local)',
      'Bash(git fable approve:*)',
      ...(gitWrites ? [] : GIT_WRITES),
    ];
    return [
      ...['-p', '--output-format', 'stream-json', '--verbose', '--model', model, '--effort', effort],
      // With these, and an empty working directory, nothing of the reviewed branch configures its reviewer.
      ...['--setting-sources', userSettings ? 'user' : '', '--strict-mcp-config', '--permission-mode', 'dontAsk'],
      ...['--settings', JSON.stringify({ permissions: { blockReadsOutsideWorkingDirectories: true } })],
      ...[
        '--tools',
        [...READING, ...(armed ? WRITING : [])].join(),
        ...(armed ? ['--allowedTools', WRITING.join()] : []),
      ],
      ...['--disallowedTools', denied.join()],
      ...directories.flatMap((directory) => ['--add-dir', directory]),
      ...(schema ? ['--json-schema', JSON.stringify(schema.value)] : []),
      ...(resume ? ['--resume', resume] : ['--session-id', id]),
    ];
  },
  input: ({ prompt }) => prompt,
  sessionOf: ({ id, resume }) => resume ?? id,
  read(events) {
    const result = resultSchema.safeParse(events.findLast(({ type }) => type === 'result')).data;
    const limit = limitSchema.safeParse(events.findLast(({ type }) => type === 'rate_limit_event')).data;
    if (!result && !limit) return undefined;
    // A small model does side tasks beside the one that answers.
    const [costliest] = Object.entries(result?.modelUsage ?? {}).sort(
      ([, a], [, b]) => (b.costUSD ?? 0) - (a.costUSD ?? 0),
    );
    return {
      failure: failureOf(result, limit),
      text: result?.result ?? undefined,
      structured: result?.structured_output,
      model: costliest?.[0],
      session: result?.session_id ?? undefined,
      costUsd: result?.total_cost_usd ?? undefined,
      turns: result?.num_turns ?? undefined,
      denials: result?.permission_denials ?? undefined,
    };
  },
};
