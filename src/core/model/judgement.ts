import type { EvidenceType } from './evidence-types.js';
import type { FormattedStep } from './next-step.js';
import type { Reason, Verdict } from './verdict.js';

/** A reason with its parts, for code that would otherwise have to parse its `message` or its `next`. */
export interface ExplainedReason extends Reason {
  /** The first sentence of the message. */
  summary: string;
  step: FormattedStep;
  /** What `approve` calls it, if an approval can lift it. */
  approves: string | undefined;
  /** The ids of the runs that it is about. */
  runs: string[];
  /** The evidence type that is missing, if it is about one. */
  needs: EvidenceType | undefined;
}

/** The public verdict, and the data that its sentences were made from. */
export interface Judgement<V extends Verdict = Verdict> {
  verdict: V;
  reasons: ExplainedReason[];
  next: FormattedStep | undefined;
  /** The note that names the plans which were not judged. A hook prints it even beside a PASS. */
  unjudgedPlansNote: string | undefined;
}
