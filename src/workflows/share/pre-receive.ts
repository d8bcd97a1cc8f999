import { FableFiles } from '../../change/fable-files.js';
import { inRepo } from '../../change/session.js';
import { asFableError, badInput, FableError } from '../../core/model/errors.js';
import { DEFAULT_POLICY, type Policy } from '../../core/model/policy.js';
import { isPresent, unique } from '../../core/util/collections.js';
import { globMatcher } from '../../core/util/globs.js';
import { listRefs, type RefInfo, type RefUpdate } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { type Gated, gate, isRefusal } from '../../hooks/branch-gate.js';
import { parseReceiveInput } from '../../hooks/push-input.js';
import { storeUpdateProblem } from '../../hooks/store-update.js';
import type { Where } from '../../process/paths.js';
import { EVIDENCE_REF } from '../../store/layout.js';
import { sharingSettings } from '../../sync/settings.js';

export interface PreReceiveResult {
  branches: Gated[];
  /** What is wrong with the update of the evidence. */
  storeError: FableError | undefined;
  refused: boolean;
}

const HEADS = 'refs/heads/';
const USUAL_BASES = ['main', 'master', 'trunk'];

interface ServerPolicy {
  base: string;
  policy: Policy;
  /** The base branch, and each branch that would take its place if it got a policy. */
  gated: string[];
  /** The default branch, where its policy names another as the base. */
  defaultBranch: string | undefined;
}

async function policyAt(repo: Repo, commit: string | undefined): Promise<Policy | undefined> {
  const policy = commit === undefined ? undefined : await new FableFiles(repo).pastPolicy(commit);
  return policy === 'unreadable' ? DEFAULT_POLICY : policy;
}

/** The base branch and its policy before the push. No push may change which branch that is. */
async function serverPolicyOf(repo: Repo, refs: readonly RefInfo[]): Promise<ServerPolicy> {
  const tipOf = (name: string): string | undefined => refs.find((ref) => ref.name === HEADS + name)?.oid;
  const candidates = unique([(await repo.currentBranch()) ?? 'main', ...USUAL_BASES]);
  const policies = await Promise.all(candidates.map((name) => policyAt(repo, tipOf(name))));
  const at = policies.findIndex(isPresent);
  const [standard, first] = [candidates[at], policies[at]];
  if (!standard || !first)
    return {
      base: candidates.find(tipOf) ?? 'main',
      policy: DEFAULT_POLICY,
      gated: candidates,
      defaultBranch: undefined,
    };
  const base = first.base?.replace(/^origin\//, '') ?? standard;
  const policy = (await policyAt(repo, tipOf(base))) ?? first;
  return {
    base,
    policy,
    gated: [...candidates.slice(0, at), base],
    defaultBranch: base === standard ? undefined : standard,
  };
}

async function storeRefusal(
  repo: Repo,
  update: RefUpdate,
  actual: string | undefined,
  policy: Policy,
): Promise<FableError | undefined> {
  try {
    // `previous` is only what the client says that it saw.
    const problem =
      update.previous === actual
        ? await storeUpdateProblem(repo, actual, update.next, policy.signers)
        : 'another push got here first';
    return problem === undefined
      ? undefined
      : new FableError('store', `The update of ${update.ref} is refused: ${problem}.`, 'git fable push');
  } catch (error) {
    const { code, message } = asFableError(error);
    return new FableError(code, message, 'git fable fsck');
  }
}

/** Keeps the store append-only, and gates branches against the evidence as it will be. It reads objects, and runs nothing. */
export async function runPreReceive(options: Where & { input: string }): Promise<PreReceiveResult> {
  const updates = parseReceiveInput(options.input);
  return inRepo(options, async (repo) => {
    const [all, { remoteRef }, listed] = await Promise.all([
      listRefs(repo.git, ['refs/']),
      sharingSettings(repo),
      repo.configs('fable.gatedBranch'),
    ]);
    const heads = all
      .filter(({ name }) => name.startsWith(HEADS) && name !== remoteRef)
      .map((ref) => ({ ...ref, upstream: undefined }));
    const { base, policy, gated, defaultBranch } = await serverPolicyOf(repo, heads);
    const stored = all.find(({ name }) => name === remoteRef)?.oid;
    const arriving = updates.find(({ ref }) => ref === remoteRef);
    const storeError = arriving && (await storeRefusal(repo, arriving, stored, policy));
    if (storeError) return { branches: [], storeError, refused: true };

    // No other ref counts as evidence or as a remote's branch, for anyone can push one.
    const evidence = arriving?.next ?? stored;
    const baseTip = heads.find(({ name }) => name === HEADS + base);
    const asDefault = baseTip
      ? [{ name: 'refs/remotes/origin/HEAD', oid: baseTip.oid, symref: `refs/remotes/origin/${base}` }]
      : [];
    const refs = [...heads, ...asDefault, ...(evidence ? [{ name: EVIDENCE_REF, oid: evidence }] : [])];

    const isListed = globMatcher([...policy.gatedBranches, ...(policy.otherBases ?? []), ...listed]);
    const branches: Gated[] = [];
    for (const { ref, next } of updates.filter((update) => update.ref.startsWith(HEADS) && update !== arriving)) {
      const branch = ref.slice(HEADS.length);
      // The default branch of such a repository is free to move, for as long as it names the same base.
      const movesBase =
        branch === defaultBranch && (await policyAt(repo, next))?.base?.replace(/^origin\//, '') !== base;
      if (!gated.includes(branch) && !isListed(branch) && !movesBase) continue;
      const oid = heads.find(({ name }) => name === ref)?.oid;
      const tip = oid ? { name: `refs/remotes/${branch}`, oid } : undefined;
      const error = badInput(
        `${branch} is gated, and deleting it would delete its policy.`,
        'delete it on the server itself',
      );
      branches.push(
        next
          ? await gate(repo, branch, {
              commit: next,
              refs,
              destination: { branch, tip, isGated: true, fallback: baseTip?.oid },
            })
          : { branch, error },
      );
    }
    return { branches, storeError: undefined, refused: branches.some((result) => isRefusal(result, false)) };
  });
}
