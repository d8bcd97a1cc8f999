import type { EvidenceType } from '../model/evidence-types.js';
import type { LineCode } from '../model/reasons.js';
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
