import { isSkipped } from '../model/checks.js';
import { linesOf } from '../model/plan.js';
import { idOf } from '../model/record-ids.js';
import { mappingDigest } from '../model/test-map.js';
import type { Criterion, Proof } from '../model/verdict.js';
import { ONLY_NEWEST } from '../model/verdict.js';
import { isAt, parseAddress } from '../plan/ids.js';
import { lineMappings } from '../plan/line-mappings.js';
import { groupBy, unique } from '../util/collections.js';
import { listSome, shortOid } from '../util/phrases.js';
import type { Context, Run } from './context.js';

/** A whitespace edit is new content and so clears a flake. That is why earlier ones stay in view. */
function earlierFlakes({ evidence, change }: Context): Run[] {
  const elsewhere = evidence.earlier.filter(
    ({ record }) => record.command && record.head.content !== change.target.content,
  );
  const repeats = groupBy(elsewhere, ({ record }) => `${record.command} ${record.head.content}`);
  return [...repeats.values()].flatMap((runs) => {
    const failure = runs.find(
      ({ record }) => record.outcome === 'failed' && record.lines.some(({ plan }) => evidence.slugs.includes(plan)),
    );
    return failure && runs.some(({ record }) => record.outcome === 'passed') ? [failure] : [];
  });
}

/** A commit that a remote has, with lines of which nothing is known here: another clone may have proven them. */
export function mayBeUnfetched({ change, evidence }: Context, criteria: readonly Criterion[]): boolean {
  return change.published && !change.target.uncommitted && criteria.length > 0 && evidence.records.length === 0;
}

/** What a reader of the verdict should know, though it decides nothing. */
export function notesOf(context: Context, criteria: readonly Criterion[]): string[] {
  const { change, runs } = context;
  const notes: string[] = [];
  const about = (matches: (criterion: Criterion) => boolean, say: (lines: string) => string): void => {
    const refs = criteria.filter(matches).map(({ ref }) => ref);
    if (refs.length > 0) notes.push(say(listSome(refs, 5)));
  };
  const proven = (matches: (proof: Proof) => boolean) => (criterion: Criterion) => criterion.proof.some(matches);

  about(
    proven((proof) => proof.provenance === 'ad-hoc'),
    (lines) => `Ad hoc evidence, from commands that the author chose: ${lines}.`,
  );
  about(
    proven((proof) => proof.provenance === 'attested'),
    (lines) => `Attested evidence, which git fable did not see happen: ${lines}.`,
  );
  about(
    proven((proof) => proof.carried),
    (lines) => `Carried from another commit of the same content: ${lines}.`,
  );
  about(
    ({ proof, evidence_required }) => proof.length > 0 && evidence_required.join() === 'diff',
    (lines) => `Only a diff stands behind these, and a reader must judge whether it does what they say: ${lines}.`,
  );
  about(
    (criterion) => criterion.unchanged,
    (lines) => `Marked unchanged, so never shown to fail before: ${lines}.`,
  );
  about(
    ({ red }) => red === 'load-failure',
    (lines) => `Weaker red, because the test file did not load at the base and no assertion ran: ${lines}.`,
  );
  const blind = runs.flatMap((run) =>
    run.record.check?.blindFormat && context.isCurrent(run)
      ? [`${run.details.check} (${run.record.check.blindFormat})`]
      : [],
  );
  if (blind.length > 0)
    notes.push(
      `A test that passed only on a retry would not show in the report format of: ${listSome(unique(blind))}.`,
    );
  const skipped = context.checks.filter(isSkipped).map(({ name }) => name);
  if (skipped.length > 0)
    notes.push(`SKIPPED, because no routes are configured: the smoke check ${listSome(skipped)}.`);
  if (context.policy.set && !context.evidence.elsewhere && criteria.length > 0)
    notes.push('The other repositories of the set were not read: git fable set check');
  const probation = context.pendingPolicy?.probation ?? [];
  if (probation.length > 0)
    notes.push(`An added check proves no line until it has landed or "policy" is approved: ${listSome(probation)}.`);
  const planned = linesOf(change.plans);
  const orphans = Object.keys(change.map).filter((key) => {
    const address = parseAddress(key);
    return !address || !planned.some((line) => isAt(address, line));
  });
  if (orphans.length > 0) notes.push(`The map names lines that no plan has: ${listSome(orphans)}.`);
  const open = new Set(change.openLines);
  const landed = planned.filter((line) => !open.has(line));
  const mappedAtBase = lineMappings(change.baseMap, landed.length > 0 ? planned : [], () => false);
  const remapped = landed.filter(
    (line) => mappingDigest(mappedAtBase(line)) !== mappingDigest(context.mappingOf(line)),
  );
  if (remapped.length > 0)
    notes.push(
      `The change edits which tests the map names for landed lines: ${listSome(remapped.map(context.nameOf), 5)}.`,
    );
  if (criteria.length > 0 && change.base.commit === null)
    notes.push('There is no base commit: every line is open, and red before is waived.');
  if (change.base.mode === 'unshared' && landed.length > 0)
    notes.push(`${ONLY_NEWEST}. Taken as landed, proven or not: ${listSome(unique(landed.map(({ plan }) => plan)))}.`);
  if (change.base.mode === 'landed')
    notes.push(`This commit is on ${change.base.label} already, so its newest plan is judged.`);

  if (mayBeUnfetched(context, criteria)) notes.push('This clone has no evidence for this commit.');

  for (const run of earlierFlakes(context)) {
    const lines = listSome(unique(run.record.lines.map(context.nameOf)));
    notes.push(`Flaky earlier, at ${shortOid(run.record.head.commit)}: ${lines} (${idOf(run)}).`);
  }
  const isWhole = runs.every(({ artifactProblems }) => artifactProblems.length === 0);
  const shown = new Set(isWhole ? [] : criteria.flatMap((criterion) => criterion.evidence));
  for (const run of runs) {
    const passedToo =
      run.record.outcome === 'reproduced' && context.repeatsOf(run).some(({ record }) => record.outcome === 'passed');
    if (passedToo) notes.push(`The reproduction ${idOf(run)} failed on the very content that its command passed on.`);
    if (run.artifactProblems.length > 0 && !shown.has(idOf(run)))
      notes.push(`${idOf(run)} proves nothing: ${run.artifactProblems.join('; ')}.`);
  }
  return notes;
}
