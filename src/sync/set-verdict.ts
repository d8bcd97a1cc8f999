import { basename } from 'node:path';
import { type Case, judgeCase } from '../change/case.js';
import { loadBackground } from '../change/load-background.js';
import { recorderFor } from '../change/record/recording.js';
import type { Member } from '../core/config/set.js';
import { memberProofs } from '../core/gate/index.js';
import { badInput } from '../core/model/errors.js';
import type { Judgement } from '../core/model/judgement.js';
import { SET_PATH } from '../core/model/paths.js';
import type { SetRecord } from '../core/model/records.js';
import { headOf } from '../core/model/target.js';
import type { RepositoryPlace, RepositoryProof, Verdict } from '../core/model/verdict.js';
import { memo } from '../core/util/collections.js';
import { stamp } from '../store/draft.js';
import type { Signing } from '../store/recorder.js';
import { inMember, isHome } from './set-members.js';

export interface SetVerdict extends Verdict {
  /** The one with the plan first. */
  repositories: RepositoryPlace[];
}

/** Keeps what the other repositories said, for a later `release check`. */
export async function recordSet(
  current: Case,
  { criteria, repositories: [home] }: SetVerdict,
  signing: Signing,
): Promise<void> {
  const lines = criteria.flatMap(({ line_hash: hash, repositories = [] }) =>
    repositories
      .filter(({ repository }) => repository !== home?.repository)
      .map(({ repository, commit, state }) => ({ hash, repository, commit: commit ?? '', state })),
  );
  const recorder = await recorderFor(current, signing);
  await recorder.append([
    await recorder.draft<SetRecord>({ kind: 'set', ...stamp(), head: headOf(current.change.target), lines }, {}),
  ]);
}

export async function membersOf({
  repo,
  position,
  change,
}: Case): Promise<{ home: Pick<Member, 'name' | 'tier'>; others: Member[] }> {
  const members = await position.files.set(change.target.tree);
  if (!members) throw badInput(`There is no ${SET_PATH}.`, 'git fable help releases');
  const areHome = await Promise.all(members.map((member) => isHome(repo, member)));
  return {
    home: members[areHome.indexOf(true)] ?? {
      name: basename((await repo.config('remote.origin.url')) ?? repo.places.root ?? 'here', '.git'),
    },
    others: members.filter((_, index) => !areHome[index]),
  };
}

function placeOf({ name, tier }: Pick<Member, 'name' | 'tier'>, { change }: Case): RepositoryPlace {
  return { repository: name, tier: tier ?? null, commit: change.target.commit?.oid ?? null };
}

/** Judges a change together with what each repository of its set says at its own head. */
export async function judgeSet(current: Case): Promise<Judgement<SetVerdict>> {
  const { home, others } = await membersOf(current);
  const reading = others.map((member) =>
    inMember(current, member, false, async ({ open }) => {
      const theirs = await open();
      const place = placeOf(member, theirs);
      const proofs = memberProofs(theirs, await loadBackground(theirs, { ledger: true }), place);
      return { place, proofs, mapKeys: Object.keys(theirs.change.map) };
    }),
  );
  // If one fails, the others must still finish and clean up.
  await Promise.allSettled(reading);
  const members = await Promise.all(reading);
  const proofs = new Map<string, RepositoryProof[]>();
  for (const [hash, proof] of members.flatMap((member) => member.proofs)) memo(proofs, hash, () => []).push(proof);
  const set = { proofs, home: placeOf(home, current), members };
  const judgement = await judgeCase({ ...current, evidence: { ...current.evidence, set } });
  return {
    ...judgement,
    verdict: { ...judgement.verdict, repositories: [set.home, ...members.map(({ place }) => place)] },
  };
}

/** For the commands that may use the network: judges a change with its set, if it has one. */
export function judgeWithAnySet(current: Case): Promise<Judgement<Verdict | SetVerdict>> {
  return current.change.policies.proposed.set ? judgeSet(current) : judgeCase(current);
}
