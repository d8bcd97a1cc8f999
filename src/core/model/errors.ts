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
  | 'sandbox'
  | 'service'
  | 'system'
  | 'store'
  | 'remote';

/** Something that is wrong in a file of the user's. */
export interface FileProblem {
  path: string;
  /** The line of the file, from 1. Undefined for a problem of the whole file. */
  lineNumber?: number | undefined;
  message: string;
}

/** Bad input, or a change that could not be judged. The command line exits with 2. */
export class FableError extends Error {
  override readonly name = 'FableError';

  /** The parts of the program that load lazily are bundles with a copy of this class each, so the name decides. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === 'FableError';
  }

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** The command to run, or the edit to make, next. */
    readonly next: string,
    /** Where the error is, if it is in a file. */
    readonly problems: readonly FileProblem[] = [],
  ) {
    super(message);
  }
}

/** An agent's sandbox often keeps `.git` read-only. */
export const IF_SANDBOXED =
  "in an agent's sandbox, use the git-fable MCP tools (such as fable_verify and fable_blocker), or ask to run the command with escalated permissions";

export function badInput(message: string, next: string): FableError {
  return new FableError('bad-input', message, next);
}

/** The store was written by a later version, which is not damage. */
export class NewerStoreError extends FableError {
  readonly isOfNewerStore = true;

  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof FableError && 'isOfNewerStore' in value;
  }

  constructor(message: string) {
    super('store', message, 'upgrade git fable: install it again from a newer clone, as its README says');
  }
}

const MOST_PROBLEMS_SHOWN = 10;

/** An error whose message has one `path:line: problem` line for each problem. */
export function fileError(code: ErrorCode, problems: readonly FileProblem[], next: string): FableError {
  const lines = problems
    .slice(0, MOST_PROBLEMS_SHOWN)
    .map(({ path, lineNumber, message }) => `${path}${lineNumber === undefined ? '' : `:${lineNumber}`}: ${message}`);
  if (problems.length > lines.length) lines.push(`and ${problems.length - lines.length} more`);
  return new FableError(code, lines.join('\n'), next, problems.slice(0, MOST_PROBLEMS_SHOWN));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** For a `catch` that handles a FableError, and throws anything else again. */
export function asFableError(error: unknown): FableError {
  if (error instanceof FableError) return error;
  throw error;
}

/** An error as plain text for an agent, with its next step where it has one. */
export function messageWithNext(error: unknown): string {
  return `${messageOf(error)}${error instanceof FableError ? `\nNext: ${error.next}` : ''}`;
}
