import { openCase, verdictOf } from '../../change/case.js';
import { FableFiles } from '../../change/fable-files.js';
import { analysedBases, runsAt, runsBasedOn } from '../../change/recorded-base.js';
import { inRepo } from '../../change/session.js';
import { contentOf } from '../../change/target.js';
import { recordedSet } from '../../core/gate/index.js';
import { allowsUnplanned, type ChangeKind } from '../../core/model/change-kinds.js';
import { asFableError, badInput, FableError } from '../../core/model/errors.js';
import { isFailure, REASONS } from '../../core/model/reasons.js';
import type { ApprovalView, PartView, Verdict, Warning } from '../../core/model/verdict.js';
import { notVerified } from '../../core/render/parts.js';
import { LIMITS } from '../../core/util/limits.js';
import { clip, shellWord, shortOid } from '../../core/util/phrases.js';
import { withConfig } from '../../git/git.js';
import { isAncestor, requireCommit } from '../../git/history.js';
import type { Commit } from '../../git/objects.js';
import { listRefs, type RefInfo } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import type { Where } from '../../process/paths.js';
import { Store } from '../../store/store.js';

export interface ReleasedChange {
  /** The commit that it landed as, the last of them if there are several. */
  commit: string;
  /** How many commits of the release branch it is. */
  commits: number;
  subject: string;
  goal: string | null;
  /** `moved`: it was verified, but not as it landed. `covered`: a later commit was verified from before it. `passed`: it proves no criterion, or a part of it is not verified. */
  state: 'verified' | 'passed' | 'nothing-to-prove' | 'covered' | 'moved' | 'unverified';
  /** `content`: a squash or a rebase, whose content is a verified head's. */
  via: 'commit' | 'merge' | 'content';
  passing_criteria: number;
  total_criteria: number;
  message: string | null;
  approvals: ApprovalView[];
  change_kind: ChangeKind | null;
  parts: PartView[];
  warnings: Warning[];
}

export interface ReleaseResult {
  verdict: 'PASS' | 'FAIL';
  allowed: boolean;
  from: string;
  to: string;
  /** Oldest first. */
  changes: ReleasedChange[];
  next: string | null;
}

type Judged = Omit<ReleasedChange, 'commit' | 'commits' | 'subject'> & { plans: number; failure: string | undefined };

const isProven = ({ state }: Judged): boolean => state === 'verified' || state === 'passed';
const isAccepted = (judged: Judged): boolean => isProven(judged) || judged.state === 'nothing-to-prove';

function judgedFrom(verdict: Verdict, via: Judged['via']): Judged {
  const { allowed, nothing_to_prove, goal, passing_criteria, total_criteria, approvals, criteria, reasons } = verdict;
  const moved = reasons.find(({ code }) => REASONS[code].meaning === 'outdated');
  const state = allowed
    ? nothing_to_prove
      ? 'nothing-to-prove'
      : criteria.length > 0 && notVerified(verdict).length === 0
        ? 'verified'
        : 'passed'
    : moved
      ? 'moved'
      : 'unverified';
  const isCarried = criteria.some(({ proof }) => proof.some(({ carried }) => carried));
  const message = (moved ?? reasons[0])?.message ?? null;
  return {
    goal,
    state,
    via: via === 'commit' && isCarried ? 'content' : via,
    passing_criteria,
    total_criteria,
    message,
    approvals,
    change_kind: verdict.change_kind,
    parts: verdict.parts,
    warnings: verdict.warnings,
    plans: verdict.plans.length,
    failure: reasons.find(isFailure)?.message,
  };
}

class Release {
  constructor(
    private readonly repo: Repo,
    private readonly refs: RefInfo[],
    private readonly store: Store,
  ) {}

  /** A commit as the gate saw it when it landed: from that base, and under that day's policy. */
  async judge(commit: string, landedOn: string, via: Judged['via']): Promise<Judged> {
    try {
      const current = await openCase(this.repo, { commit, landedOn, refs: this.refs, isBrief: true, isReleased: true });
      const { change } = current;
      const options = { ...current.options, bindsByContent: true };
      const needsSet = change.policies.proposed.set !== undefined && change.openCriteria.length > 0;
      const set = needsSet ? recordedSet({ ...current, options }) : undefined;
      const judged = judgedFrom(await verdictOf({ ...current, options, evidence: { ...current.evidence, set } }), via);
      const message = `Nothing records what the other repositories of its set said: git fable set verify --commit ${shortOid(commit)}`;
      return needsSet && !set && isAccepted(judged) ? { ...judged, state: 'unverified', message } : judged;
    } catch (error) {
      const { code, message } = asFableError(error);
      if (code !== 'bad-plan' && code !== 'bad-config') throw error;
      return {
        goal: null,
        state: 'unverified',
        via,
        passing_criteria: 0,
        total_criteria: 0,
        message,
        approvals: [],
        change_kind: null,
        parts: [],
        warnings: [],
        plans: 0,
        failure: undefined,
      };
    }
  }

  /** The commits behind one that its content was verified from, nearest first. */
  private async basesOf(commit: Commit, earlier: readonly string[]): Promise<string[]> {
    const { repo } = this;
    const files = new FableFiles(repo);
    let runs = await runsAt(repo, files, this.store, commit);
    const analysed = await analysedBases(repo, this.store, commit);
    const bases: string[] = [];
    for (const oid of earlier) {
      if (runs.length + analysed.size === 0) break;
      const candidate = await repo.objects.commit(oid);
      const based = await runsBasedOn(repo, files, runs, candidate);
      if (analysed.delete(await contentOf(repo, candidate.tree)) || based.length > 0) bases.push(oid);
      runs = runs.filter((run) => !based.includes(run));
    }
    return bases;
  }

  /** Whether a merge holds just what git makes of its two parents: no resolved conflict, and no edit of its own. */
  private async isCleanMerge({ tree, parents }: Commit): Promise<boolean> {
    const settings = { 'merge.renames': 'true', 'merge.renormalize': 'false', 'merge.directoryRenames': 'conflict' };
    const merged =
      parents.length === 2
        ? await this.repo.scratchGit().textIfAny(withConfig(settings, 'merge-tree', '--write-tree', ...parents))
        : undefined;
    return merged === tree;
  }

  /**
   * The change that ends at a commit. `earlier` are the commits behind it, back to the start of the range and no further:
   * a plan that was released before must not vouch for what has none. `covers` counts commits that its run vouches for.
   */
  async changeAt(
    commit: Commit,
    earlier: readonly string[],
  ): Promise<{ judged: Judged; commits: number; covers: number }> {
    const [parent = '', branch] = commit.parents;
    const own = await this.judge(commit.oid, parent, 'commit');
    let result = { judged: own, commits: 1, covers: 0 };
    const merged = branch && !isProven(own) ? await this.judge(branch, parent, 'merge') : undefined;
    if (merged && isAccepted(merged)) {
      const edited = 'Its branch was verified, but the merge holds edits of its own, such as resolved conflicts.';
      if (own.failure)
        result.judged = {
          ...merged,
          state: 'unverified',
          message: `Its branch was verified, but the merge is not: ${own.failure}`,
        };
      else result.judged = (await this.isCleanMerge(commit)) ? merged : { ...merged, state: 'moved', message: edited };
    } else if (merged) result.judged = merged;

    for (const start of (await this.basesOf(commit, earlier)).filter((base) => base !== parent)) {
      const judged = await this.judge(commit.oid, start, 'commit');
      if (!isProven(judged)) continue;
      const commits = earlier.indexOf(start) + 1;
      const spanned = await Promise.all(
        [commit.oid, ...earlier.slice(0, commits - 1)].map((oid) => this.repo.objects.commit(oid)),
      );
      const isOneChange = judged.plans <= 1 && spanned.every(({ parents }) => parents.length === 1);
      if (isOneChange && result.commits === 1) result = { ...result, judged, commits };
      else result.covers = commits;
    }
    return result;
  }
}

async function subjectsOf(repo: Repo, from: string, to: string): Promise<Map<string, string>> {
  const args = [
    'rev-list',
    '--first-parent',
    '--no-commit-header',
    '--encoding=UTF-8',
    '--format=%H %s',
    `--max-count=${LIMITS.releaseCommits + 1}`,
    to,
    `^${from}`,
    '--',
  ];
  const lines = (await repo.git.text(args)).split('\n').filter(Boolean);
  if (lines.length > LIMITS.releaseCommits)
    throw new FableError(
      'too-large',
      `The range has more than the limit of ${LIMITS.releaseCommits} commits.`,
      'check it in parts',
    );
  return new Map(lines.map((line) => [line.slice(0, to.length), line.slice(to.length + 1)]));
}

/** Lists the changes of `FROM..TO`, and passes only if each was verified as it landed. It runs nothing. */
export function releaseCheck(options: Where & { range: string }): Promise<ReleaseResult> {
  const [, fromName, toName] = /^(.*?[^.])\.\.(?!\.)(.*)$/.exec(options.range) ?? [];
  return inRepo(options, async (repo) => {
    const usage = 'git fable release check <last release>..HEAD';
    if (fromName === undefined) throw badInput(`"${clip(options.range, 80)}" is not of the form FROM..TO.`, usage);
    const [from, to] = [(await requireCommit(repo, fromName)).oid, (await requireCommit(repo, toName || 'HEAD')).oid];
    if (!(await isAncestor(repo, from, to))) {
      if (repo.places.shallow)
        throw new FableError(
          'no-base',
          `This shallow clone does not reach back to ${fromName}.`,
          'git fetch --unshallow',
        );
      throw badInput(`${shortOid(from)} is not an ancestor of ${shortOid(to)}.`, usage);
    }
    // Today's branches say nothing about how these changes landed.
    const refs = await listRefs(repo.git, ['refs/fable/']);
    const release = new Release(repo, refs, await Store.open(repo.objects, refs));
    const subjects = await subjectsOf(repo, from, to);
    const line = [...subjects.keys()];

    const changes: ReleasedChange[] = [];
    const cover = { until: 0, by: '' };
    for (let at = 0; at < line.length; ) {
      const oid = line[at] ?? '';
      const earlier = [...line.slice(at + 1), from];
      const { judged, commits, covers } = await release.changeAt(await repo.objects.commit(oid), earlier);
      if (at + covers > cover.until && covers > 0) Object.assign(cover, { until: at + covers, by: oid });
      const { plans: _, failure: __, ...shown } = judged;
      const covered =
        !isAccepted(judged) &&
        at < cover.until &&
        ({ state: 'covered', message: `By the run at ${shortOid(cover.by)}.` } as const);
      changes.unshift({ commit: oid, commits, subject: subjects.get(oid) ?? '', ...shown, ...covered });
      at += commits;
    }
    const allowed = changes.every(({ state }) => state !== 'moved' && state !== 'unverified');
    const verify = `git fable verify --commit ${shellWord(toName || 'HEAD')} --base ${shellWord(fromName)}`;
    const whole = allowed ? undefined : await release.judge(to, from, 'commit');
    const hasCriteria =
      whole &&
      (whole.plans > 0 ||
        allowsUnplanned(
          (await new FableFiles(repo).policy((await repo.objects.commit(to)).tree).catch(() => undefined)) ?? {
            plans: undefined,
          },
        ));
    const cure = hasCriteria ? 'verify the release commit' : 'commit a plan that says what these changes must do, then';
    return {
      verdict: allowed ? 'PASS' : 'FAIL',
      allowed,
      from,
      to,
      changes,
      next: allowed ? null : `${refs.length === 0 ? 'git fable fetch, or ' : ''}${cure}: ${verify}`,
    };
  });
}
