import type { EvidenceType } from '../model/evidence-types.js';
import type { LineCode } from '../model/verdict.js';
import type { Run } from './context.js';

/** One reason why a line is not verified. */
export interface Finding {
  code: LineCode;
  /** Reads on from "AC-1: ". */
  message: string;
  next: string;
  /** The evidence type that is still owed, if that is what this is about. */
  owes?: EvidenceType;
  /** The runs on this content that it is about. */
  runs?: Run[];
  /** Its test may be in another repository of the set, which only `set check` reads. */
  awaitsSet?: boolean;
}

/** The most serious first. A line's state is its first code. */
const PRECEDENCE: readonly LineCode[] = [
  'tampered',
  'flaky',
  'failed',
  'rejected',
  'ambiguous-id',
  'unmapped',
  'skipped',
  'already-passing',
  'no-red',
  'ad-hoc',
  'stale',
  'edited',
  'weak',
  'missing',
  'unreviewed',
  'untrusted',
];

export function bySeriousness(a: Finding, b: Finding): number {
  return PRECEDENCE.indexOf(a.code) - PRECEDENCE.indexOf(b.code);
}

/** Approving a line never lifts these: the attempt itself must be approved, and then passed afresh. */
export const NEVER_WAIVED: readonly LineCode[] = ['tampered', 'flaky', 'failed', 'rejected', 'untrusted'];

/** What the red run found, not what the head is like. */
export const ABOUT_THE_BASE: readonly LineCode[] = ['already-passing', 'no-red'];
