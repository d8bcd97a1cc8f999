import { isOneOf } from '../util/collections.js';
import { plural } from '../util/phrases.js';
import { isSlugOfTests } from './change-kinds.js';
import { type EvidenceType, WEAK_TYPES } from './evidence-types.js';
import { idOf, recordId } from './record-ids.js';
import type { Damage, FableRecord, Outcome, Provenance, RunRecord, Stored } from './records.js';
import { describeDamage } from './records.js';
import { isZeroId } from './target.js';

export interface ArtifactView {
  role: string;
  sha256: string;
  size: number;
  mime_type: string;
  captured_at: string | null;
  cut_bytes: number;
  name: string | null;
  /** The hash of the criterion whose test attached it. */
  line_hash: string | null;
}

export interface RunView {
  type: EvidenceType;
  outcome: Outcome;
  provenance: Provenance;
  strength: 'strong' | 'weak';
  /** The configured check that it is a run of. */
  check: string | null;
  /** It ran on the base, with the test files of `commit`. */
  at_base: boolean;
  command: string | null;
  directory: string | null;
  exit_code: number | null;
  duration_ms: number | null;
  commit: string | null;
  uncommitted: boolean;
  content: string;
  /** Nothing ran for this record: it repeats that run. */
  reused_from?: string;
  /** The ignored files that were copied into its workspace. */
  ignored_files?: string[];
}

/** A record as `show`, `log` and reports give it. */
export interface RecordView {
  id: string;
  name: string;
  kind: FableRecord['kind'];
  created_at: string | null;
  plans: string[];
  /** The criteria, or the record, that it is about. */
  subjects: string[];
  /** A summary, a blocker, a note, a goal or an approval's reason. */
  text: string | null;
  explanation: string | null;
  by: string | null;
  run: RunView | null;
  artifacts: ArtifactView[];
  integrity: 'ok' | 'withheld' | 'purged' | 'tampered';
  problems: string[];
}

export const WITHHELD_NOTE = 'withheld: its text is about work that was not pushed, and stayed with its author';

export function strengthOf({ type, artifacts, lines, diffFrom }: RunRecord): RunView['strength'] {
  const hasSubstance = diffFrom !== undefined || artifacts.some(({ role }) => role !== 'details');
  const isOnlyUnloaded =
    lines.length > 0 && lines.every(({ tests }) => tests?.loadFailure && tests.failed.length === 0);
  return isOneOf(WEAK_TYPES, type) || !hasSubstance || isOnlyUnloaded ? 'weak' : 'strong';
}

function aboutWhat(record: FableRecord): Pick<RecordView, 'plans' | 'subjects'> {
  switch (record.kind) {
    case 'run':
      return { plans: [...new Set(record.lines.map(({ plan }) => plan))], subjects: record.lines.map(({ id }) => id) };
    case 'plan':
      return { plans: [record.plan], subjects: record.lines.map(({ id }) => id) };
    case 'blocker':
      return { plans: [record.plan], subjects: [] };
    case 'resolution':
      return { plans: [record.plan], subjects: [recordId(record.blocker, 'blocker')] };
    case 'note':
      return { plans: [record.plan], subjects: record.line ? [record.line] : [] };
    case 'guard':
      return { plans: record.plans, subjects: record.guards };
    case 'survey':
      return { plans: [], subjects: [] };
    case 'challenge':
      return { plans: [], subjects: [record.challenge] };
    case 'set':
      return { plans: [], subjects: [...new Set(record.lines.map(({ repository }) => repository))] };
    case 'verification':
      return { plans: record.plans, subjects: [] };
    case 'review':
      return { plans: [record.plan], subjects: [record.line?.id ?? record.aspect ?? ''] };
    case 'withheld':
    case 'signature':
      return { plans: [], subjects: [record.record.slice(0, 10)] };
    case 'purge':
      return { plans: [], subjects: record.purged.map((hash) => hash.slice(0, 10)) };
    case 'approval': {
      const { subject } = record;
      return {
        plans: 'plan' in subject ? [subject.plan] : 'plans' in subject ? subject.plans : [],
        subjects: [subject.label],
      };
    }
  }
}

export function reuseView({ reusedFrom }: RunRecord): Pick<RunView, 'reused_from'> {
  return reusedFrom ? { reused_from: recordId(reusedFrom, 'run') } : {};
}

function runView({ record, details }: Stored<RunRecord>): RunView {
  const { type, outcome, provenance, head } = record;
  return {
    type,
    outcome,
    provenance,
    strength: strengthOf(record),
    check: details.check ?? null,
    at_base: record.red === true,
    command: details.command ?? null,
    directory: details.directory ?? null,
    exit_code: record.exitCode ?? null,
    duration_ms: record.durationMs ?? null,
    commit: isZeroId(head.commit) ? null : head.commit,
    uncommitted: head.uncommitted !== undefined,
    content: head.content,
    ...reuseView(record),
    ...(details.ignored && { ignored_files: Object.values(details.ignored) }),
  };
}

const resultOf = (passed: boolean, reasons: string | undefined): string =>
  passed ? 'PASS' : ['FAIL', reasons].filter(Boolean).join(': ');

function explanationOf({ record, details }: Stored): string | null {
  if (record.kind === 'verification') return resultOf(record.passed, details.explanation);
  if (record.kind !== 'survey') return details.explanation ?? null;
  const edits = record.reverts ? 'it is a revert' : `${plural(record.behaviour, 'file')} may change behaviour`;
  return `${edits}, and ${plural(record.lines.length, 'test')} went from red to green`;
}

export function viewOf(stored: Stored, damage: readonly Damage[] = []): RecordView {
  const { name, record, details } = stored;
  const at = 'at' in record ? record.at : null;
  const own = damage.filter((item) => item.name === name).map((item) => `the record ${describeDamage(item)}`);
  const about = aboutWhat(record);
  const problems = [...own, ...stored.artifactProblems];
  const whenIntact = stored.isWithheld ? 'withheld' : 'ok';
  const whenFaulty = own.length === 0 && stored.purged ? 'purged' : 'tampered';
  return {
    id: idOf(stored),
    name,
    kind: record.kind,
    created_at: at,
    ...about,
    plans: about.plans.filter((slug) => !isSlugOfTests(slug)),
    text: details.text ?? null,
    explanation: explanationOf(stored),
    by: details.by ?? null,
    run: record.kind === 'run' ? runView({ ...stored, record }) : null,
    artifacts: record.artifacts.map(({ role, sha256, size, mime, cutBytes, line }) => ({
      role,
      sha256,
      size,
      mime_type: mime,
      captured_at: at,
      cut_bytes: cutBytes ?? 0,
      name: details.files?.[sha256] ?? null,
      line_hash: line ?? null,
    })),
    integrity: problems.length === 0 ? whenIntact : whenFaulty,
    problems,
  };
}

/** The artifact that a person means by "the evidence": the file, else the output. */
export function mainArtifact<A extends { role: string }>(artifacts: readonly A[]): A | undefined {
  return artifacts.find(({ role }) => role === 'file') ?? artifacts.find(({ role }) => role === 'output');
}

export function isText({ role, mime }: { role: string; mime: string }): boolean {
  return role === 'output' || /^text\/|json$|^application\/xml$/.test(mime);
}
