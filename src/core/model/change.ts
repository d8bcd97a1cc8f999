import type { GuardFinding } from './guards.js';
import type { Line, Plan } from './plan.js';
import type { Policy } from './policy.js';
import type { Damage, RunRecord, Stored, VerificationRecord } from './records.js';
import type { Base, Target } from './target.js';
import type { TestMap } from './test-map.js';
import type { RepositoryProof } from './verdict.js';

export interface Policies {
  /** The base branch's, or the target's where there is none yet. */
  trusted: Policy;
  /** The target's. */
  proposed: Policy;
  /** What the change started from. Undefined on first adoption. */
  atBase: Policy | 'unreadable' | undefined;
  /** The last commit up to the base that touched the config. It ties an approval to this one edit. */
  origin: string | undefined;
}

export interface History {
  /** The commits since the base, newest first. */
  commits: string[];
  /** Their contents, where a guard may have to have scanned them. */
  contents: string[];
  /** The plans as those commits left them. */
  planVersions: { commit: string; plan: Plan }[];
  /** Commits that come after the target, when an earlier commit of the checked-out branch is judged. */
  later: string[];
}

export interface ChangedFile {
  path: string;
  /** Undefined for a deleted file. */
  now: { mode: string; oid: string } | undefined;
}

/** Everything that git says about a change. */
export interface Change {
  target: Target;
  base: Base;
  /** The branch that it is on, or is being pushed to. */
  branch: string | undefined;
  /** Whether a remote has the target's commit as a branch's tip. */
  published: boolean;
  /** Whether the target has `.fable/`. */
  adopted: boolean;
  plans: Plan[];
  basePlans: Plan[];
  /** The lines added or edited since the base. */
  openLines: Line[];
  map: TestMap;
  baseMap: TestMap;
  policies: Policies;
  history: History;
  baseContent: string | undefined;
  /** What differs from the base outside `.fable/`. Listed only when there is a check or a map to need it. */
  changedFiles: ChangedFile[];
  /** The changed paths outside `.fable/`, less what our installers wrote on first adoption. Listed only when no line is open. */
  unplannedPaths: string[];
  /** Its open lines are those of another repository's plan, which ask only that their tests pass here. */
  borrowed?: boolean;
}

/** Everything that the store says about a change. */
export interface Evidence {
  /** The slugs of the change's plans, past and present. */
  slugs: string[];
  records: Stored[];
  damage: Damage[];
  /** Who signed each record, by name, of the signers that policy requires for it. */
  signers: Map<string, string>;
  /** Runs on other contents. They decide nothing, and explain much. */
  earlier: Stored<RunRecord>[];
  /** The paths that differ between an earlier run's tree and the target, where that tree is at hand. */
  changedSince: Map<string, string[]>;
  /** What the guards have just found, where no record of theirs is asked for. */
  examined?: GuardFinding[];
  /** How the plans' `verify` runs ended. Read only for a change that fails. */
  verifications?: Stored<VerificationRecord>[];
  /** Where it is given, only these of the configured runs count in the change's favour: CI takes nobody's word. */
  witnessed?: ReadonlySet<string>;
  /** Passes carry across commits of one content, whatever policy says: the commit is a squash or a rebase that has landed. */
  carries?: boolean;
  /** What the other repositories of the set say of each line, by its hash. Undefined where they were not read. */
  elsewhere?: Map<string, RepositoryProof[]>;
  /** The time of judging, in ISO 8601. It decides one thing: whether an approval has expired. */
  now: string;
}

/** Signers come from the base branch alone: not even an approved change is judged by its own. */
export function signersOf({ trusted }: Policies): Policy['signers'] {
  return trusted.signers;
}

export function namesSigners(policies: Policies): boolean {
  const { runs, approvals } = signersOf(policies);
  return runs.length + approvals.length > 0;
}
