import type { Case } from '../../change/case.js';
import { changedFiles } from '../../change/load-change.js';
import { type Facts, findPass } from '../../core/gate/index.js';
import { FABLE_DIR } from '../../core/model/paths.js';
import { idOf } from '../../core/model/record-ids.js';
import { mainArtifact } from '../../core/model/record-view.js';
import { criterionRef, type Details, oldestFirst, RULES_VERSION, type RunRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { shortOid } from '../../core/util/phrases.js';
import { emptyTreeId } from '../../git/objects.js';
import { BoundedOutput } from '../../process/bounded-output.js';
import { type Draft, stamp } from '../../store/draft.js';
import type { Attachment, Recorder } from '../../store/recorder.js';
import { Store } from '../../store/store.js';
import { outputArtifact } from '../output.js';

interface Supplied {
  fields: Pick<RunRecord, 'outcome' | 'diffFrom'>;
  details: Details;
  artifacts: Attachment[];
}

/** The text of the diff is not stored, because it can hold files that are never committed. */
async function suppliedDiff({ repo, position, change }: Case): Promise<Supplied> {
  const isEmpty = (await changedFiles(position)).length === 0;
  return {
    fields: {
      outcome: isEmpty ? 'empty' : 'passed',
      diffFrom: position.baseTree ?? emptyTreeId(repo.places.oidLength),
    },
    details: {
      text: `The diff from ${change.base.commit ? shortOid(change.base.commit) : 'nothing'}`,
      explanation: isEmpty ? `found nothing changed outside ${FABLE_DIR}/` : undefined,
    },
    artifacts: [],
  };
}

/** Undefined until some check has passed. */
async function suppliedLog({ repo }: Case, facts: Facts): Promise<Supplied | undefined> {
  const output = new BoundedOutput(facts.policy.limits);
  const passes = facts.checks.flatMap((check) =>
    oldestFirst(check.results.filter(({ record }) => record.outcome === 'passed')).slice(-1),
  );
  // They may be of this very `verify`, and so newer than the case's view of the store.
  const store = await Store.open(repo.objects);
  for (const run of passes) {
    const ref = mainArtifact(run.record.artifacts);
    output.add(Buffer.from(`$ ${run.details.command}\n`));
    output.add((ref && (await store.artifacts.bytes(ref))) ?? Buffer.alloc(0));
    output.add(Buffer.from(`[${idOf(run)}: ${run.details.explanation}]\n`));
  }
  const artifacts = [outputArtifact(output.result())];
  return passes.length > 0
    ? { fields: { outcome: 'passed' }, details: { text: 'The output of the checks' }, artifacts }
    : undefined;
}

/** The `diff` and `log` evidence that open criteria still need: the real diff from the base, and what the checks printed. */
export async function suppliedDrafts(recorder: Recorder, current: Case, facts: Facts): Promise<Draft<RunRecord>[]> {
  const drafts: Draft<RunRecord>[] = [];
  for (const type of ['diff', 'log'] as const) {
    const criteria = facts.openCriteria
      .filter((about) => about.criterion.types.includes(type) && !findPass(facts, about, type))
      .map(({ criterion }) => criterion);
    if (criteria.length === 0) continue;
    const supplied = await (type === 'diff' ? suppliedDiff(current) : suppliedLog(current, facts));
    if (!supplied) continue;
    const record = {
      kind: 'run',
      rules: RULES_VERSION,
      ...stamp(),
      head: headOf(facts.change.target),
      type,
      provenance: 'configured',
      ...supplied.fields,
      lines: criteria.map(criterionRef),
      against: facts.comparison,
    } as const;
    drafts.push(await recorder.draft<RunRecord>(record, supplied.details, supplied.artifacts));
  }
  return drafts;
}
