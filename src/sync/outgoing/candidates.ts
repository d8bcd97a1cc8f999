import { type Case, openCase, verdictOf } from '../../change/case.js';
import { FableFiles } from '../../change/fable-files.js';
import { contentOf } from '../../change/target.js';
import { approvableKeysOf } from '../../core/model/approvable.js';
import { slugOfTests } from '../../core/model/change-kinds.js';
import { asFableError, FableError, NewerStoreError } from '../../core/model/errors.js';
import { CONFIG_PATH } from '../../core/model/paths.js';
import type { Plan } from '../../core/model/plan.js';
import { idOf } from '../../core/model/record-ids.js';
import { type Damage, type FableRecord, ofKind, type Stored } from '../../core/model/records.js';
import { textHash } from '../../core/plan/criterion-hash.js';
import { slugOf } from '../../core/plan/parse.js';
import { commitOf, otherContentsOf, plansOf } from '../../core/sharing/references.js';
import { type Share, sharesOf } from '../../core/sharing/shares.js';
import { groupBy, isPresent, unique } from '../../core/util/collections.js';
import type { Repo } from '../../git/repo.js';
import { FOLDERS } from '../../store/layout.js';
import type { Store } from '../../store/store.js';
import type { Audience, Tip } from './audience.js';
import type { SentCommits } from './sent-commits.js';
import { sentBranches, sentChecks } from './sent-names.js';

/** Judging a commit takes tens of milliseconds. It is needed only for what no record of sent content leads to. */
const MOST_JUDGED = 60;

/** The folders of all that can bear on a verdict which reads a record, and of what tells whose the record is. */
function foldersAround(record: FableRecord, isOfSent: boolean): string[] {
  const ofPlans = plansOf(record).flatMap((slug) => [
    FOLDERS.plan(slug),
    FOLDERS.ledger(slug),
    FOLDERS.verifications(slug),
  ]);
  if (!isOfSent || !('head' in record) || !record.head) return ofPlans;
  const own = [FOLDERS.content(record.head.content), ...approvableKeysOf(record).map(FOLDERS.finding)];
  if (record.kind === 'run' && record.inputs) own.push(FOLDERS.inputs(record.inputs));
  if (record.kind === 'run' && record.against)
    own.push(FOLDERS.plan(slugOfTests(record.against.base)), FOLDERS.knownFailures);
  return [...ofPlans, ...own];
}

const contentsIn = (record: FableRecord): string[] => [
  ...('head' in record && record.head ? [record.head.content] : []),
  ...(record.kind === 'approval' && record.subject.type === 'attempt' ? [record.subject.content] : []),
  ...(record.kind === 'approval' && record.subject.type === 'line' ? [record.subject.head.content] : []),
];

/** Gathers the records that a push has to consider, starting from those that are new and from the commits that are. */
export class Candidates {
  readonly records = new Map<string, Stored>();
  readonly damage: Damage[] = [];
  /** Some record may be due later without any new commit or record, so the next push must look at it again. */
  isProvisional = false;
  private readonly listed = new Set<string>();
  private readonly cases: Case[] = [];
  private readonly judged = new Set<string>();
  private readonly plans = new Map<string, Plan[]>();
  /** A repository of a set has no file for the plan that it borrows. */
  private readonly slugs = new Set<string>();
  private readonly onRemote = new Set<string>();
  private readonly files: FableFiles;

  constructor(
    private readonly repo: Repo,
    private readonly store: Store,
    private readonly theirs: Store,
    private readonly sent: SentCommits,
    private readonly audience: Audience,
  ) {
    this.files = new FableFiles(repo);
  }

  /** What the remote gets of them, by name. `seeds` are the names of the records that it may lack. */
  async shares(seeds: readonly string[]): Promise<Map<string, Share>> {
    const fresh = await Promise.all((this.sent.fresh ?? []).map(({ tree }) => contentOf(this.repo, tree)));
    const { records, damage } = await this.store.loadByName(seeds, 'none');
    this.damage.push(...damage);
    await this.take([...records, ...(await this.load(fresh.map(FOLDERS.content)))]);
    await this.judge(this.audience.sending);
    const first = await this.decide();
    await this.judge(await this.placesOf(records.filter(({ name }) => first.get(name) !== 'whole')));
    await this.judge(await this.commitsNearUnsentPlans(first));
    const shares = await this.decide(await this.approvalsReliedOn(first));
    for (const name of this.laterPlans())
      if (!this.onRemote.has(name) && shares.delete(name)) this.isProvisional = true;
    return shares;
  }

  private async load(folders: readonly string[]): Promise<Stored[]> {
    const unread = unique(folders).filter((folder) => !this.listed.has(folder));
    for (const folder of unread) this.listed.add(folder);
    const { records, damage } = await this.store.load(unread, 'none');
    this.damage.push(...damage);
    return records;
  }

  /** Adds records, and all that they lead to. */
  private async take(found: readonly Stored[]): Promise<void> {
    const added = found.filter(({ name }) => !this.records.has(name));
    if (added.length === 0) return;
    const { sent } = this;
    for (const stored of added) this.records.set(stored.name, stored);
    const records = added.map(({ record }) => record);
    const unplaced = records.filter((record) => !contentsIn(record).every(sent.hasContent));
    // Where the whole history is read, it answers this too.
    if (sent.fresh) await sent.lookForCommits(unplaced.map(commitOf).filter(isPresent));
    await sent.lookForContents(unplaced.flatMap(contentsIn), false);
    const isOfSent = (record: FableRecord): boolean => contentsIn(record).some(sent.hasContent);
    await sent.lookForContents(records.filter(isOfSent).flatMap(otherContentsOf), true);
    await this.readPlansOf(records);
    const referred = records.flatMap((record) => (record.kind === 'signature' ? [record.record] : []));
    const more = [
      ...(await this.load(records.flatMap((record) => foldersAround(record, isOfSent(record))))),
      ...(await this.store.loadByName(referred, 'none')).records,
    ];
    await Promise.all(added.map(async ({ name }) => (await this.theirs.has(name)) && this.onRemote.add(name)));
    await this.take(more);
  }

  /** A record that was made on a sent tree leads to the versions of its plans there. */
  private async readPlansOf(records: readonly FableRecord[]): Promise<void> {
    const byTree = groupBy(records, (record) =>
      'head' in record && record.head && this.sent.hasTree(record.head.tree) ? record.head.tree : undefined,
    );
    for (const [tree, own] of byTree) {
      const slugs = new Set([...own.flatMap(plansOf), ...(this.plans.get(tree) ?? []).map(({ slug }) => slug)]);
      if (slugs.size === 0) continue;
      this.files.sources.add((await this.files.policy(tree).catch(() => undefined))?.sources);
      const plans = await this.files.pastPlans(tree, ({ name }) => slugs.has(slugOf(name)));
      this.plans.set(
        tree,
        plans.filter(({ slug }) => slugs.has(slug)),
      );
      for (const slug of slugs) this.slugs.add(slug);
    }
  }

  /** Reads some sent commits as the gate does, which knows best what bears on their verdicts. */
  private async judge(tips: readonly Tip[]): Promise<void> {
    for (const { oid, branch, read } of tips) {
      if (this.judged.size >= MOST_JUDGED || this.judged.has(`${oid} ${branch}`)) continue;
      this.judged.add(`${oid} ${branch}`);
      const current = read ?? (await openCase(this.repo, { commit: oid, branch, isBrief: true }).catch(asFableError));
      if (current instanceof NewerStoreError) throw current;
      // No clone can judge such a commit.
      if (current instanceof FableError) continue;
      this.cases.push(current);
      await this.sent.lookForCommits([oid]);
      await this.take(current.evidence.records);
    }
  }

  /** The sent commits on whose verdicts some records are most likely to bear, those of the newest records first. */
  private async placesOf(undecided: readonly Stored[]): Promise<Tip[]> {
    const { sending, present } = this.audience;
    // What else is filed under a content bears on that content alone.
    const records = undecided
      .map(({ record }) => record)
      .filter(
        (record) =>
          plansOf(record).length > 0 ||
          ['approval', 'review'].includes(record.kind) ||
          'red' in record ||
          ('check' in record && this.sent.hasContent(record.head.content)) ||
          'inputs' in record,
      )
      .sort((a, b) => ('at' in b ? b.at : '~').localeCompare('at' in a ? a.at : '~'));
    const commits = unique(records.map(commitOf).filter(isPresent));
    await this.sent.lookForCommits(commits);
    const branches = new Set(records.flatMap((record) => ('branchHash' in record ? [record.branchHash] : [])));
    const tips = [...sending, ...present];
    const nearest = commits.map((commit) => this.sent.nearest(commit)).filter(isPresent);
    const isOfPolicy = records.some((record) => record.kind === 'approval' && record.subject.type === 'policy');
    const ofPolicy = isOfPolicy ? await this.sent.changing(CONFIG_PATH, MOST_JUDGED) : [];
    return [
      ...(branches.size > 0 ? tips.filter(({ branch }) => branch !== undefined && branches.has(textHash(branch))) : []),
      ...[...nearest, ...ofPolicy].map((oid) => tips.find((tip) => tip.oid === oid) ?? { oid }),
    ];
  }

  /** A plan that no commit has can still bear on the commits that were made while it was there. */
  private async commitsNearUnsentPlans(shares: ReadonlyMap<string, Share>): Promise<Tip[]> {
    const tips = new Set(this.audience.sending.map(({ oid }) => oid));
    const below = this.sent.fresh?.filter(({ oid }) => !tips.has(oid)) ?? [];
    if (below.length === 0) return [];
    const known = new Set(await this.theirs.planSlugs());
    const slugs = (await this.store.planSlugs()).filter((slug) => !known.has(slug));
    const plans = ofKind((await this.store.load(slugs.map(FOLDERS.plan), 'none')).records, 'plan');
    const near = new Set(plans.flatMap(({ name, record }) => (shares.get(name) === 'whole' ? [] : [record.commit])));
    const after = new Set(near);
    for (const { oid, parents } of below.toReversed()) if (parents.some((parent) => after.has(parent))) after.add(oid);
    return below.filter(({ oid }) => after.has(oid));
  }

  private async approvalsReliedOn(shares: ReadonlyMap<string, Share>): Promise<Set<string>> {
    const undecided: Stored[] = [];
    for (const stored of ofKind([...this.records.values()], 'approval'))
      if (shares.get(stored.name) !== 'whole' && !(await this.theirs.artifacts.hasAll(stored.record.artifacts)))
        undecided.push(stored);
    const ids = new Set<string>();
    for (const current of undecided.length > 0 ? this.cases : [])
      for (const { id } of (await verdictOf(current)).approvals) ids.add(id);
    return new Set(undecided.filter((stored) => ids.has(idOf(stored))).map(({ name }) => name));
  }

  /** A plan that was recorded on unsent commits above a sent one promises nothing for that one. Only this clone can tell. */
  private laterPlans(): string[] {
    return ofKind([...this.records.values()], 'plan').flatMap(({ name, record }) => {
      const readers = this.cases.filter(({ evidence }) => evidence.records.some((stored) => stored.name === name));
      const isLater = readers.length > 0 && readers.every(({ change }) => change.history.later.includes(record.commit));
      return isLater && !this.sent.hasCommit(record.commit) ? [name] : [];
    });
  }

  private async decide(reliedOn: ReadonlySet<string> = new Set()): Promise<Map<string, Share>> {
    const changes = this.cases.map(({ change }) => change);
    await this.sent.lookForCommits(
      ofKind([...this.records.values()], 'plan').flatMap(({ record }) =>
        changes.some(({ history }) => history.later.includes(record.commit)) ? [record.commit] : [],
      ),
    );
    const records = [...this.records.values()];
    return sharesOf(records, {
      hasContent: this.sent.hasContent,
      hasTree: this.sent.hasTree,
      plans: unique([
        ...[...this.plans.values()].flat(),
        ...changes.flatMap(({ plans, history }) => [...plans, ...history.planVersions.map(({ plan }) => plan)]),
      ]),
      slugs: new Set([...this.slugs, ...this.cases.flatMap(({ evidence }) => evidence.slugs)]),
      reliedOn,
      inputs: new Set(changes.flatMap(({ inputKeys }) => [...(inputKeys?.values() ?? [])])),
      checks: await sentChecks(this.files, this.sent, changes, records),
      branches: await sentBranches(this.repo, this.sent, this.audience, records),
      records: this.onRemote,
    });
  }
}
