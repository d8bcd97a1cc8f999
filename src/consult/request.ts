import { EFFORTS, type Effort, ROLES, type Role } from '../core/model/consultation.js';
import { badInput, type FableError } from '../core/model/errors.js';
import { assertTimeout, checkedText } from '../core/model/input-checks.js';
import { findSecrets, secretValuesOf } from '../core/secrets/find.js';
import { isOneOf } from '../core/util/collections.js';
import { clip } from '../core/util/phrases.js';
import { isAlive } from '../process/ancestors.js';
import { assertNotConsulted } from '../process/consulted.js';
import type { Where } from '../process/paths.js';
import { isReview, mayResume } from './roles.js';
import { type Turn, turnsOf } from './state.js';

export interface ConsultOptions extends Where {
  role: string;
  brief: string;
  /** Further files and folders that the agent may read. */
  material?: readonly string[] | undefined;
  /** Default: the repository of `cwd`. */
  targetRepo?: string | undefined;
  /** For `plan`: what the plan is to cover. */
  scope?: string | undefined;
  /** For a review: what the change is compared with. */
  base?: string | undefined;
  /** Lets the agent edit files and run commands. */
  confirmed?: boolean | undefined;
  gitWriteOverride?: boolean | undefined;
  resume?: string | undefined;
  profile?: string | undefined;
  model?: string | undefined;
  effort?: string | undefined;
  timeoutSeconds?: number | undefined;
  aliasHosts?: boolean | undefined;
  signal?: AbortSignal | undefined;
  onNote?: ((note: string) => void) | undefined;
}

export interface ConsultRequest {
  options: ConsultOptions;
  role: Role;
  brief: string;
  scope: string | undefined;
  effort: Effort;
  armed: boolean;
  gitWrites: boolean;
}

const USAGE = 'git fable consult <role> --brief "<what to look at>"';
const refuse = (message: string, next = USAGE): FableError => badInput(message, next);

export async function checkedRequest(options: ConsultOptions): Promise<ConsultRequest> {
  assertNotConsulted('consult');
  const { role, confirmed: armed = false, gitWriteOverride: gitWrites = false, timeoutSeconds } = options;
  if (!isOneOf(ROLES, role)) throw refuse(`There is no role "${clip(role, 40)}".`, `name one of: ${ROLES.join(', ')}`);
  const effort = options.effort ?? (role === 'implement' ? 'medium' : 'high');
  if (!isOneOf(EFFORTS, effort)) throw refuse(`--effort must be one of: ${EFFORTS.join(', ')}.`);
  if (armed && isReview(role)) throw refuse('A reviewer never writes, so a review takes no --confirmed.');
  if (gitWrites && !armed) throw refuse('--git-write-override needs --confirmed.');
  if ((role === 'plan') !== (options.scope !== undefined))
    throw refuse(
      '--scope goes with the role plan, and plan needs it.',
      'git fable consult plan --scope "<what it covers>" --brief "<the goal>"',
    );
  assertTimeout(timeoutSeconds, USAGE);
  const brief = checkedText(options.brief, 'brief', USAGE);
  const scope = options.scope === undefined ? undefined : checkedText(options.scope, 'scope', USAGE);

  const text = `${brief}\n${scope ?? ''}`;
  const [secret] = await findSecrets(text, secretValuesOf(process.env));
  if (secret)
    throw refuse(
      `The brief seems to hold a secret, on its line ${text.slice(0, secret[0]).split('\n').length}. Nothing was sent.`,
      'take it out, and run the command again',
    );
  return { options, role, brief, scope, effort, armed, gitWrites };
}

/** The last turn of the consultation to resume. It throws if that one may not be resumed. */
export function resumedTurn(
  { options: { resume: id, profile }, role, armed }: ConsultRequest,
  root: string,
): Turn | undefined {
  if (id === undefined) return undefined;
  const afresh = 'start afresh, without --resume';
  const turns = turnsOf(id);
  const last = turns.at(-1);
  if (!last) throw refuse(`There is no consultation "${clip(id, 60)}" to resume.`, afresh);
  if (turns.some(({ ending }) => ending === 'refused'))
    throw refuse(`The consultation ${id} refused before, and is not asked again.`, afresh);
  if (!mayResume(last, { role, armed })) {
    const rule =
      'Only an unarmed implement can be armed, diagnose can go on into implement, and adversarial_review can continue itself';
    throw refuse(
      `Resuming ${last.armed ? 'an armed ' : ''}${last.role} as ${role} is refused as self-review. ${rule}.`,
      afresh,
    );
  }
  if (last.repository !== root) throw refuse(`The consultation ${id} is about another repository.`, afresh);
  if (profile !== undefined && profile !== last.profile)
    throw refuse(`The consultation ${id} stays with its profile, ${last.profile}.`, 'leave out --profile');
  if (last.ending === undefined && isAlive(last.pid))
    throw refuse(`The consultation ${id} is still running.`, 'wait for its answer');
  if (last.session === undefined) throw refuse(`The consultation ${id} never got as far as a session.`, afresh);
  return last;
}
