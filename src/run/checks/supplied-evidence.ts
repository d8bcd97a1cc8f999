import type { Case } from '../../change/case.js';
import { type Facts, findPass } from '../../core/gate/index.js';
import { FABLE_DIR } from '../../core/model/paths.js';
import { idOf } from '../../core/model/record-ids.js';
import { mainArtifact } from '../../core/model/record-view.js';
import { lineRef, oldestFirst, type RunRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { shortOid } from '../../core/util/phrases.js';
import { gitFailure } from '../../git/git.js';
import { emptyTreeId } from '../../git/objects.js';
import { BoundedOutput } from '../../process/bounded-output.js';
import { type Draft, stamp } from '../../store/draft.js';
import type { Recorder } from '../../store/recorder.js';
import { Store } from '../../store/store.js';
import { outputArtifact } from '../output.js';

export async function writeDiff({ repo, position, change }: Case, output: BoundedOutput): Promise<string> {
  const from = position.baseTree ?? emptyTreeId(repo.places.oidLength);
  const flags = [
    '-r',
    '-p',
    '--find-renames',
    '--no-ext-diff',
    '--no-textconv',
    '--no-color',
    '--ignore-submodules=none',
  ];
  const args = ['diff-tree', ...flags, from, change.target.tree, '--', `:(top,exclude)${FABLE_DIR}`];
  const result = await repo.git.attempt(args, undefined, (chunk) => output.add(chunk));
  if (!result.ok) throw gitFailure(args, result.stderr);
  return `The diff from ${change.base.commit ? shortOid(change.base.commit) : 'nothing'}`;
}

/** Undefined until some check has passed. */
async function writeLog({ repo }: Case, facts: Facts, output: BoundedOutput): Promise<string | undefined> {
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
  return passes.length > 0 ? 'The output of the checks' : undefined;
}

/** The `diff` and `log` evidence that open lines still need: the real diff from the base, and what the checks printed. */
export async function suppliedDrafts(recorder: Recorder, current: Case, facts: Facts): Promise<Draft<RunRecord>[]> {
  const drafts: Draft<RunRecord>[] = [];
  for (const type of ['diff', 'log'] as const) {
    const lines = facts.openLines
      .filter((about) => about.line.types.includes(type) && !findPass(facts, about, type))
      .map(({ line }) => line);
    if (lines.length === 0) continue;
    const output = new BoundedOutput(facts.policy.limits);
    const text = await (type === 'diff' ? writeDiff(current, output) : writeLog(current, facts, output));
    if (text === undefined) continue;
    const kept = output.result();
    const isEmpty = kept.head.length === 0;
    const record = {
      kind: 'run',
      ...stamp(),
      head: headOf(facts.change.target),
      type,
      provenance: 'configured',
      outcome: isEmpty ? 'empty' : 'passed',
      lines: lines.map(lineRef),
      against: facts.comparison,
    } as const;
    const explanation = isEmpty ? `found nothing changed outside ${FABLE_DIR}/` : undefined;
    drafts.push(await recorder.draft<RunRecord>(record, { text, explanation }, [outputArtifact(kept)]));
  }
  return drafts;
}
