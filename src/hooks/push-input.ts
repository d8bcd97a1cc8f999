import { badInput } from '../core/model/errors.js';
import { isZeroId } from '../core/model/target.js';
import { clip } from '../core/util/phrases.js';
import type { RefUpdate } from '../git/refs.js';

const OID = '[0-9a-f]{40}|[0-9a-f]{64}';

function parseLines(hook: string, input: string, pattern: RegExp): RefUpdate[] {
  const unlessZero = (oid: string): string | undefined => (isZeroId(oid) ? undefined : oid);
  return input
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => {
      const { next, ref, previous } = pattern.exec(line)?.groups ?? {};
      if (next && ref && previous) return { ref, next: unlessZero(next), previous: unlessZero(previous) };
      throw badInput(
        `The ${hook} hook was given "${clip(line, 80)}", which is not a ref update.`,
        'git fable hooks install',
      );
    });
}

/** The local side is whatever the user typed, spaces included, so a line is read from its end. */
export function parsePushInput(input: string): RefUpdate[] {
  return parseLines('pre-push', input, new RegExp(` (?<next>${OID}) (?<ref>[^ ]+) (?<previous>${OID})$`));
}

export function parseReceiveInput(input: string): RefUpdate[] {
  return parseLines('pre-receive', input, new RegExp(`^(?<previous>${OID}) (?<next>${OID}) (?<ref>[^ ]+)$`));
}
