import { StringDecoder } from 'node:string_decoder';
import type { AgentReview, FailureKind } from '../core/model/consultation.js';
import { LIMITS } from '../core/util/limits.js';
import { byteSize, clip } from '../core/util/phrases.js';
import { detachedEnvironment } from '../git/environment.js';
import type { Environment } from '../git/git.js';
import { runCommand } from '../process/run-command.js';
import { lastLines } from '../run/output.js';
import { eventsIn, type Reply, type Request } from './adapter.js';
import { claude } from './adapters/claude.js';
import { codex } from './adapters/codex.js';
import { command } from './adapters/command.js';
import { reviewSchema } from './roles.js';
import { located, type Profile, pathOutside, profileEnvironment } from './settings.js';

const ADAPTERS = { claude, codex, command };
/** The variables in which a calling agent describes its own session and project. */
const OF_THE_CALLER =
  /^(?:CLAUDECODE|CLAUDE_PROJECT_DIR|CLAUDE_CODE_(?:ENTRYPOINT|SSE_PORT|SESSION_ID|ADDITIONAL_DIRECTORIES_CLAUDE_MD)|CODEX_(?:SANDBOX\w*|THREAD_ID)|npm_\w+|INIT_CWD|OLDPWD)$/;

export interface Launch {
  profile: Profile;
  request: Request;
  env: Environment;
  timeoutSeconds: number;
  signal: AbortSignal | undefined;
  onSession(name: string): void;
}

export type Answer = Reply & { review?: AgentReview | undefined; durationMs: number };

function reviewIn({ structured, text = '' }: Reply): AgentReview | undefined {
  const stated = structured ?? eventsIn(text.replace(/^```(?:json)?\s*$/gm, '').trim()).at(-1);
  return reviewSchema.safeParse(stated).data;
}

/** Runs one turn of an agent's program, in a process group that does not outlive it. */
export async function launch({ profile, request, env, timeoutSeconds, signal, onSession }: Launch): Promise<Answer> {
  const adapter = ADAPTERS[profile.adapter];
  const [root] = request.directories;
  const configured = profile.command ?? [profile.adapter];
  const argv = located(configured, root);
  if (!argv)
    return {
      failure: { kind: 'subprocess_error', message: `${configured[0]} was not found outside the repository` },
      durationMs: 0,
    };

  const decoder = new StringDecoder();
  let [stdout, session] = ['', adapter.sessionOf(request, [])];
  if (session) onSession(session);
  const inherited = Object.entries(detachedEnvironment()).filter(([name]) => !OF_THE_CALLER.test(name));
  const result = await runCommand([...argv, ...adapter.args(request)], {
    cwd: request.home,
    env: {
      ...Object.fromEntries(inherited),
      PATH: pathOutside(root),
      PWD: request.home,
      ...profileEnvironment(profile),
      ...env,
    },
    input: adapter.input(request),
    limits: { outputHeadBytes: 4096, outputTailBytes: 16_384 },
    strictPipeline: false,
    timeoutSeconds,
    signal,
    onStdout(chunk) {
      if (stdout.length <= LIMITS.agentOutputBytes) stdout += decoder.write(chunk);
      if (session || stdout.length > 100_000) return;
      session = adapter.sessionOf(request, eventsIn(stdout));
      if (session) onSession(session);
    },
  });

  const { durationMs, ending, exitCode, description } = result;
  const reply = adapter.read(eventsIn(stdout));
  const failed = (kind: FailureKind, message: string): Answer => ({ ...reply, failure: { kind, message }, durationMs });
  const said = clip(lastLines(result.output).split('\n').slice(-5).join('\n'), 600);
  if (ending === 'timed-out' || ending === 'interrupted')
    return failed(ending === 'timed-out' ? 'timeout' : ending, `it ${description}`);
  if (reply?.failure) return { ...reply, durationMs };
  if (exitCode !== 0) return failed('subprocess_error', `it ${description}${said && `: ${said}`}`);
  if (stdout.length > LIMITS.agentOutputBytes)
    return failed('malformed_output', `it printed more than the limit of ${byteSize(LIMITS.agentOutputBytes)}`);
  if (!reply || (!reply.text?.trim() && reply.structured === undefined))
    return failed('malformed_output', `it printed no answer in the form of ${profile.adapter}${said && `: ${said}`}`);
  const review = request.schema && reviewIn(reply);
  if (request.schema && !review)
    return failed('malformed_output', 'its answer has no verdict on each of intent, behaviour and safety');
  return { ...reply, review, durationMs };
}
