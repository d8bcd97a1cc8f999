import type { FailureKind } from '../../core/model/consultation.js';
import type { Adapter } from '../adapter.js';

const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** Codex gives its failures no type, so we classify them by their text. */
function kindOf(message: string): FailureKind {
  if (/\b429\b|rate.?limit|usage limit|too many requests/i.test(message)) return 'rate_limited';
  return /usage polic|content polic|was flagged|\brefusal\b/i.test(message) ? 'refused' : 'subprocess_error';
}

export const codex: Adapter = {
  args: ({ model, effort, armed, directories, home, schema, resume }) => [
    ...['exec', '--json', '--skip-git-repo-check', '--cd', home, '--sandbox', armed ? 'workspace-write' : 'read-only'],
    ...['--model', model, '--config', `model_reasoning_effort=${effort}`],
    // Codex makes extra folders writable, so read-only material must not be passed as one.
    ...(armed ? directories.slice(0, 1).flatMap((directory) => ['--add-dir', directory]) : []),
    ...(schema ? ['--output-schema', schema.file] : []),
    ...(resume ? ['resume', resume] : []),
    '-',
  ],
  input: ({ prompt }) => prompt,
  sessionOf: ({ resume }, events) => resume ?? textOf(events.find(({ type }) => type === 'thread.started')?.thread_id),
  read(events) {
    // An error in the middle of a turn may be a lost connection, which Codex then restores.
    const last = events.findLast(({ type }) => type === 'turn.completed' || type === 'turn.failed' || type === 'error');
    if (!last) return undefined;
    const message = textOf(Object(last.error).message ?? last.message) ?? 'the turn failed';
    if (last.type !== 'turn.completed') return { failure: { kind: kindOf(message), message } };
    const answer = events.map((event) => Object(event.item)).findLast(({ type }) => type === 'agent_message');
    return { text: textOf(answer?.text), turns: events.filter(({ type }) => type === 'turn.completed').length };
  },
};
