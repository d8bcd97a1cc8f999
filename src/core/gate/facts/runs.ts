import { bindsTo } from '../../model/binding.js';
import { ranOnTargetsFiles } from '../../model/change.js';
import type { GateInput } from '../../model/evidence.js';
import type { Policy } from '../../model/policy.js';
import { signerListOf } from '../../model/record-kinds.js';
import { type Comparison, type Head, isIntact, ofKind, type RunRecord, type Stored } from '../../model/records.js';
import { isOriginalPass, repeats } from '../../model/reuse.js';
import { hasAbsentMark, marksOf } from '../../model/settled-marks.js';
import { groupBy } from '../../util/collections.js';
import { type Approval, type ApprovalFinder, isSigned } from './approvals.js';
import type { KnownFailures } from './known-failures.js';

/** `carried`: it was recorded at another commit of the same content, and policy lets that count. */
export type Binding = 'exact' | 'carried' | undefined;

/** A run, with all that the rules need to know about it whatever the criterion. */
export interface Run extends Stored<RunRecord> {
  binding: Binding;
  /** In CI: a run of a check that somebody else says they made. It can fail a criterion, and never prove one. */
  wasNotRunByThisJob: boolean;
  /** The approvals that set it aside. */
  excuses: readonly Approval[];
  /** One of them is signed. */
  isExcused: boolean;
  /** It is set aside, or it was there before a failure was. Either way it is not the fresh pass that is needed. */
  isSuperseded: boolean;
  /** It failed for known failures alone, which these approvals cover. It then counts as a pass of its check. */
  knownFailures: readonly Approval[];
  /** It can prove something: it is intact, it is for this head, and nothing above rules it out. */
  isUsable: boolean;
}

export interface RunIndex {
  /** The runs on the target's files, at any commit. */
  onTarget: Run[];
  /** The failures that a later pass with other ignored files has replaced. They are not among `onTarget`. */
  withOtherIgnoredFiles: Stored<RunRecord>[];
  /** The failures that the base shared, and that a later run has replaced. They are not among it either. */
  withBrokenSetUp: Stored<RunRecord>[];
  /** The runs on this base with these test files. */
  atBase: Run[];
  /** The runs on the target's content, by the digest of their command or check. */
  byCommand: ReadonlyMap<string, Run[]>;
  /** Most of the time there is none, and then no criterion has to look for one. */
  hasFailure: boolean;
  /** The approvals that set a failed or damaged record aside, by that record's name. */
  excuses: ReadonlyMap<string, readonly Approval[]>;
}

export function bindingOf({ change, options }: GateInput, policy: Policy, head: Head): Binding {
  if (bindsTo(head, change.target)) return 'exact';
  const carries = policy.binding === 'content' || options.bindsByContent;
  return carries && head.content === change.target.content ? 'carried' : undefined;
}

export function wasNotRunByThisJob({ options }: GateInput, { name, record }: Stored): boolean {
  const isConfigured =
    record.kind === 'run'
      ? record.provenance === 'configured'
      : signerListOf(record) === 'runs' && record.kind !== 'set';
  return isConfigured && options.ciRunNames?.has(name) === false;
}

/**
 * Ignored files are part of what ran, and a check cannot see which ones are current. So a failure stands until a run
 * that knew of it passes with other ones. A failure beside a pass with the same ones is flaky, and always stands.
 */
function failedWithOtherIgnoredFiles(input: GateInput, runs: readonly Stored<RunRecord>[]): Stored<RunRecord>[] {
  const withFiles = runs.filter(({ record }) => record.ignored);
  return withFiles.filter(({ name, record: { outcome, command, ignored } }) => {
    if (outcome !== 'failed') return false;
    const passes = withFiles.filter(({ record }) => record.command === command && isOriginalPass(record));
    return (
      passes.every(({ record }) => record.ignored?.key !== ignored?.key) &&
      passes.some((pass) => pass.record.ignored?.after.includes(name) && isSigned(input, pass))
    );
  });
}

/** Whether the `verify` that made a failure saw the base fail in the same way. Only a signer can say so of a signed one. */
export function failedAsTheBaseDid(input: GateInput, failure: Stored<RunRecord>): boolean {
  return ofKind(input.evidence.records, 'challenge').some(
    (stored) =>
      stored.record.run === failure.name &&
      stored.record.batch === failure.record.batch &&
      (isSigned(input, stored) || !isSigned(input, failure)),
  );
}

/** The later run stands in their place, whether it has passed or not. */
function replacedByLaterRuns(input: GateInput, runs: readonly Stored<RunRecord>[]): Stored<RunRecord>[] {
  const later = runs.filter((run) => run.record.replaces && !run.record.reusedFrom && isSigned(input, run));
  return runs.filter(({ name, record: { outcome, command } }) =>
    later.some(({ record }) => outcome === 'failed' && record.command === command && record.replaces?.includes(name)),
  );
}

function approvalsOfFailures({ outcome, check, red }: RunRecord, known: KnownFailures): readonly Approval[] {
  const failed =
    outcome === 'failed' && !red && check?.cause === 'tests' && check.onlyTestsFailed ? (check.failed ?? []) : [];
  return failed.every(known.mayFail) ? failed.flatMap((key) => known.approvals.get(key) ?? []) : [];
}

/** Whether a run of a check is as good as a pass. */
export function hasPassed({ record, knownFailures }: Run): boolean {
  return record.outcome === 'passed' || knownFailures.length > 0;
}

export function indexRuns(
  input: GateInput,
  policy: Policy,
  comparison: Comparison | undefined,
  approvalsOf: ApprovalFinder,
  known: KnownFailures,
): RunIndex {
  const { change, evidence } = input;
  const runs = ofKind(evidence.records, 'run');
  const pooled = runs.filter(({ record }) => !record.red && ranOnTargetsFiles(change, record));
  const withOtherIgnoredFiles = failedWithOtherIgnoredFiles(input, pooled);
  const withBrokenSetUp = replacedByLaterRuns(input, pooled);
  const onTarget = pooled.filter((run) => !withOtherIgnoredFiles.includes(run) && !withBrokenSetUp.includes(run));
  const atBase = runs.filter(
    ({ record: { red, against, testParts, head } }) =>
      red &&
      comparison &&
      against?.base === comparison.base &&
      against.testFiles === comparison.testFiles &&
      (!testParts || head.content === change.target.content),
  );
  const excusable = [...onTarget, ...atBase, ...evidence.damage, ...evidence.records.filter((one) => !isIntact(one))];
  const excuses = new Map(
    excusable.map(({ name }) => [name, approvalsOf('attempt', ({ record }) => record === name)] as const),
  );
  const superseded = new Set(
    [...excuses.values()].flat().flatMap(({ record: { subject } }) => [subject.record, ...subject.supersedes]),
  );

  const sources = [
    ...onTarget,
    ...ofKind(evidence.reuseSources ?? [], 'run').filter(
      ({ record }) => !record.red && ranOnTargetsFiles(change, record),
    ),
  ];
  const hasSoundSource = ({ record }: Stored<RunRecord>): boolean => {
    const source = sources.find(({ name }) => name === record.reusedFrom);
    const isAllowed = policy.reuse === true && !input.options.ciRunNames;
    return (
      isAllowed &&
      source !== undefined &&
      repeats(record, source.record) &&
      isIntact(source) &&
      !superseded.has(source.name)
    );
  };
  const classify = (stored: Stored<RunRecord>): Run => {
    const own = excuses.get(stored.name) ?? [];
    const binding = bindingOf(input, policy, stored.record.head);
    const [isForeign, isSuperseded] = [wasNotRunByThisJob(input, stored), superseded.has(stored.name)];
    return {
      ...stored,
      binding,
      wasNotRunByThisJob: isForeign,
      excuses: own,
      knownFailures: approvalsOfFailures(stored.record, known),
      isExcused: own.some((approval) => isSigned(input, approval)),
      isSuperseded,
      isUsable:
        binding !== undefined &&
        isIntact(stored) &&
        !stored.isWithheld &&
        !isForeign &&
        !isSuperseded &&
        // Marks that cannot be placed may hide a landed criterion that has lost its test.
        (!hasAbsentMark(stored.record) || marksOf(stored.record, change).length > 0) &&
        (!stored.record.reusedFrom || hasSoundSource(stored)),
    };
  };
  const classified = onTarget.map(classify);
  return {
    onTarget: classified,
    withOtherIgnoredFiles,
    withBrokenSetUp,
    atBase: atBase.map(classify),
    byCommand: groupBy(classified, ({ record }) => record.command),
    hasFailure: onTarget.some(({ record }) => record.outcome === 'failed'),
    excuses,
  };
}

/** The runs of one command or check on this content, whatever their criteria. */
export function runsOfCommand({ byCommand }: RunIndex, digest: string | undefined): readonly Run[] {
  return (digest && byCommand.get(digest)) || [];
}

/** A pass of the same command as a failure, which makes that failure flaky. */
export function passOfSameCommand(index: RunIndex, { record }: Run): Run | undefined {
  return runsOfCommand(index, record.command).find(
    (run) => run.record.outcome === 'passed' && run.record.ignored?.key === record.ignored?.key,
  );
}
