import { writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Case } from '../../change/case.js';
import { assertTrackable, ensureFableFolder } from '../../change/fable-folder.js';
import { type OldWorkspace, oldArtifact, readOldWorkspace } from '../../change/old-workspace.js';
import { plansOnAllBranches } from '../../change/plans-of-branches.js';
import { planDrafts } from '../../change/record/plan-records.js';
import { recorderFor } from '../../change/record/recording.js';
import { inCase } from '../../change/session.js';
import { badInput } from '../../core/model/errors.js';
import type { Plan, PlanCriterion } from '../../core/model/plan.js';
import type { BlockerRecord, NoteRecord, ResolutionRecord } from '../../core/model/records.js';
import { composePlan, parseGoal, slugFor } from '../../core/plan/compose.js';
import { idNumber, normalId } from '../../core/plan/ids.js';
import { highestNumber } from '../../core/plan/lookup.js';
import { parsePlan } from '../../core/plan/parse.js';
import { plainText } from '../../core/specs/scenario.js';
import { digestOf } from '../../core/util/digest.js';
import { listSome } from '../../core/util/phrases.js';
import { cwdOf, isInside, type Where } from '../../process/paths.js';
import type { Echo } from '../../process/run-command.js';
import type { Draft } from '../../store/draft.js';
import { FOLDERS } from '../../store/layout.js';
import { mediaArtifact } from '../../store/media.js';
import type { Recorder } from '../../store/recorder.js';
import { addEvidence } from '../prove/add-evidence.js';

export interface ImportOptions extends Where {
  /** The workspace, or the folder that has it. Default: the repository's root. */
  directory?: string | undefined;
  /** Import entries whose artifact is damaged, without that artifact. */
  skipDamaged?: boolean | undefined;
  /** Run the commands that passed there again, here. */
  rerun?: boolean | undefined;
  onCommands?: ((commands: OldCommand[]) => void) | undefined;
  echo?: Echo | undefined;
  signal?: AbortSignal | undefined;
}

export interface OldCommand {
  criterion: string;
  type: string;
  command: string;
}

export interface ImportResult {
  path: string;
  goal: string;
  plan_created: boolean;
  /** The criterion that each criterion became, by its old id. */
  ids: Record<string, string>;
  added_records: number;
  open_blockers: number;
  damaged: string[];
  /** Criteria whose words the plan of an earlier import does not have. */
  not_in_plan: string[];
  commands: OldCommand[];
  reruns: (OldCommand & { id: string; outcome: string })[];
}

const NO_TIME = new Date(0).toISOString();
const timeOf = (stated: string | null | undefined): string =>
  stated && !Number.isNaN(Date.parse(stated)) ? new Date(stated).toISOString() : NO_TIME;

/** The plan that an earlier import wrote, or a new one. The ids stay, unless another plan has them. */
async function planFor(
  current: Case,
  old: OldWorkspace,
): Promise<{ plan: Plan; source?: string; lineOf(id: string): PlanCriterion | undefined }> {
  const goal = parseGoal(old.goal) ?? { title: 'Imported work', body: [] };
  const slug = `${slugFor(goal.title)}-${digestOf(goal).slice(0, 6)}`;
  const everywhere = (await plansOnAllBranches(current)).filter((plan) => plan.slug !== slug);
  const taken = new Set(everywhere.flatMap(({ lines }) => lines.map(({ id }) => id)));
  const own = old.criteria.map(({ id }) => normalId(id));
  const keepsIds = new Set(own).size === own.length && own.every((id) => id && !taken.has(id));
  const first = Math.max(0, ...everywhere.map(highestNumber)) + 1;
  const numbers = own.map((id, index) => (keepsIds && id ? idNumber(id) : first + index));
  const criteria = old.criteria.map(
    ({ description, evidence_required: types }) => `${description} {${types?.join(', ') || 'test'}}`,
  );
  const existing = current.change.plans.find((plan) => plan.slug === slug);
  // The id follows from the slug, so that importing in two clones gives the same file.
  const source = existing ? undefined : composePlan(digestOf(slug).slice(0, 12), goal, criteria, numbers);
  const plan = existing ?? parsePlan(`${slug}.md`, Buffer.from(source ?? ''));
  const lineOf = (id: string): PlanCriterion | undefined => {
    const index = old.criteria.findIndex((criterion) => criterion.id === id);
    const words = plainText(old.criteria[index]?.description ?? '');
    return (
      plan.lines.find((criterion) => criterion.text === words && (!keepsIds || criterion.id === own[index])) ??
      plan.lines.find((criterion) => criterion.id === `AC-${numbers[index]}`)
    );
  };
  return { plan, source, lineOf };
}

/** Every record's nonce follows from its entry, which is how a second import knows it. */
async function historyOf(
  recorder: Recorder,
  old: OldWorkspace,
  plan: string,
  lineOf: (id: string) => PlanCriterion | undefined,
  artifacts: (Buffer | string | undefined)[],
): Promise<Draft[]> {
  // Blockers and notes have no time of their own.
  const began = old.work_log.map((entry) => (typeof entry === 'string' ? undefined : entry.timestamp)).find(Boolean);
  const counts = new Map<string, number>();
  const stamp = (entry: unknown, at?: string | null) => {
    const digest = digestOf([plan, entry]);
    counts.set(digest, (counts.get(digest) ?? 0) + 1);
    return { nonce: digestOf([digest, counts.get(digest)]).slice(0, 32), at: timeOf(at ?? began), plan };
  };
  const note = (
    entry: unknown,
    at: string | null | undefined,
    criterion: string | undefined,
    text: string,
    attached: Parameters<Recorder['draft']>[2] = [],
  ) =>
    recorder.draft<NoteRecord>(
      { kind: 'note', ...stamp(entry, at), line: criterion && lineOf(criterion)?.id },
      { explanation: 'imported', text },
      attached,
    );

  const drafts: Draft[] = [];
  for (const { id, notes } of old.criteria) if (notes) drafts.push(await note([id, notes], undefined, id, notes));
  for (const entry of old.work_log) {
    const {
      timestamp,
      action,
      criteria = [],
    } = typeof entry === 'string' ? { action: entry, timestamp: undefined } : entry;
    drafts.push(await note(entry, timestamp, criteria.length === 1 ? criteria[0] : undefined, action ?? ''));
  }
  for (const [index, entry] of old.evidence.entries()) {
    const { id, type, command, exit_code: code, summary, artifact_path: path } = entry;
    const bytes = artifacts[index];
    const facts = [
      summary,
      command && `$ ${command}`,
      typeof code === 'number' && `exit code ${code}`,
      typeof bytes === 'string' && `its artifact ${bytes}`,
    ];
    const attached = Buffer.isBuffer(bytes)
      ? [{ ...(await mediaArtifact(basename(path ?? ''), bytes)), role: 'file' }]
      : [];
    drafts.push(
      await note(
        entry,
        entry.created_at,
        entry.criterion_id,
        `${type} evidence ${id}: ${facts.filter(Boolean).join('; ')}`,
        attached,
      ),
    );
  }
  const objections = new Map<string, string | undefined>();
  for (const entry of old.reviews) {
    const {
      criterion_id: criterion,
      evidence_id: evidence,
      verdict,
      notes,
      reviewer_name: name,
      reviewer_kind: kind,
    } = entry;
    const text = `Review of ${criterion} (${evidence}) by ${name} (${kind}), ${verdict}: ${notes ?? ''}`;
    drafts.push(await note(entry, entry.reviewed_at, criterion, text));
    if (verdict !== 'unclear')
      objections.set(`${criterion} ${kind} ${name}`, verdict === 'does-not-support' ? text : undefined);
  }
  // A supporting review is only history. An objection that was never withdrawn becomes a blocker.
  for (const entry of [...old.blockers, ...[...objections.values()].flatMap((text) => text ?? [])]) {
    const { id, description, resolved } =
      typeof entry === 'string' ? { id: undefined, description: entry, resolved: false } : entry;
    const blocker = await recorder.draft<BlockerRecord>(
      { kind: 'blocker', ...stamp([id, description]) },
      { text: description ?? id ?? 'A blocker with no text' },
    );
    drafts.push(blocker);
    if (resolved)
      drafts.push(
        await recorder.draft<ResolutionRecord>(
          { kind: 'resolution', ...stamp(blocker.name), blocker: blocker.name },
          { text: 'It was resolved before the import.' },
        ),
      );
  }
  return drafts;
}

/** Takes over a workspace of fable-verify or agent-audits. Its records name no commit, so they are history and never proof. */
export async function importWorkspace(options: ImportOptions = {}): Promise<ImportResult> {
  const { result, cwd } = await inCase({ cwd: options.cwd }, async (current) => {
    const { repo, store, change } = current;
    const old = readOldWorkspace(
      options.directory === undefined ? repo.root : resolve(cwdOf(options), options.directory),
    );
    if (old.criteria.length === 0) throw badInput('The workspace has no criteria.', 'git fable plan "<goal>"');
    const artifacts = old.evidence.map((entry) =>
      oldArtifact(old, entry, change.policies.proposed.limits.artifactBytes),
    );
    const damaged = old.evidence.flatMap(({ id, artifact_path }, index) =>
      typeof artifacts[index] === 'string' ? [`${id}: ${artifact_path} ${artifacts[index]}`] : [],
    );
    if (damaged.length > 0 && !options.skipDamaged)
      throw badInput(
        `Some artifacts are damaged: ${listSome(damaged, 5)}.`,
        'restore them, or leave them out with --skip-damaged',
      );

    const { plan, source, lineOf } = await planFor(current, old);
    await assertTrackable(repo, plan.path);
    const recorder = await recorderFor(current, { sign: false });
    const known = new Set(
      (await store.load([FOLDERS.plan(plan.slug)], 'none')).records.map(({ record }) =>
        'nonce' in record ? record.nonce : '',
      ),
    );
    const history = await historyOf(recorder, old, plan.slug, lineOf, artifacts);
    const fresh = history.filter(({ record }) => !('nonce' in record && known.has(record.nonce)));
    ensureFableFolder(repo.root);
    await recorder.append(fresh.length > 0 ? [...fresh, ...(await planDrafts(recorder, current, [plan], false))] : []);
    if (source) writeFileSync(join(repo.root, plan.path), source, { flag: 'wx' });

    const passed = old.evidence.flatMap(({ criterion_id, type, command, exit_code }) => {
      const criterion = lineOf(criterion_id);
      return command && exit_code === 0 && criterion ? [{ criterion: criterion.id, type, command }] : [];
    });
    const count = (kind: string): number => history.filter(({ record }) => record.kind === kind).length;
    const imported: ImportResult = {
      path: plan.path,
      goal: plan.goal,
      plan_created: source !== undefined,
      ids: Object.fromEntries(
        old.criteria.flatMap(({ id }) => [lineOf(id) ?? []].flat().map((criterion) => [id, criterion.id])),
      ),
      added_records: fresh.length,
      open_blockers: count('blocker') - count('resolution'),
      damaged,
      not_in_plan: source
        ? []
        : old.criteria
            .filter(({ description }) => !plan.lines.some(({ text }) => text === plainText(description)))
            .map(({ id }) => id),
      commands: [...new Map(passed.map((one) => [digestOf(one), one])).values()],
      reruns: [],
    };
    return { result: imported, cwd: isInside(repo.root, old.root) ? old.root : repo.root };
  });

  if (options.rerun) options.onCommands?.(result.commands);
  for (const old of options.rerun ? result.commands : []) {
    if (options.signal?.aborted) break;
    const { echo, signal } = options;
    const { id, outcome } = await addEvidence({
      cwd,
      criteria: [old.criterion],
      type: old.type,
      command: old.command,
      echo,
      signal,
    });
    result.reruns.push({ ...old, id, outcome });
  }
  return result;
}
