import { FableError, messageOf, systemCode } from '../core/model/errors.js';
import { safeJson } from '../core/render/plain-text.js';
import { wasInterrupted } from './interrupts.js';
import { EXIT, renderError, say, warn } from './terminal.js';

function describeFailure(error: unknown): { code: string; message: string; next: string } {
  if (error instanceof FableError) return { code: error.code, message: error.message, next: error.next };
  if (process.env.GIT_FABLE_DEBUG) console.error(error);
  if (/^E[A-Z]+$/.test(systemCode(error) ?? ''))
    return {
      code: 'system',
      message: messageOf(error),
      next: `${systemCode(error) === 'ENOSPC' ? 'free some disk space' : 'fix that'}, then run the command again`,
    };
  return {
    code: 'internal',
    message: `git fable has a bug: ${messageOf(error)}`,
    next: 'run it again with GIT_FABLE_DEBUG=1, and report what that prints',
  };
}

/** An error quotes what it was given. Paths stay, for the user must be able to follow them. */
async function withoutSecrets<T extends { message: string; next: string }>(failure: T): Promise<T> {
  const { Redactor } = await import('../core/secrets/redactor.js');
  const redactor = new Redactor(process.env, { home: '', checkouts: [] });
  return { ...failure, message: await redactor.text(failure.message), next: await redactor.text(failure.next) };
}

/** Runs a command as this process's whole job: any failure becomes a message and exit code 2. */
export async function runAsProcess(command: (args: string[]) => Promise<void>): Promise<void> {
  let writeError: Error | undefined;
  // A failed write must not stop a run from being recorded. A reader that goes away (`| head`) changes no exit code.
  process.stdout.on('error', (error) => {
    if (systemCode(error) !== 'EPIPE') writeError ??= error;
  });
  process.stderr.on('error', () => {});
  process.on('exit', () => {
    if (writeError) warn(renderError(describeFailure(writeError)));
    // Should the work ever be dropped half-way, Node's own exit code, 0, would be a PASS.
    if (writeError || process.exitCode === undefined) process.exitCode = EXIT.cannotJudge;
    if (wasInterrupted()) process.exitCode = EXIT.interrupted;
  });
  const args = process.argv.slice(2);
  try {
    await command(args);
    process.exitCode ??= EXIT.pass;
  } catch (error) {
    const failure = await withoutSecrets(describeFailure(error));
    const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    if (ownArgs.includes('--json')) say(safeJson({ error: failure }));
    warn(renderError(failure));
    process.exitCode = EXIT.cannotJudge;
  }
}
