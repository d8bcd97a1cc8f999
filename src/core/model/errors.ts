export type ErrorCode =
  | 'bad-input'
  | 'bad-plan'
  | 'bad-config'
  | 'bad-report'
  | 'too-large'
  | 'no-repository'
  | 'no-base'
  | 'git'
  | 'signature'
  | 'store'
  | 'remote';

/** Bad input, or a change that could not be judged. The command line exits with 2. */
export class FableError extends Error {
  override readonly name = 'FableError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** The command to run, or the edit to make, next. */
    readonly next: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** For a `catch` that goes on after a refusal, and after nothing else. */
export function asFableError(error: unknown): FableError {
  if (error instanceof FableError) return error;
  throw error;
}

/** An error as plain text for an agent, with its next step where it has one. */
export function messageWithNext(error: unknown): string {
  return `${messageOf(error)}${error instanceof FableError ? `\nNext: ${error.next}` : ''}`;
}
