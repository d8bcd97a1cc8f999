import type { Plan, PlanCriterion } from './plan.js';
import type { Policy } from './policy.js';
import type { RunRecord } from './records.js';
import type { Base, Target } from './target.js';
import type { TestMap } from './test-map.js';

export interface Policies {
  /** The base branch's, or the target's where there is none yet. */
  trusted: Policy;
  /** The target's. */
  proposed: Policy;
  /** What the change started from. Undefined on first adoption. */
  atBase: Policy | 'unreadable' | undefined;
  /** The last commit up to the base that touched the config. It ties an approval to this one edit. */
  origin: string | undefined;
  /** The blob of each changed file in `.fable/` that is not ours, or null for a deleted one. No part accounts for those. */
  otherFiles?: Record<string, string | null> | undefined;
}

export interface History {
  /** The commits since the base, newest first. */
  commits: string[];
  /** Their contents, if the secret guard must have scanned them. */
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

/** What `sources` names, and no criterion stands for. */
export interface SourceGaps {
  idleGlobs: string[];
  links: string[];
  emptyFiles: string[];
  unreadText: { path: string; lines: number[] }[];
}

/**
 * In a project with many plans: those that the base and the target have alike, in git's order. A run's record speaks
 * of their criteria in short, and a verdict that does not list landed criteria reads only those that it needs.
 */
export interface Settled {
  /** Of their names and blobs. */
  digest: string;
  slugs: string[];
  /** The slugs of those that were not read. The change's `plans` and `basePlans` lack them. */
  unread: ReadonlySet<string>;
}

/** Everything that git says about a change. */
export interface Change {
  target: Target;
  base: Base;
  /** The branch that it is on, or is being pushed to. */
  branch: string | undefined;
  /** Whether a remote has the target's commit as a branch's tip. */
  published: boolean;
  /** This clone has no store, and has fetched none. */
  hasNoStore?: boolean;
  /** The subject of its newest commit. Undefined for uncommitted work. */
  subject?: string | undefined;
  /** Whether the target has `.fable/`. */
  adopted: boolean;
  plans: Plan[];
  basePlans: Plan[];
  settled?: Settled | undefined;
  /** The criteria added or edited since the base. */
  openCriteria: PlanCriterion[];
  sourceGaps?: SourceGaps | undefined;
  map: TestMap;
  baseMap: TestMap;
  policies: Policies;
  history: History;
  baseContent: string | undefined;
  /** For the `paths` of each check that has them: a digest of the target's files there. */
  inputKeys?: ReadonlyMap<string, string> | undefined;
  /** What differs from the base outside `.fable/`. Listed only when there is a check or a map to need it. */
  changedFiles: ChangedFile[];
  /** The changed paths outside `.fable/`, less what our installers wrote on first adoption. Listed only when no criterion is open. */
  unplannedPaths: string[];
  /** The changed files that a glob exempts, and that code names. Listed only when nothing else needs proof. */
  namedFiles?: string[] | undefined;
  /** Its open criteria come from another repository's plan. Their tests only need to pass here. */
  borrowed?: boolean;
  /** It landed under 0.1.0, and is held only to the rules that it passed then. */
  followsOldRules?: boolean;
}

/** Signers come from the base branch alone. Not even an approved change can choose its own. */
export function signersOf({ trusted }: Policies): Policy['signers'] {
  return trusted.signers;
}

export function namesSigners(policies: Policies): boolean {
  const { runs, approvals } = signersOf(policies);
  return runs.length + approvals.length > 0;
}

export const nameOfPaths = (paths: readonly string[]): string => paths.join('\0');

/** Whether a run was on the target's content or, for a check with `paths`, on the same files there. */
export function ranOnTargetsFiles(
  { target, inputKeys, policies }: Change,
  { head, inputs, reusedFrom }: RunRecord,
): boolean {
  // The content leaves `.fable/` out, though a check can use what else is kept there.
  if (head.otherFiles !== target.otherFiles && (head.otherFiles || policies.otherFiles)) return false;
  if (inputs === undefined) return head.content === target.content;
  return [...(inputKeys?.values() ?? [])].includes(inputs) && (!reusedFrom || head.content === target.content);
}
