import { basename } from 'node:path';
import { type Case, verdictOf, withHistory } from '../../change/case.js';
import { recorderFor } from '../../change/record/recording.js';
import { inCase, type Scope } from '../../change/session.js';
import type { Member } from '../../core/config/set.js';
import { Context, judgeLine } from '../../core/gate/index.js';
import { FableError } from '../../core/model/errors.js';
import { SET_PATH } from '../../core/model/paths.js';
import type { SetRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import type { RepositoryProof, Verdict } from '../../core/model/verdict.js';
import { repositoryLabel } from '../../core/model/verdict.js';
import { groupBy } from '../../core/util/collections.js';
import { clip, listSome } from '../../core/util/phrases.js';
import { type RunOptions, Verification } from '../../run/verification.js';
import { stamp } from '../../store/draft.js';
import type { Signing } from '../../store/recorder.js';
import { pushEvidence } from '../../sync/push.js';
import { inMember, isHome } from '../../sync/set-members.js';
import { verify } from '../prove/verify.js';

export interface SetVerdict extends Verdict {
  /** The one with the plan first. */
  repositories: Pick<RepositoryProof, 'repository' | 'tier' | 'commit'>[];
}

export interface SetVerifyOptions extends Scope, RunOptions, Signing {
  /** Default: all of them. */
  repositories?: readonly string[] | undefined;
}

async function membersOf({
  repo,
  position,
  change,
}: Case): Promise<{ home: Pick<Member, 'name' | 'tier'>; others: Member[] }> {
  const members = await position.files.set(change.target.tree);
  if (!members) throw new FableError('bad-input', `There is no ${SET_PATH}.`, 'git fable help sets');
  const areHome = await Promise.all(members.map((member) => isHome(repo, member)));
  return {
    home: members[areHome.indexOf(true)] ?? {
      name: basename((await repo.config('remote.origin.url')) ?? repo.places.root ?? 'here', '.git'),
    },
    others: members.filter((_, index) => !areHome[index]),
  };
}

function proofsOf(
  { change, evidence }: Case,
  place: SetVerdict['repositories'][number],
): [hash: string, proof: RepositoryProof][] {
  const context = new Context(change, evidence);
  return change.openLines.map((line) => {
    const { criterion, findings } = judgeLine(context, line, false);
    // The map names a test, so only a test check can say that it passed: no waiver or ad hoc run there does.
    const isShown =
      criterion.state !== 'verified' ||
      (!criterion.waived && criterion.proof.every(({ provenance }) => provenance === 'configured'));
    const hasCheck = context.hasCheck('test');
    const state = hasCheck && isShown ? criterion.state : 'missing';
    const message = !hasCheck
      ? 'it has no test check'
      : isShown
        ? (findings[0]?.message ?? null)
        : 'its test check has not shown it';
    return [line.hash, { ...place, state, tests: criterion.tests, evidence: criterion.evidence, message }];
  });
}

/** The verdict on a change, with what each repository of its set says at its own head. */
export async function judgeSet(current: Case): Promise<SetVerdict> {
  const { home, others } = await membersOf(current);
  const settled = await Promise.allSettled(
    others.map((member) =>
      inMember(current, member, false, async ({ open }) => {
        const theirs = await withHistory(await open());
        const place = {
          repository: member.name,
          tier: member.tier ?? null,
          commit: theirs.change.target.commit?.oid ?? null,
        };
        return { place, proofs: proofsOf(theirs, place), keys: Object.keys(theirs.change.map) };
      }),
    ),
  );
  const results = settled.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
  const byLine = groupBy(
    results.flatMap(({ proofs }) => proofs),
    ([hash]) => hash,
  );
  const elsewhere = new Map(Array.from(byLine, ([hash, pairs]) => [hash, pairs.map(([, proof]) => proof)]));
  const verdict = await verdictOf({ ...current, evidence: { ...current.evidence, elsewhere } });

  const here = { repository: home.name, tier: home.tier ?? null, commit: verdict.commit };
  const alone = new Map((await verdictOf(current)).criteria.map((criterion) => [criterion.line_hash, criterion]));
  const criteria = verdict.criteria.map((criterion) => {
    const { state = 'missing', tests = [], evidence = [] } = alone.get(criterion.line_hash) ?? {};
    const theirs = criterion.repositories ?? [];
    const ownReasons = verdict.reasons.filter(
      ({ scenario, next }) => scenario === criterion.ref && !next.includes('fable set verify'),
    );
    const takesPart = theirs.length === 0 || ownReasons.length > 0 || criterion.proof.length > 0;
    const own = {
      ...here,
      state: ownReasons.length > 0 ? state : 'verified',
      tests,
      evidence,
      message: ownReasons[0]?.message ?? null,
    } as const;
    return { ...criterion, repositories: takesPart ? [own, ...theirs] : theirs };
  });
  const silent = results
    .filter(({ proofs }) => proofs.length === 0 && criteria.length > 0)
    .map(
      ({ place, keys }) =>
        `${repositoryLabel(place)} has no say: its map names no open line${keys.length > 0 ? ` (it has ${listSome(keys.toReversed())})` : ''}.`,
    );
  return {
    ...verdict,
    criteria,
    notes: [...verdict.notes, ...silent],
    repositories: [here, ...results.map(({ place }) => place)],
  };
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

/** Judges a change across the repositories of `.fable/set.json`. It runs nothing, and writes to none of them. */
export function setCheck(scope: Scope = {}): Promise<SetVerdict> {
  return inCase(scope, judgeSet);
}

/** Runs each repository's test checks at its branch's head, for the plan's lines, and stores that in the repository's own store. */
export async function setVerify(options: SetVerifyOptions = {}): Promise<SetVerdict> {
  const { repositories: asked = [], onNote, signal } = options;
  const includesHome = await inCase(options, async (current) => {
    const { home, others } = await membersOf(current);
    const names = [home, ...others].map(({ name }) => name);
    const unknown = asked.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new FableError(
        'bad-input',
        `The set has no repository "${clip(unknown, 64)}".`,
        `name any of: ${names.join(', ')}`,
      );
    for (const member of others.filter(({ name }) => asked.length === 0 || asked.includes(name))) {
      if (signal?.aborted) break;
      await inMember(current, member, true, async ({ open, remote }) => {
        const theirs = await open();
        const hasLines = theirs.change.openLines.length > 0;
        onNote?.(`In ${member.name}, at ${member.branch}${hasLines ? '' : ': its map names no test for an open line'}`);
        const verification = new Verification(theirs, await recorderFor(theirs, options), options);
        const tests = verification.context.provingChecks('test').map(({ name }) => name);
        if (hasLines) await verification.run((name) => tests.includes(name));
        if (remote && verification.made.length > 0) await pushEvidence(theirs.repo, remote, {});
      });
    }
    return asked.length === 0 || asked.includes(home.name);
  });
  if (includesHome && !signal?.aborted) {
    onNote?.('In this repository');
    await verify(options);
  }
  return inCase(options, async (current) => {
    const verdict = await judgeSet(current);
    await recordSet(current, verdict, options);
    return verdict;
  });
}
