import type { Change } from '../../model/change.js';
import { allowsUnplanned } from '../../model/change-kinds.js';
import { isJudgedByExitCode, isSkipped } from '../../model/checks.js';
import { criteriaOf } from '../../model/plan.js';
import { idOf } from '../../model/record-ids.js';
import { isIntact, type RunRecord, type Stored } from '../../model/records.js';
import { type Base, shortRefName } from '../../model/target.js';
import { mappingDigest } from '../../model/test-map.js';
import { type CheckView, type Criterion, repositoryLabel, type Verdict } from '../../model/verdict.js';
import { criterionMappings } from '../../plan/criterion-mappings.js';
import { isAt, parseAddress } from '../../plan/ids.js';
import { groupBy, isPresent, unique } from '../../util/collections.js';
import { listSome, shellWord, shortOid } from '../../util/phrases.js';
import { type CheckFacts, type Facts, isTrusted } from '../facts/facts.js';
import { passOfSameCommand } from '../facts/runs.js';
import type { Explaining } from './explaining.js';
import { provesNothing } from './wording.js';

/** New content clears a flaky result. Tests are run again for that, and any other flaky command stays in view. */
function earlierFlakes({ facts: { evidence, change }, background }: Explaining): Stored<RunRecord>[] {
  const repeats = groupBy(background.earlierRuns, ({ record: { command, head, ignored } }) =>
    command && head.content !== change.target.content ? `${command} ${head.content} ${ignored?.key}` : undefined,
  );
  return [...repeats.values()].flatMap((runs) => {
    const failure = runs.find(
      ({ record }) =>
        record.outcome === 'failed' &&
        record.check?.cause !== 'tests' &&
        record.lines.some(({ plan }) => evidence.slugs.includes(plan)),
    );
    return failure && runs.some(({ record }) => record.outcome === 'passed') ? [failure] : [];
  });
}

/** A remote has the commit, and this clone has no record of it. Another clone may have proven it. */
export function mayBeUnfetched({ change, evidence, hasWork }: Facts): boolean {
  const needsProof = change.openCriteria.length > 0 || hasWork;
  const hasRecord = evidence.records.some(
    ({ record }) =>
      change.openCriteria.length > 0 || ('head' in record && record.head?.content === change.target.content),
  );
  return change.published && !change.target.uncommitted && needsProof && !hasRecord;
}

export function landedNote({ ref = '' }: Base): string {
  return `This commit is on ${shortRefName(ref)} already, so the change starts at the base that its runs recorded, or else at its newest plan.`;
}

export function unjudgedPlansNote({ change, landedCriteria, policy }: Facts): string | undefined {
  if (
    change.base.mode === 'unshared' &&
    change.base.commit &&
    change.plans.length === 0 &&
    !change.settled &&
    allowsUnplanned(policy)
  )
    return change.history.commits.length > (change.target.uncommitted ? 0 : 1)
      ? 'No remote has the base branch yet, so all the work since git fable init is judged.'
      : `With no remote base to compare with, only ${change.target.uncommitted ? 'the uncommitted work' : 'the last commit'} is judged.`;
  const unread = change.settled?.unread ?? new Set<string>();
  if (change.base.mode !== 'unshared' || landedCriteria.length + unread.size === 0) return undefined;
  const plans = listSome(unique([...landedCriteria.map(({ criterion }) => criterion.plan), ...unread]));
  return `With no remote base to compare with, these earlier plans are taken as landed: ${plans}. The first push judges any that was left unproven.`;
}

function listing(note: string, items: readonly string[], most?: number): string | undefined {
  return items.length > 0 ? `${note}: ${listSome(items, most)}.` : undefined;
}

export function sourceNotes({ sourceGaps: gaps }: Change): string[] {
  if (!gaps) return [];
  const unread = gaps.unreadText.map(
    ({ path, lines }) => `${path} (${lines.length > 1 ? 'lines' : 'line'} ${listSome(lines.map(String))})`,
  );
  return [
    listing('No file matches these "sources"', gaps.idleGlobs, 20),
    listing('No criterion was read from these files of "sources"', gaps.emptyFiles, 20),
    listing('This text looks like a scenario, but no criterion holds it', unread, 20),
    listing('These links or submodules under "sources" were not followed', gaps.links, 20),
  ].filter(isPresent);
}

function mapNotes({ change, landedCriteria }: Facts): (string | undefined)[] {
  const planned = criteriaOf(change.plans);
  const unknown = Object.keys(change.map).filter((key) => {
    const address = parseAddress(key);
    return !address || !planned.some((criterion) => isAt(address, criterion));
  });
  const mappedAtBase = criterionMappings(change.baseMap, landedCriteria.length > 0 ? planned : [], () => false);
  const remapped = landedCriteria.filter(
    (about) => mappingDigest(mappedAtBase(about.criterion)) !== about.mappingDigest,
  );
  return [
    listing('The map names criteria that no plan has', unknown),
    listing(
      'The change edits which tests the map names for landed criteria',
      remapped.map(({ ref }) => ref),
      5,
    ),
  ];
}

function runNotes({ runs, change }: Facts, criteria: readonly Criterion[]): (string | false)[] {
  const shown = new Set(runs.onTarget.every(isIntact) ? [] : criteria.flatMap(({ evidence }) => evidence));
  return runs.onTarget.flatMap((run) => [
    run.record.outcome === 'reproduced' &&
      passOfSameCommand(runs, run) !== undefined &&
      `The reproduction ${idOf(run)} failed on the same content that its command passed on.`,
    !isIntact(run) &&
      run.record.head.content === change.target.content &&
      !shown.has(idOf(run)) &&
      `${provesNothing(run)}.`,
  ]);
}

function revertNotes({ kind, summary, change }: Facts): (string | undefined)[] {
  if (kind !== 'revert' || !summary?.reverts) return [];
  const { commits, lines, testFiles } = summary.reverts;
  const taken = criteriaOf(change.basePlans).filter(({ hash }) => lines.includes(hash));
  return [
    listing('It reverts', commits.map(shortOid), 10),
    listing(
      'It takes back these criteria',
      taken.map(({ id, text }) => `${id} ("${text}")`),
      10,
    ),
    listing('It takes back the tests that came with them in', testFiles, 10),
  ];
}

function setNotes({ policy, evidence: { set } }: Facts): string[] {
  if (!set) return policy.set ? ['The other repositories of the set were not read: git fable set check'] : [];
  const withProof = new Set([...set.proofs.values()].flat().map(({ repository }) => repository));
  return set.members
    .filter(({ place }) => !withProof.has(place.repository))
    .map(({ place, mapKeys }) => {
      const keys = mapKeys.length > 0 ? ` (it has ${listSome(mapKeys.toReversed())})` : '';
      return `${repositoryLabel(place)} does not take part: its map names no open criterion${keys}.`;
    });
}

/** What a reader of the verdict should know, though it decides nothing. */
export function notesOf(
  explaining: Explaining,
  criteria: readonly Criterion[],
  checks: readonly CheckView[],
): Pick<Verdict, 'notes' | 'routine_notes'> {
  const { facts } = explaining;
  const { base } = facts.change;
  const hidingRetries = facts.runs.onTarget
    .filter((run) => run.record.check?.blindFormat && run.isUsable && isTrusted(facts, run))
    .map(({ details, record }) => `${details.check} (${record.check?.blindFormat})`);
  const ofRetries = listing(
    'A test that passed only on a retry would not show in the report format of',
    unique(hidingRetries),
  );
  const namesOf = (matches: (check: CheckFacts) => boolean): string[] =>
    facts.checks.filter(matches).map(({ name }) => name);
  const notes = [
    listing(
      'Carried from another commit of the same content',
      criteria.filter(({ proof }) => proof.some((run) => run.carried)).map(({ ref }) => ref),
      5,
    ),
    ...revertNotes(facts),
    base.unverifiedBelow &&
      `This branch is stacked on ${base.unverifiedBelow}, which does not pass, so both are judged together. First: git fable verify --commit ${shellWord(base.unverifiedBelow)}`,
    listing(
      'Reused from an earlier run of the same files',
      checks.flatMap(({ name, reused_from }) => (reused_from ? [`${name} (${reused_from})`] : [])),
      5,
    ),
    listing(
      'The runs had these ignored files, which are not stored',
      unique(checks.flatMap(({ ignored_files = [] }) => ignored_files)),
      20,
    ),
    listing(
      'These runs failed with other ignored files, and no longer count',
      facts.runs.withOtherIgnoredFiles.map(idOf),
    ),
    listing('These runs failed as the base did at the time, and no longer count', facts.runs.withBrokenSetUp.map(idOf)),
    ofRetries,
    listing(
      'SKIPPED, because no routes are configured',
      namesOf(isSkipped).map((name) => `the smoke check ${name}`),
    ),
    ...(criteria.length > 0 ? setNotes(facts) : []),
    listing(
      'An added check proves no criterion until it has landed or "policy" is approved',
      namesOf((check) => !check.provesCriteria && !isJudgedByExitCode(check)),
    ),
    ...sourceNotes(facts.change),
    ...mapNotes(facts),
    criteria.length > 0 &&
      base.commit === null &&
      'There is no base commit: every criterion is open, and red before is waived.',
    unjudgedPlansNote(facts),
    base.mode === 'landed' && landedNote(base),
    mayBeUnfetched(facts) && !facts.change.hasNoStore && 'This clone has no evidence for this commit.',
    ...earlierFlakes(explaining).map((run) => {
      const criteria = listSome(unique(run.record.lines.map(facts.refOf)));
      return `Flaky earlier, at ${shortOid(run.record.head.commit)}: ${criteria} (${idOf(run)}).`;
    }),
    ...runNotes(facts, criteria),
  ].filter((note) => typeof note === 'string');
  return { notes, routine_notes: ofRetries ? [ofRetries] : [] };
}
