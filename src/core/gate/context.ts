import { bindsTo } from '../model/binding.js';
import type { Change, Evidence } from '../model/change.js';
import { signersOf } from '../model/change.js';
import { checksOf, type NamedCheck } from '../model/checks.js';
import type { EvidenceType } from '../model/evidence-types.js';
import type { Line } from '../model/plan.js';
import { linesOf } from '../model/plan.js';
import type { Policy } from '../model/policy.js';
import { requiredSigners } from '../model/record-kinds.js';
import {
  type Comparison,
  type Damage,
  type Head,
  type LineTests,
  ofKind,
  type RunRecord,
  type Stored,
} from '../model/records.js';
import { captureOf, isCaptured, type NamedCapture } from '../plan/captures.js';
import { comparisonOf } from '../plan/comparison.js';
import { lineNamer } from '../plan/ids.js';
import { lineMappings } from '../plan/line-mappings.js';
import { groupBy, indexBy, isPresent, memoised } from '../util/collections.js';
import { Approvals } from './approvals.js';
import { type Form, type MentionFinder, mentionFinder, pastFormFinder } from './mentions.js';
import { type PolicyChange, policyChangeOf, policyInForce } from './policy-change.js';

export type Run = Stored<RunRecord>;

/** The facts about a change, arranged for the questions that the rules ask. */
export class Context {
  readonly approvals: Approvals;
  readonly policy: Policy;
  /** Undefined when the change leaves policy alone, or is approved. */
  readonly pendingPolicy: PolicyChange | undefined;
  /** The runs on the target's content, at any commit. */
  readonly runs: Run[];
  /** Without one, most of rule 2 need not be asked of each line. */
  readonly hasFailedRun: boolean;
  /** Damage that no approval covers. */
  readonly damage: Damage[];
  readonly mentionsOf: MentionFinder;
  readonly earlierMentionsOf: MentionFinder;
  /** Among the runs at this base with these test files. */
  readonly redMentionsOf: MentionFinder;
  readonly mappingOf: ReturnType<typeof lineMappings>;
  readonly checks: NamedCheck[];
  readonly comparison: Comparison | undefined;
  readonly nameOf: (line: { plan: string; id: string }) => string;
  private readonly comparisons: Comparison[];
  private readonly landedResults: Map<string, { run: Run; hash: string; tests: LineTests }[]>;
  private readonly byCommand: Map<string, Run[]>;
  private readonly damageByLine: Map<string, Damage[]>;
  private readonly excused = new Set<string>();
  private readonly superseded = new Set<string>();

  constructor(
    readonly change: Change,
    readonly evidence: Evidence,
    /** Take every record for signed: to tell what is missing from what only lacks a signature. */
    readonly onTrust = false,
  ) {
    this.approvals = new Approvals(
      evidence.records.filter((stored) => this.isTrusted(stored)),
      evidence.signers,
    );
    const policyChange = policyChangeOf(change.policies);
    const approved = this.approvals.use('policy', (subject) => subject.change === policyChange?.digest).length > 0;
    this.pendingPolicy = approved ? undefined : policyChange;
    this.policy = policyInForce(change.policies, approved);

    this.checks = checksOf(this.policy);
    this.comparison = comparisonOf(change, this.policy);

    const allRuns = ofKind(evidence.records, 'run').filter(({ record }) => !record.red);
    const isHere = (run: Run): boolean => run.record.head.content === change.target.content;
    this.runs = allRuns.filter(isHere);
    this.hasFailedRun = this.runs.some(({ record }) => record.outcome === 'failed');
    this.byCommand = groupBy(this.runs, ({ record }) => record.command);

    const landed = this.runs.flatMap((run) => (run.record.check?.landed ?? []).map((entry) => ({ run, ...entry })));
    this.landedResults = groupBy(landed, ({ hash }) => hash);

    // Once a commit has landed, the base that it was verified against can no longer be worked out. Its runs say.
    const asVerified = change.base.mode === 'landed' ? this.runs.filter(({ record }) => this.binding(record.head)) : [];
    this.comparisons = [this.comparison, ...asVerified.map(({ record }) => record.against)].filter(isPresent);
    const redRuns = ofKind(evidence.records, 'run').filter(
      ({ record: { red, against } }) =>
        red &&
        this.comparisons.some(({ base, testFiles }) => base === against?.base && testFiles === against.testFiles),
    );

    const faulty = new Set(
      [
        ...this.runs,
        ...redRuns,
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
      [...evidence.earlier, ...allRuns].filter((run) => !isHere(run) && !run.record.red).map((run) => [run.name, run]),
    );
    const versions = [
      ...ofKind(evidence.records, 'plan').map(({ record }) => record),
      ...change.history.planVersions.map(({ plan }) => plan),
    ];
    const pastForms = pastFormFinder(([] as Form[]).concat(...versions.map(({ lines }) => lines)));
    this.mentionsOf = mentionFinder(this.runs, formerSlugs, pastForms);
    this.earlierMentionsOf = mentionFinder([...elsewhere.values()], formerSlugs);
    this.redMentionsOf = mentionFinder(redRuns, formerSlugs, pastForms);
    const [lines, open] = [linesOf(change.plans), new Set(change.openLines)];
    this.nameOf = lineNamer(lines);
    this.mappingOf = memoised(lineMappings(change.map, lines, (line) => open.has(line)));
  }

  /** `carried` is for a pass that only `"binding": "content"` lets count. */
  binding(head: Head): 'exact' | 'carried' | undefined {
    if (bindsTo(head, this.change.target)) return 'exact';
    return (this.policy.binding === 'content' || this.evidence.carries) && head.content === this.change.target.content
      ? 'carried'
      : undefined;
  }

  /** In CI: a run of a check or a guard that somebody else says they made. */
  isHearsay({ name, record }: Stored): boolean {
    const isOurs = record.kind === 'guard' || (record.kind === 'run' && record.provenance === 'configured');
    return isOurs && this.evidence.witnessed?.has(name) === false;
  }

  /** Whether a record may count in a line's favour. Any record counts against one. */
  isTrusted(stored: Stored): boolean {
    if (this.isHearsay(stored)) return false;
    return (
      this.onTrust ||
      this.evidence.signers.has(stored.name) ||
      requiredSigners(signersOf(this.change.policies), stored.record).length === 0
    );
  }

  /** Whole, trusted, made for this head, and not from before an approved failure. */
  isCurrent(run: Run): boolean {
    return (
      run.artifactProblems.length === 0 &&
      this.isTrusted(run) &&
      !this.isSuperseded(run) &&
      this.binding(run.record.head) !== undefined
    );
  }

  hasCheck(type: EvidenceType): boolean {
    return this.checks.some((check) => check.type === type);
  }

  /** The checks whose word on a line counts: not one that the change added beside a trusted one. */
  readonly provingChecks = memoised((type: EvidenceType): readonly NamedCheck[] =>
    this.checks.filter((check) => check.type === type && !this.pendingPolicy?.probation.includes(check.name)),
  );

  /** A check's whole runs at this head whose results can be believed: it passed, or only named tests failed. */
  readonly resultsOf = memoised((check: NamedCheck): readonly Run[] =>
    this.runsOf(check.digest).filter((run) => {
      const { outcome, check: ran } = run.record;
      return (outcome === 'passed' || (outcome === 'failed' && ran?.cause === 'tests')) && this.isCurrent(run);
    }),
  );

  captureOf(line: Line): NamedCapture | undefined {
    const capture = line.types.some(isCaptured) ? captureOf(this.policy, line) : undefined;
    return typeof capture === 'object' ? capture : undefined;
  }

  /** Rule 4: whether a run from this source can satisfy its type for a line. */
  accepts({ type, provenance, check, capture, against }: RunRecord, line: Line): boolean {
    const own = isCaptured(type) ? captureOf(this.policy, line) : undefined;
    if (provenance !== 'configured')
      return !(this.hasCheck(type) || own) || (provenance === 'ad-hoc' && this.policy.adHoc);
    if (capture)
      return own
        ? this.captureOf(line)?.digest === capture
        : this.provingChecks('test').some(({ digest }) => digest === capture);
    if (check) return this.provingChecks(type).some(({ digest }) => digest === check.digest);
    if (type !== 'diff') return type === 'log';
    return this.comparisons.length === 0
      ? against === undefined
      : this.comparisons.some(({ base }) => base === against?.base);
  }

  /** Rule 2: a failure that stands against the target's content. */
  isStandingFailure({ name, record }: Run): boolean {
    const { outcome, check, capture, type } = record;
    if (outcome !== 'failed' || this.isExcused(name)) return false;
    if (capture) return this.change.openLines.some((line) => this.captureOf(line)?.digest === capture);
    return check
      ? this.checks.some(({ digest }) => digest === check.digest)
      : this.policy.adHoc || !this.hasCheck(type);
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
    return record.command ? this.runsOf(record.command) : [];
  }

  /** By the digest of a command or a check. */
  runsOf(digest: string): Run[] {
    return this.byCommand.get(digest) ?? [];
  }

  landedResultsOf(line: Line): { run: Run; tests: LineTests }[] {
    return this.landedResults.get(line.hash) ?? [];
  }

  damageOf(line: Line): Damage[] {
    return this.damageByLine.get(line.hash) ?? [];
  }
}
