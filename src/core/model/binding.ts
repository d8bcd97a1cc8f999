import type { Head } from './records.js';
import { isZeroId, type Target, zeroIdLike } from './target.js';

/** Rule 1: whether something recorded at `head` was recorded for this very target. */
export function bindsTo(head: Head, { commit, content }: Target): boolean {
  if (head.content !== content) return false;
  if (!commit) return isZeroId(head.commit);
  if (head.commit === commit.oid) return true;

  // Uncommitted work also counts for the commit made from it. An empty commit is not made from it.
  const { uncommitted } = head;
  if (!uncommitted || commit.content !== head.content || commit.tree === uncommitted.headTree) return false;
  const isChild = head.commit === (commit.parents[0] ?? zeroIdLike(commit.oid));
  const isAmend = !isZeroId(head.commit) && uncommitted.headParents.join() === commit.parents.join();
  return isChild || isAmend;
}

/** Whether something was recorded on uncommitted work on the target's commit, and so counts for the next one too. */
export function isOnTopOf(head: Head, { commit }: Target): boolean {
  return head.uncommitted !== undefined && (commit ? head.commit === commit.oid : isZeroId(head.commit));
}
