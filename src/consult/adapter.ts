import type { Effort, FailureKind, Role } from '../core/model/consultation.js';
import { jsonIfAny } from '../core/util/text.js';

export interface Failure {
  kind: FailureKind;
  message: string;
  /** When a rate limit ends, in milliseconds since 1970. */
  resetsAt?: number | undefined;
}

/** What an adapter needs to run one turn. */
export interface Request {
  id: string;
  role: Role;
  prompt: string;
  model: string;
  effort: Effort;
  armed: boolean;
  gitWrites: boolean;
  userSettings?: boolean | undefined;
  /** The repository first. */
  directories: string[];
  /** An empty folder of the consultation's own, in which the program runs. */
  home: string;
  /** For a review: the JSON Schema of the answer, and a file that has it. */
  schema: { value: unknown; file: string } | undefined;
  /** The program's id of the session to resume. */
  resume: string | undefined;
}

export interface Reply {
  failure?: Failure | undefined;
  text?: string | undefined;
  structured?: unknown;
  /** The model that answered, if the program reports it. */
  model?: string | undefined;
  session?: string | undefined;
  costUsd?: number | undefined;
  turns?: number | undefined;
  denials?: unknown[] | undefined;
}

export interface Adapter {
  /** The arguments after the configured command. They never contain the brief or other text from the user. */
  args(request: Request): string[];
  input(request: Request): string;
  /** Undefined where the output is not what this program prints. */
  read(events: readonly Record<string, unknown>[]): Reply | undefined;
  /** The session's name, as soon as it is known. */
  sessionOf(request: Request, events: readonly Record<string, unknown>[]): string | undefined;
}

/** The JSON objects of an output: the whole of it, else each line that is one. A wrapper may print a banner first. */
export function eventsIn(output: string): Record<string, unknown>[] {
  const parsed = (text: string): Record<string, unknown>[] =>
    [jsonIfAny(text)]
      .flat()
      .filter((value): value is Record<string, unknown> => typeof value === 'object' && value !== null);
  const whole = parsed(output.slice(Math.max(0, output.search(/^[{[]/m))));
  return whole.length > 0 ? whole : output.split('\n').flatMap((line) => (line.startsWith('{') ? parsed(line) : []));
}
