import { caseAt } from '../../change/case.js';
import { FableFiles } from '../../change/fable-files.js';
import { locateChange, type Position } from '../../change/load-change.js';
import { inRepo } from '../../change/session.js';
import { loadTarget } from '../../change/target.js';
import { asFableError } from '../../core/model/errors.js';
import type { FindingView, Verdict } from '../../core/model/verdict.js';
import { globMatcher } from '../../core/util/globs.js';
import type { Repo } from '../../git/repo.js';
import { gate, isRefusal } from '../../hooks/branch-gate.js';
import type { Where } from '../../process/paths.js';
import { guardCase } from '../prove/guard.js';

export interface PreCommitResult {
  /** What the guards find in what is staged, and did not find before it. */
  findings: FindingView[];
  /** With `strict`, a verdict that refuses. */
  verdict: Verdict | undefined;
}

/** A clone that cannot see its base branch can still tell what one commit does. */
async function stagedPosition(repo: Repo): Promise<Position> {
  return locateChange(repo, { staged: true, isBrief: true }, 'discard').catch((error: unknown) => {
    if (asFableError(error).code !== 'no-base') throw error;
    return locateChange(repo, { staged: true, base: 'HEAD', isBrief: true }, 'discard');
  });
}

async function stagedFindings(repo: Repo, branch: string): Promise<FindingView[]> {
  // What a merge stages is mostly other people's work. `verify` examines the result from its new base.
  if (repo.mergeHeads().length > 0) return [];
  const position = await stagedPosition(repo);
  const { files, target, trusted } = position;
  const own = await files.policy(target.tree);
  const policy = trusted ?? own;
  if (!policy || policy.guards.length + (own?.guards.length ?? 0) === 0 || !target.uncommitted) return [];
  if (globMatcher(policy.exemptBranches)(branch)) return [];
  const staged = await caseAt(position);
  const { findings } = await guardCase(staged);
  if (findings.length === 0 || !target.commit) return findings;
  // A finding that is committed already must not block the commits that fix it.
  const { tree, content } = target.commit;
  const atHead = { ...position, target: { ...target, tree, content, uncommitted: false } };
  const known = new Set((await guardCase({ ...staged, position: atHead })).findings.map(({ id }) => id));
  return findings.filter(({ id }) => !known.has(id));
}

/** Throws unless the staged plans and config are well formed. Then runs the guards and, with `strict`, the gate. */
export function runPreCommit(options: Where & { strict?: boolean | undefined }): Promise<PreCommitResult> {
  return inRepo(options, async (repo) => {
    const files = new FableFiles(repo);
    const { tree, commit } = await loadTarget(repo, { staged: true }, 'discard');
    const isEdited = await files.own.differing(tree, commit?.tree);
    await Promise.all([files.plans(tree, isEdited), files.policy(tree), files.map(tree)]);
    const branch = (await repo.currentBranch()) ?? 'HEAD';
    const findings = (await files.isAdopted(tree)) ? await stagedFindings(repo, branch) : [];
    if (!options.strict || findings.length > 0) return { findings, verdict: undefined };
    const { verdict, error } = await gate(repo, branch, { staged: true });
    if (error) throw error;
    return { findings, verdict: verdict && isRefusal({ verdict }, true) ? verdict : undefined };
  });
}
