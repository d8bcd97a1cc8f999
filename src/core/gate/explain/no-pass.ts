import { type EvidenceType, WEAK_TYPES } from '../../model/evidence-types.js';
import type { NextStep } from '../../model/next-step.js';
import type { ReasonCode } from '../../model/reasons.js';
import { idOf } from '../../model/record-ids.js';
import { newest, type RunRecord, type Stored } from '../../model/records.js';
import { isZeroId } from '../../model/target.js';
import { isCaptured } from '../../plan/captures.js';
import { isOneOf } from '../../util/collections.js';
import { listSome, shortOid } from '../../util/phrases.js';
import { preferring } from '../facts/approvals.js';
import { type CriterionFacts, usableCapture } from '../facts/criteria.js';
import type { Mention } from '../facts/criterion-identity.js';
import { type Facts, hasCheck } from '../facts/facts.js';
import { bindingOf, wasNotRunByThisJob } from '../facts/runs.js';
import { countsAsFailure } from '../rules/failures.js';
import { accepts, isPass } from '../rules/passes.js';
import type { CriterionProblem } from '../rules/result.js';
import type { Explaining } from './explaining.js';
import { howItEnded, provesNothing, showStep, VERIFY, type Wording } from './wording.js';

type AnyMention = Mention<Stored<RunRecord>>;

const newestRun = (mentions: readonly AnyMention[]): Stored<RunRecord> | undefined =>
  newest(mentions.map(({ run }) => run));

/** An earlier run's command, if it can be offered again exactly as it was. */
function repeatableCommand({ record, details: { command, directory } }: Stored<RunRecord>): string | undefined {
  const plain = command !== undefined && command.length <= 300 && !/\p{C}|\[(?:redacted|repo|home)\]/u.test(command);
  return record.provenance === 'ad-hoc' && plain && !directory ? command : undefined;
}

/** The step that records one type of evidence for a criterion. */
function recordingStep(facts: Facts, about: CriterionFacts, type: EvidenceType, earlier?: Stored<RunRecord>): NextStep {
  const isSupplied =
    type === 'diff'
      ? !earlier || earlier.record.provenance === 'configured'
      : type === 'log' && facts.checks.length > 0;
  if (isSupplied || hasCheck(facts, type) || (isCaptured(type) && usableCapture(about))) return VERIFY;
  return { do: 'add-evidence', line: about.ref, type, command: earlier && repeatableCommand(earlier) };
}

function whyStale({ facts, background }: Explaining, { record: { head } }: Stored<RunRecord>): string {
  const { target } = facts.change;
  const at = isZeroId(head.commit) ? 'before the first commit' : `at ${shortOid(head.commit)}`;
  if (head.content === target.content)
    return `it ran ${at}, and the head is now ${shortOid(target.commit?.oid ?? '')}. The files are the same, but each commit needs its own run`;
  const paths = background.changedSince.get(head.tree);
  const onWork = head.uncommitted && !isZeroId(head.commit) ? 'on uncommitted work ' : '';
  return `${paths?.length ? listSome(paths) : 'the content'} changed since it ran ${onWork}${at}`;
}

/** Why a criterion has no pass of a type. It names the run that came closest, so that the user knows what to do. */
export function noPassWording(
  explaining: Explaining,
  about: CriterionFacts,
  { type, damaged }: Extract<CriterionProblem, { kind: 'no-pass' }>,
): Wording {
  const { facts } = explaining;
  const { criterion, mentions } = about;
  const say = (code: ReasonCode, summary: string, run?: Stored<RunRecord>): Wording => ({
    code,
    summary,
    step: recordingStep(facts, about, type, run),
  });
  const capture = isCaptured(type) ? about.capture : undefined;
  if (capture && 'problem' in capture)
    return {
      summary: capture.problem,
      step: { do: 'edit', advice: 'edit the criterion or the config (git fable help config)' },
    };
  if (damaged) return { summary: provesNothing(damaged), step: recordingStep(facts, about, type) };

  const isOfType = ({ run }: AnyMention): boolean => run.record.type === type && !wasNotRunByThisJob(facts, run);
  const isAccepted = ({ run }: AnyMention): boolean => accepts(facts, about, run.record);
  const isConfigured = ({ run }: AnyMention): boolean => run.record.provenance === 'configured';
  const isOfThisWording = ({ entry }: AnyMention): boolean => entry.hash === criterion.hash;
  const all = [...mentions, ...explaining.earlierMentionsOf(criterion)].filter(isOfType);
  const atHead = mentions.filter((mention) => isOfType(mention) && mention.run.binding);
  const passesAtHead = atHead.filter((mention) => isPass(mention) && isOfThisWording(mention));

  const isRemapped = ({ run, entry }: Mention): boolean =>
    !run.isSuperseded && entry.tests !== undefined && entry.tests.mapping !== about.mappingDigest;
  const remapped = newestRun(passesAtHead.filter(isRemapped).filter(isAccepted));
  if (remapped) return say('stale', `its part of the map changed since the test run ${idOf(remapped)}`);
  const superseded = newestRun(passesAtHead.filter(({ run }) => run.isSuperseded));
  if (superseded)
    return say('missing', `needs a fresh ${type} pass, after the approval of the failed attempt`, superseded);
  const isOfOtherSettings = (mention: Mention): boolean =>
    !isAccepted(mention) && !facts.checks.some(({ digest }) => digest === mention.run.record.check?.digest);
  const outdated = newestRun(passesAtHead.filter(isConfigured).filter(isOfOtherSettings));
  if (outdated) {
    const what = outdated.record.check ? 'version of the check' : outdated.record.capture ? 'capture' : 'base';
    return say('stale', `${idOf(outdated)} is for another ${what}`);
  }
  const refused = newestRun(passesAtHead.filter((mention) => !isConfigured(mention)));
  if (refused) {
    const how = refused.record.provenance === 'attested' ? 'is attested, not run' : 'is ad hoc';
    return say(
      'ad-hoc',
      `${idOf(refused)} ${how}, and only the configured ${capture ? 'capture' : `${type} check`} counts`,
    );
  }

  const last = newestRun(atHead);
  const wasIdle = last && !['passed', 'failed', 'reproduced'].includes(last.record.outcome);
  const idle = wasIdle ? ` (${idOf(last)} proves nothing: it ${howItEnded(last)})` : '';
  const passes = all.filter(isPass);
  const ofOtherHeads = passes
    .filter((mention) => isOfThisWording(mention) && (isAccepted(mention) || isConfigured(mention)))
    .filter(({ run }) => !bindingOf(facts, facts.policy, run.record.head));
  const stale = newestRun(
    preferring(ofOtherHeads, ({ run }) => run.record.head.content === facts.change.target.content),
  );
  if (stale)
    return say('stale', `the ${type} run ${idOf(stale)} is stale: ${whyStale(explaining, stale)}${idle}`, stale);
  const reworded = newestRun(passes.filter((mention) => !isOfThisWording(mention) && isAccepted(mention)));
  if (reworded)
    return say('edited', `the criterion was edited after its ${type} run ${idOf(reworded)}${idle}`, reworded);

  const isWeak = ({ run: { record } }: Mention): boolean =>
    record.outcome === 'passed' && isOneOf(WEAK_TYPES, record.type) && !criterion.types.includes(record.type);
  const weak = newestRun(mentions.filter(isWeak));
  if (weak) return say('weak', `has only weak ${weak.record.type} evidence (${idOf(weak)}), and needs ${type}`);
  const unreported = newestRun(
    atHead.filter(({ run }) => run.record.check?.cause === 'report' && countsAsFailure(facts, run)),
  );
  if (unreported)
    return {
      code: 'unmapped',
      summary: `none of its tests was reported (${idOf(unreported)})`,
      step: showStep(unreported),
    };
  return say('missing', `has no ${type} evidence${idle}`, wasIdle ? undefined : newestRun(all));
}
