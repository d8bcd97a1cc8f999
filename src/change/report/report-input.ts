import { idOf } from '../../core/model/record-ids.js';
import { type RecordView, viewOf } from '../../core/model/record-view.js';
import { oldestFirst, type Stored } from '../../core/model/records.js';
import type { Verdict } from '../../core/model/verdict.js';
import { renderProve } from '../../core/render/prove-format.js';
import type { ReportInput } from '../../core/render/report.js';
import { FOLDERS } from '../../store/layout.js';
import type { Case } from '../case.js';
import { changedFiles } from '../load-change.js';

/** Every attempt and event of some plans, oldest first, with its artifacts rehashed. */
export async function ledgerOf({ store, evidence }: Case, slugs: readonly string[]): Promise<RecordView[]> {
  const { records, damage } = await store.load(
    slugs.flatMap((slug) => [FOLDERS.plan(slug), FOLDERS.ledger(slug), FOLDERS.verifications(slug)]),
  );
  const isPolicyApproval = ({ record }: Stored): boolean =>
    record.kind === 'approval' && record.subject.type === 'policy';
  const events = [
    ...records.filter(({ record }) => record.kind !== 'plan'),
    ...evidence.records.filter(isPolicyApproval),
  ];
  return oldestFirst(events).map((stored) => viewOf(stored, [...damage, ...evidence.damage]));
}

/** The same for the whole change. With no plan to file them under, its records are those of this content and this base. */
export async function ledgerOfChange(current: Case): Promise<RecordView[]> {
  const { evidence } = current;
  const ofPlans = await ledgerOf(current, evidence.slugs);
  const listed = new Set(ofPlans.map(({ id }) => id));
  const others = evidence.records.filter((stored) => stored.record.kind !== 'plan' && !listed.has(idOf(stored)));
  return [...ofPlans, ...others.map((stored) => viewOf(stored, evidence.damage))].sort(
    (a, b) => Date.parse(a.created_at ?? '') - Date.parse(b.created_at ?? ''),
  );
}

/** Records with no plan are filed by base or by commit, so other branches from the same base share their folders. */
async function recordsOfChange(current: Case, verdict: Verdict): Promise<RecordView[]> {
  const { change, evidence } = current;
  const plans = new Set(evidence.slugs);
  const [commits, hashes] = [
    new Set(change.history.commits),
    new Set(verdict.criteria.map(({ line_hash }) => line_hash)),
  ];
  const cited = new Set([
    ...verdict.approvals.map(({ id }) => id),
    ...verdict.criteria.flatMap((each) => [...each.evidence, ...each.before]),
    ...verdict.checks.map((each) => each.evidence),
  ]);
  const isOwn = ({ record }: Stored): boolean =>
    ('head' in record &&
      record.head !== undefined &&
      (record.head.content === change.target.content || commits.has(record.head.commit))) ||
    (record.kind === 'run' && record.lines.some(({ hash }) => hashes.has(hash)));
  const own = new Set(evidence.records.filter(isOwn).map(idOf));
  return (await ledgerOfChange(current)).filter(
    (view) => own.has(view.id) || cited.has(view.id) || view.plans.some((slug) => plans.has(slug)),
  );
}

export async function reportInputOf(current: Case, verdict: Verdict): Promise<ReportInput> {
  const [records, changes] = await Promise.all([recordsOfChange(current, verdict), changedFiles(current.position)]);
  const files = changes.map(({ path, before, after }) => ({
    path,
    status: !before ? 'added' : after ? 'modified' : 'deleted',
  }));
  return { verdict, records, files, generatedAt: new Date().toISOString() };
}

export async function proveText({ position, change }: Case, verdict: Verdict): Promise<string> {
  return renderProve({ verdict, branch: change.branch, files: (await changedFiles(position)).map(({ path }) => path) });
}
