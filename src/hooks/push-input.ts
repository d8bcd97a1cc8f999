import { FableError } from '../model/errors.js';
import { clip } from '../model/phrases.js';
import { isZeroId } from '../model/target.js';

export interface RefUpdate {
  ref: string;
  /** Undefined for a deletion. */
  next: string | undefined;
  /** Undefined for a new ref. */
  previous: string | undefined;
}

// The local side is whatever the user typed, spaces included, so the row is read from its end.
const ROW = / ([0-9a-f]{40}|[0-9a-f]{64}) (\S+) ([0-9a-f]{40}|[0-9a-f]{64})$/;

/** Reads what git gives pre-push on its standard input. */
export function parsePushInput(input: string): RefUpdate[] {
  const unlessZero = (oid: string): string | undefined => (isZeroId(oid) ? undefined : oid);
  return input
    .split(/\r?\n/)
    .filter(Boolean)
    .map((row) => {
      const [, next, ref, previous] = ROW.exec(row) ?? [];
      if (next && ref && previous) return { ref, next: unlessZero(next), previous: unlessZero(previous) };
      throw new FableError(
        'bad-input',
        `The pre-push hook was given "${clip(row, 80)}", which is not a ref update.`,
        'git fable hooks install',
      );
    });
}
