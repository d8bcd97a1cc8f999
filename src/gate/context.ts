import type { Change, Evidence } from '../model/change.js';
import { indexBy, unique } from '../model/collections.js';
import type { EvidenceType } from '../model/evidence-types.js';
import type { Line } from '../model/plan.js';
import type { Policy } from '../model/policy.js';
import { type Damage, type Head, type LineRef, ofKind, type RunRecord, type Stored } from '../model/records.js';
import { lineNamer } from '../plan/ids.js';
import { Approvals } from './approvals.js';
import { bindsTo } from './binding.js';
import { type PolicyChange, policyChangeOf, policyInForce } from './policy-change.js';

export type Run = Stored<RunRecord>;

/** A run, and its entry for one line. */
export interface Mention {
  run: Run;
  entry: RunRecord['lines'][number];
}

type Form = Pick<LineRef, 'id' | 'textHash'>;

/** Finds the runs that speak to a line, under its present wording and number or an earlier one. */
function mentionFinder(
  runs: readonly Run[],
  formerSlugs: Set<string>,
  pastForms: readonly Form[],
): (line: Line) => Mention[] {
  const planKey = (plan: string): string => (formerSlugs.has(plan) ? '' : plan);
  const keysOf = (line: Form, plan: string): string[] => [`${plan}/${line.id}`, `${plan}/${line.textHash}`];
  const mentions = runs.flatMap((run) => run.record.lines.map((entry) => ({ run, entry })));
  const index = indexBy(mentions, ({ entry }) => [entry.hash, ...keysOf(entry, planKey(entry.plan))]);
  const formsByMark = indexBy(runs.length > 0 ? pastForms : [], ({ id, textHash }) => [id, textHash]);
  return (line) => {
    // It may have been reworded at one time and renumbered at another.
    const forms = [line, ...(formsByMark.get(line.id) ?? []), ...(formsByMark.get(line.textHash) ?? [])];
    const plans = formerSlugs.size > 0 ? [line.plan, ''] : [line.plan];
    const keys = unique([line.hash, ...plans.flatMap((plan) => forms.flatMap((form) => keysOf(form, plan)))]);
    return unique(keys.flatMap((key) => index.get(key) ?? []));
  };
}

/** The facts about a change, arranged for the questions that the rules ask. */
export class Context {
  readonly approvals: Approvals;
  readonly policy: Policy;
  /** Undefined when the change leaves policy alone, or is approved. */
  readonly pendingPolicy: PolicyChange | undefined;
  /** The runs on the target's content, at any commit. */
  readonly runs: Run[];
  /** Damage that no approval covers. */
  readonly damage: Damage[];
  readonly mentionsOf: (line: Line) => Mention[];
  readonly earlierMentionsOf: (line: Line) => Mention[];
  readonly nameOf: (line: { plan: string; id: string }) => string;
  private readonly byCommand: Map<string, Run[]>;
  private readonly damageByLine: Map<string, Damage[]>;
  private readonly excused = new Set<string>();
  private readonly superseded = new Set<string>();

  constructor(
    readonly change: Change,
    readonly evidence: Evidence,
  ) {
    this.approvals = new Approvals(evidence.records);
    const policyChange = policyChangeOf(change.policies);
    const approved = this.approvals.use('policy', (subject) => subject.change === policyChange?.digest).length > 0;
    this.pendingPolicy = approved ? undefined : policyChange;
    this.policy = policyInForce(change.policies, approved);

    const allRuns = ofKind(evidence.records, 'run');
    const isHere = (run: Run): boolean => run.record.head.content === change.target.content;
    this.runs = allRuns.filter(isHere);
    this.byCommand = indexBy(this.runs, ({ record }) => (record.command ? [record.command] : []));

    const faulty = new Set(
      [
        ...this.runs,
        ...evidence.damage,
        ...evidence.records.filter((stored) => stored.artifactProblems.length > 0),
      ].map(({ name }) => name),
    );
    for (const subject of this.approvals.use('attempt', ({ record }) => faulty.has(record))) {
      this.excused.add(subject.record);
      for (const name of subject.supersedes) this.superseded.add(name);
    }
    this.damage = evidence.damage.filter(({ name }) => !this.excused.has(name));
    this.damageByLine = indexBy(this.damage, ({ lineHashes }) => lineHashes);

    const present = new Set(change.plans.map((plan) => plan.slug));
    const formerSlugs = new Set(evidence.slugs.filter((slug) => !present.has(slug)));
    const elsewhere = new Map(
      [...evidence.earlier, ...allRuns].filter((run) => !isHere(run)).map((run) => [run.name, run]),
    );
    const versions = [
      ...ofKind(evidence.records, 'plan').map(({ record }) => record),
      ...change.history.planVersions.map(({ plan }) => plan),
    ];
    const pastForms = versions.flatMap(({ lines }): Form[] => lines);
    this.mentionsOf = mentionFinder(this.runs, formerSlugs, pastForms);
    this.earlierMentionsOf = mentionFinder([...elsewhere.values()], formerSlugs, []);
    this.nameOf = lineNamer(change.plans.flatMap((plan) => plan.lines));
  }

  /** `carried` is for a pass that only `"binding": "content"` lets count. */
  binding(head: Head): 'exact' | 'carried' | undefined {
    if (bindsTo(head, this.change.target)) return 'exact';
    return this.policy.binding === 'content' && head.content === this.change.target.content ? 'carried' : undefined;
  }

  hasCheck(type: EvidenceType): boolean {
    return Object.values(this.policy.checks).some((check) => check.type === type);
  }

  /** Rule 4: whether a run of this provenance can satisfy its type. */
  accepts({ type, provenance }: Pick<RunRecord, 'type' | 'provenance'>): boolean {
    return provenance === 'configured' || !this.hasCheck(type) || (provenance === 'ad-hoc' && this.policy.adHoc);
  }

  /** Rule 2: a failure that stands against the target's content. */
  isStandingFailure(run: Run): boolean {
    const counts = this.policy.adHoc || this.accepts(run.record);
    return run.record.outcome === 'failed' && counts && !this.isExcused(run.name);
  }

  isExcused(name: string): boolean {
    return this.excused.has(name);
  }

  /** A pass from before a failure was approved, or one that was itself set aside: not the fresh pass that is owed. */
  isSuperseded({ name }: Run): boolean {
    return this.superseded.has(name) || this.excused.has(name);
  }

  /** The runs of the same command on this content, whatever their lines. */
  repeatsOf({ record }: Run): Run[] {
    return record.command ? (this.byCommand.get(record.command) ?? []) : [];
  }

  damageOf(line: Line): Damage[] {
    return this.damageByLine.get(line.hash) ?? [];
  }
}
