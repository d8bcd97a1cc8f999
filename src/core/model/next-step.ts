import { shellWord } from '../util/phrases.js';
import type { Verdict } from './verdict.js';

export const VERIFY = 'git fable verify';

export function approveCommand(subject: string): string {
  return `git fable approve ${shellWord(subject)} --reason "<why>"`;
}

/** A plain `verify` proves what is on disk. A verdict on anything else needs it to say what. */
export function withVerifyFlags(verdict: Verdict, flags: string): Verdict {
  return flags && verdict.next?.endsWith(VERIFY) ? { ...verdict, next: `${verdict.next} ${flags}` } : verdict;
}
