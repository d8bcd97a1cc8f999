import type { Head } from './records.js';

/** What is judged: a commit, or uncommitted work on top of one. */
export interface Target {
  source: 'disk' | 'index' | 'commit';
  /** The commit, or the HEAD that the uncommitted work sits on. Null before the first commit. */
  commit: { oid: string; tree: string; content: string; parents: string[] } | null;
  tree: string;
  content: string;
  otherFiles?: Head['otherFiles'];
  uncommitted: boolean;
}

export interface Base {
  /** The branch that this one is stacked on, if that is not the base because it does not pass. */
  unverifiedBelow?: string | undefined;
  /** Null for a root commit, or before the first commit. */
  commit: string | null;
  /**
   * `fork`: where the change left its base branch, or the revision that was asked for.
   * `landed`: the commit is on the base branch already, so the base is what its runs recorded.
   * `unshared`: there is nothing to compare with, so the newest plan is judged.
   */
  mode: 'fork' | 'landed' | 'unshared';
  /** The full name of the ref that it came from, or the revision as the user gave it. */
  ref: string | undefined;
}

export function zeroIdLike(oid: string): string {
  return '0'.repeat(oid.length);
}

export function isZeroId(oid: string): boolean {
  return /^0+$/.test(oid);
}

export function headOf({ commit, tree, content, otherFiles, uncommitted }: Target): Head {
  const zero = zeroIdLike(tree);
  const head = { commit: commit?.oid ?? zero, tree, content, ...(otherFiles && { otherFiles }) };
  if (!uncommitted) return head;
  return { ...head, uncommitted: { headTree: commit?.tree ?? zero, headParents: commit?.parents ?? [] } };
}

export function shortRefName(name: string): string {
  return name.replace(/^refs\/(?:heads|remotes)\//, '');
}
