// Decides, for each record, whether a remote gets it. Text goes only with the content that it is about.
import { isSlugOfTests } from '../model/change-kinds.js';
import type { Plan } from '../model/plan.js';
import {
  type ApprovalRecord,
  type CriterionRef,
  type FableRecord,
  type Head,
  ofKind,
  type PlanRecord,
  type RunRecord,
  type Stored,
} from '../model/records.js';
import { textHash } from '../plan/criterion-hash.js';
import { areSameCriteria } from '../plan/open-criteria.js';
import { groupBy } from '../util/collections.js';
import { keysOf, plansOf } from './references.js';

/** With `outcome`, the record goes and its artifacts are withheld. */
export type Share = 'whole' | 'outcome';

/** What a remote has or is being sent. */
export interface Sent {
  hasContent(content: string): boolean;
  hasTree(tree: string): boolean;
  /** Versions of plans that its commits have. */
  plans: readonly Plan[];
  /** Further plans that the verdicts of its commits read, such as one that was dropped before any commit had it. */
  slugs: ReadonlySet<string>;
  /** The names of the approvals that those verdicts rely on. */
  reliedOn: ReadonlySet<string>;
  /** The digests of the files that its commits have for checks with `paths`. */
  inputs: ReadonlySet<string>;
  /** The digests of the checks that its commits are judged by. */
  checks: ReadonlySet<string>;
  /** The hashes of the names of the branches whose work it has. */
  branches: ReadonlySet<string>;
  /** The names of the records that its store has. */
  records: ReadonlySet<string>;
}

const wholeIf = (isSent: boolean): Share => (isSent ? 'whole' : 'outcome');
const comparisonOf = ({ against }: RunRecord): string => `${against?.base} ${against?.testFiles}`;

class Rules {
  private readonly slugs: Set<string>;
  /** All that the records of sent content name: criteria, tests, findings, inputs and other records. */
  private readonly keys: Set<string>;
  private readonly comparisons: Set<string>;
  private readonly versions: Map<string, Plan[]>;
  private readonly recorded: Map<string, Stored<PlanRecord>[]>;
  private readonly planIds: Set<string | undefined>;
  /** The findings that only a withheld run of the guards has. */
  private readonly withheldFindings: Set<string>;
  private readonly byName: Map<string, Stored>;

  constructor(
    records: readonly Stored[],
    private readonly sent: Sent,
  ) {
    const plans = ofKind(records, 'plan');
    this.byName = new Map(records.map((stored) => [stored.name, stored]));
    this.versions = groupBy(sent.plans, ({ slug }) => slug);
    this.recorded = groupBy(plans, ({ record }) => record.plan);
    this.planIds = new Set(sent.plans.flatMap(({ id }) => id ?? []));
    this.slugs = new Set([...sent.slugs, ...this.versions.keys()]);
    // A plan keeps its promises and blockers under every name that it has had.
    for (let count = 0; count < this.slugs.size; ) {
      count = this.slugs.size;
      for (const names of plans.map(({ record }) => plansOf(record)))
        if (names.some(this.bears)) for (const name of names) this.slugs.add(name);
    }
    const anchors = records.filter(({ record }) => this.isOfSent(record) && this.isOfKnownPlan(record));
    this.keys = new Set([
      ...sent.inputs,
      ...sent.plans.flatMap(({ lines }) => lines.map(({ hash }) => hash)),
      ...anchors.flatMap(({ record }) => keysOf(record)),
    ]);
    this.comparisons = new Set(ofKind(anchors, 'run').map(({ record }) => comparisonOf(record)));
    const findingsThatAre = (isWhole: boolean): string[] =>
      ofKind(records, 'guard').flatMap((stored) =>
        (this.shareOf(stored) === 'whole') === isWhole ? keysOf(stored.record) : [],
      );
    this.withheldFindings = new Set(findingsThatAre(false));
    for (const key of findingsThatAre(true)) this.withheldFindings.delete(key);
  }

  shareOf({ name, record }: Stored): Share | undefined {
    const { hasContent, hasTree } = this.sent;
    switch (record.kind) {
      case 'run':
        return record.red ? this.ofRunAtBase(record) : this.ofRun(name, record);
      case 'guard':
        if (!this.isOfSent(record) || !this.isOfKnownPlan(record)) return undefined;
        // A finding can be of a commit that was squashed away.
        return wholeIf(record.findings.every(({ past }) => !past) || record.scanned.every(hasContent));
      case 'survey':
        return this.isOfSent(record) ? wholeIf(hasContent(record.base)) : undefined;
      case 'challenge':
        return this.isOfSent(record)
          ? wholeIf(hasContent(record.base) && this.isOfSentCheck(record.head, record.check))
          : undefined;
      case 'set':
        return this.isOfSent(record) ? 'whole' : undefined;
      case 'verification':
        if (!record.plans.every(this.bears)) return undefined;
        // The reason for a failure can quote any record, such as a blocker or a finding that is withheld.
        return wholeIf(
          record.passed && hasTree(record.head.tree) && !record.plans.some((slug) => this.hasUnsentVersion(slug)),
        );
      case 'plan':
        return this.bears(record.plan) ? wholeIf(this.isSentVersion(record)) : undefined;
      case 'blocker':
        if (!this.bears(record.plan)) return undefined;
        if (!this.isOfSentBranch(record)) return 'outcome';
        return wholeIf(record.planId ? this.planIds.has(record.planId) : this.versions.has(record.plan));
      case 'resolution':
        return this.shareOfNamed(record.blocker);
      case 'note':
        return this.versions.has(record.plan) &&
          (this.isSent(record.head) || (this.isOfSentBranch(record) && !this.hasUnsentNamesake(record.plan)))
          ? 'whole'
          : undefined;
      case 'review':
        return this.bears(record.plan) || this.keys.has(record.line?.hash ?? '')
          ? wholeIf(this.isOfSent(record) && !(record.line && this.isUnsentCriterion(record.head, record.line)))
          : undefined;
      case 'approval':
        return this.ofApproval(name, record);
      case 'signature':
        return this.shareOfNamed(record.record) || this.sent.records.has(record.record) ? 'whole' : undefined;
      // These two follow the artifacts.
      case 'purge':
      case 'withheld':
        return undefined;
    }
  }

  private readonly bears = (slug: string): boolean => this.slugs.has(slug);

  private shareOfNamed(name: string): Share | undefined {
    const stored = this.byName.get(name);
    return stored && this.shareOf(stored);
  }

  private isSent(head: Head | undefined): boolean {
    return head !== undefined && this.sent.hasContent(head.content);
  }

  private isOfSent(record: FableRecord): boolean {
    return 'head' in record && this.isSent(record.head);
  }

  private isOfSentBranch({ branchHash }: { branchHash?: string | undefined }): boolean {
    return branchHash === undefined || this.sent.branches.has(branchHash);
  }

  /** The config is no part of a content, so a check may be one that no commit has. */
  private isOfSentCheck(head: Head, digest: string | undefined): boolean {
    return !digest || this.sent.hasTree(head.tree) || this.sent.checks.has(digest);
  }

  /** A sent tree has the criteria that were open on it, or borrows them from another repository of its set. */
  private isUnsentCriterion(head: Head, { plan, hash }: CriterionRef): boolean {
    if (isSlugOfTests(plan) || this.sent.hasTree(head.tree)) return false;
    return !this.versions.get(plan)?.some(({ lines }) => lines.some((criterion) => criterion.hash === hash));
  }

  /** What was supplied for some criteria is about those criteria. A check's run is about the code. */
  private isOfSentWork({ head, check, lines }: RunRecord): boolean {
    if (check) return this.isOfSentCheck(head, check.digest);
    return lines.length === 0 || !lines.every((criterion) => this.isUnsentCriterion(head, criterion));
  }

  /** A plan is no part of a content, and its name is in the record itself. */
  private isOfKnownPlan(record: FableRecord): boolean {
    const plans = plansOf(record);
    return plans.length === 0 || plans.some(this.bears);
  }

  private isOnlyOfKnownPlans(record: FableRecord): boolean {
    const plans = plansOf(record);
    return plans.length > 0 && plans.every(this.bears);
  }

  private isSentVersion({ plan, goalHash, lines }: PlanRecord): boolean {
    return (this.versions.get(plan) ?? []).some(
      (sent) => textHash(sent.goal) === goalHash && areSameCriteria(sent.lines, lines),
    );
  }

  private hasUnsentVersion(slug: string): boolean {
    return (this.recorded.get(slug) ?? []).some(({ record }) => !this.isSentVersion(record));
  }

  /** Two branches can choose one name for different plans. */
  private hasUnsentNamesake(slug: string): boolean {
    return (this.recorded.get(slug) ?? []).some(({ record }) => record.planId && !this.planIds.has(record.planId));
  }

  private ofRun(name: string, run: RunRecord): Share | undefined {
    const hasFailed = run.outcome === 'failed';
    if (this.isOfSent(run) && this.isOfKnownPlan(run))
      return wholeIf(
        this.isOfSentWork(run) && (run.type !== 'diff' || !run.against || this.sent.hasContent(run.against.base)),
      );
    const bears =
      (hasFailed && (this.isOfSent(run) || plansOf(run).some(this.bears))) ||
      this.isOnlyOfKnownPlans(run) ||
      this.keys.has(name) ||
      (run.inputs !== undefined && this.keys.has(run.inputs) && (hasFailed || this.isOfKnownPlan(run)));
    return bears ? 'outcome' : undefined;
  }

  /** It ran the base with some test files. So it is about any change that has those two, whatever the code was then. */
  private ofRunAtBase(run: RunRecord): Share | undefined {
    const isOfSentTests = this.isOfSent(run) || (!run.testParts && this.comparisons.has(comparisonOf(run)));
    if (isOfSentTests && this.isOfKnownPlan(run))
      return wholeIf(this.isOfSentWork(run) && this.sent.hasContent(run.against?.base ?? ''));
    return this.isOnlyOfKnownPlans(run) ? 'outcome' : undefined;
  }

  private ofApproval(name: string, approval: ApprovalRecord): Share | undefined {
    const { subject, head } = approval;
    const has = (key: string | undefined): boolean => key !== undefined && this.keys.has(key);
    const isReliedOn = this.sent.reliedOn.has(name);
    if (subject.type === 'attempt') {
      if (this.sent.hasContent(subject.content) && this.isOfKnownPlan(approval)) return 'whole';
      return this.shareOfNamed(subject.record) && wholeIf(isReliedOn || this.sent.hasContent(subject.content));
    }
    if (subject.type === 'policy') return wholeIf(isReliedOn || (head !== undefined && this.sent.hasTree(head.tree)));
    if (!isReliedOn && !this.isOfKnownPlan(approval)) return undefined;
    const isOfSent = isReliedOn || this.isSent(head);
    switch (subject.type) {
      case 'promise':
      case 'replan':
        if (subject.changes.every(has) && subject.changes.length > 0) return 'whole';
        if (isSlugOfTests(subject.plan)) return subject.changes.some(has) ? 'outcome' : undefined;
        // One with no head quotes what was given up.
        return wholeIf(head ? isOfSent : !this.hasUnsentVersion(subject.plan));
      case 'edits':
        // Its text names all that it lifts, and some of that may have been taken out before the push.
        if (this.isSent(head) || subject.keys.every(has)) return 'whole';
        return isReliedOn || subject.keys.some(has) ? 'outcome' : undefined;
      case 'review':
        return subject.reviews.some((review) => this.shareOfNamed(review)) ? wholeIf(isOfSent) : undefined;
      case 'line':
        return isOfSent || this.isSent(subject.head) || (has(subject.hash) && has(subject.testFiles))
          ? 'whole'
          : undefined;
      case 'unchanged':
        return has(subject.hash) ? 'whole' : undefined;
      case 'test':
        return isOfSent || has(subject.key) ? 'whole' : undefined;
      case 'finding':
        if (this.withheldFindings.has(subject.key)) return isOfSent || has(subject.key) ? 'outcome' : undefined;
        // Where no check is configured, the guards leave no record that would name it.
        return isOfSent || has(subject.key)
          ? 'whole'
          : subject.base === undefined || this.sent.hasContent(subject.base)
            ? 'outcome'
            : undefined;
    }
  }
}

/** What a remote gets of some records, by name. `records` has those that they refer to as well. */
export function sharesOf(records: readonly Stored[], sent: Sent): Map<string, Share> {
  const rules = new Rules(records, sent);
  return new Map(
    records.flatMap((stored) => {
      const share = rules.shareOf(stored);
      return share ? [[stored.name, share]] : [];
    }),
  );
}
