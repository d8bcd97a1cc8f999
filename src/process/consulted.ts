import { badInput } from '../core/model/errors.js';

/** Set for an agent that `consult` has started. */
export const CONSULTED = 'GIT_FABLE_CONSULTATION';

export function assertNotConsulted(command: string): void {
  if (process.env[CONSULTED])
    throw badInput(`An agent that is being consulted may not run ${command}.`, 'say in your answer what is needed');
}
