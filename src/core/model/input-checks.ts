import { LIMITS } from '../util/limits.js';
import { badInput, FableError } from './errors.js';

/** A user's free text, which must say something and stay within the limit. */
export function checkedText(text: string | undefined, what: string, usage: string): string {
  if (text === undefined || text.trim() === '') throw badInput(`The ${what} is empty.`, usage);
  if (text.length <= LIMITS.textCharacters) return text.trim();
  throw new FableError(
    'too-large',
    `The ${what} is longer than the limit of ${LIMITS.textCharacters} characters.`,
    usage,
  );
}

export function assertTimeout(seconds: number | undefined, usage: string): void {
  if (seconds !== undefined && !(seconds > 0 && seconds <= LIMITS.timeoutSeconds))
    throw badInput(`--timeout must be above 0 and at most ${LIMITS.timeoutSeconds} seconds.`, usage);
}
