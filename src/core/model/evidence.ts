import type { Change } from './change.js';
import type { GuardFinding } from './guards.js';
import type { Part } from './parts.js';
import type { PlanCriterion } from './plan.js';
import type { Damage, RunRecord, Stored, SummaryRecord, VerificationRecord } from './records.js';
import type { RepositoryPlace, RepositoryProof } from './verdict.js';

/** What the other repositories of a set say. */
export interface SetEvidence {
  /** By criterion hash. */
  proofs: ReadonlyMap<string, RepositoryProof[]>;
  /** The repository that has the plan. Undefined if the proofs come from a record. */
  home: RepositoryPlace | undefined;
  /** The other repositories, each with the keys of its map. */
  members: { place: RepositoryPlace; mapKeys: string[] }[];
}

/** What a summary says, whether it is recorded or was made just now. */
export interface DiffSummary extends Pick<SummaryRecord, 'hasTestEdits' | 'claimsRefactor' | 'failures'> {
  behaviour: string[];
  /** Undefined for a change that landed before changes had parts. */
  parts: Part[] | undefined;
  reverts: (NonNullable<SummaryRecord['reverts']> & { testFiles: string[] }) | undefined;
  unread: string[];
  criteria: PlanCriterion[];
  /** The values of a criterion that its tests never mention, by a digest of the criterion and its tests. */
  unmentioned?: Record<string, string> | undefined;
  /** Why its edits of tests gave no criterion. */
  explanation?: string | undefined;
}

/** All that can decide a verdict, apart from the change itself. */
export interface Evidence {
  /** The slugs of the change's plans, past and present. */
  slugs: string[];
  records: Stored[];
  damage: Damage[];
  /** Who signed each record, by its name. Only the signers that policy requires for that record are here. */
  signers: ReadonlyMap<string, string>;
  /** What the guards found just now. Undefined if they were not run, and then their records count. */
  freshFindings?: GuardFinding[] | undefined;
  /** What the diff showed just now, where no record says it. */
  diffSummary?: DiffSummary | undefined;
  /** Runs that `verify` does not rely on, though it may reuse them. */
  reuseSources?: readonly Stored[] | undefined;
  /** The failed runs of the change's plans, on any content. Only a criterion that was reworded needs them. */
  earlierFailures?: readonly Stored<RunRecord>[] | undefined;
  /** The names of the approvals that were made on an earlier base, and whose edits have not landed since. */
  carriedApprovals?: ReadonlySet<string> | undefined;
  /** The target's files in which a mutant has survived. No record has their text. */
  mutatedFiles?: ReadonlyMap<string, string> | undefined;
  /** Undefined if the other repositories were not read. */
  set?: SetEvidence | undefined;
}

export interface GateOptions {
  /** In ISO 8601. It decides only whether an approval has expired. */
  now: string;
  /** In CI, the names of the records that the job made itself. No other run of a check or a guard proves anything. */
  ciRunNames?: ReadonlySet<string> | undefined;
  /** Count runs at any commit of the same content, whatever policy says. A release has squashed and rebased commits. */
  bindsByContent?: boolean | undefined;
}

export interface GateInput {
  change: Change;
  evidence: Evidence;
  options: GateOptions;
}

/** Records that help to explain a verdict. The rules never see them. */
export interface Background {
  /** Runs of the change's plans on other contents. */
  earlierRuns: Stored<RunRecord>[];
  /** By the tree of an earlier run: the paths in which it differs from the target. */
  changedSince: ReadonlyMap<string, string[]>;
  verifications: Stored<VerificationRecord>[];
}

export const NO_BACKGROUND: Background = { earlierRuns: [], changedSince: new Map(), verifications: [] };
