import { type CriterionFacts, criterionFacts, factsOf, type Review, reviewsOfChange } from '../../core/gate/index.js';
import { badInput } from '../../core/model/errors.js';
import { checkedText } from '../../core/model/input-checks.js';
import { startingAs } from '../../core/model/record-ids.js';
import { type RecordView, viewOf } from '../../core/model/record-view.js';
import { ASPECTS, criterionRef, oldestFirst, REVIEW_VERDICTS, type ReviewRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { normalId } from '../../core/plan/ids.js';
import { findCriterion, findPlan } from '../../core/plan/lookup.js';
import { isOneOf } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { clip } from '../../core/util/phrases.js';
import { stamp } from '../../store/draft.js';
import type { Signing } from '../../store/recorder.js';
import type { Case } from '../case.js';
import type { Scope } from '../session.js';
import { userName } from './plan-records.js';
import { recordEvent } from './recording.js';

export interface ReviewOptions extends Scope, Signing {
  /** The criterion whose evidence was looked at. */
  criterion?: string | undefined;
  /** Default: the criterion's latest run at this head. */
  evidence?: string | undefined;
  /** In place of a criterion: `intent`, `behaviour` or `safety`, of the whole change. */
  aspect?: string | undefined;
  verdict?: string | undefined;
  /** Take back this reviewer's reviews of the subject. */
  withdraw?: boolean | undefined;
  notes?: string | undefined;
  /** Default: `human`. */
  reviewerKind?: string | undefined;
  /** Default: git's `user.name`. */
  reviewerName?: string | undefined;
}

const USAGE = 'git fable review -c AC-1 -v supports -n "<what was checked>"';

function oneOf<T extends string>(values: readonly T[], value: string | undefined, flag: string): T {
  if (value !== undefined && isOneOf(values, value)) return value;
  throw badInput(`${flag} must be one of: ${values.join(', ')}.`, USAGE);
}

/** The run that a review is of. Only support needs one. */
function reviewedRun(
  { criterion, mentions }: CriterionFacts,
  asked: string | undefined,
  isNeeded: boolean,
): string | undefined {
  const runs = oldestFirst(
    mentions.flatMap(({ run, entry }) => (entry.hash === criterion.hash && run.isUsable ? [run] : [])),
  );
  const run = (asked === undefined ? runs : startingAs(asked, runs)).at(-1);
  if (run || (asked === undefined && !isNeeded)) return run?.name;
  const message =
    asked === undefined
      ? `${criterion.id} has no evidence at this head to review.`
      : `"${clip(asked, 60)}" is not evidence of ${criterion.id} at this head.`;
  throw badInput(message, 'git fable status --verbose');
}

/**
 * With `consulted`, the reviewer is an agent that `consult` started, and no `--reviewer-name` can act as it. A `fresh`
 * agent has not seen its earlier objection, so that objection remains until the code changes.
 */
export async function reviewCase(
  current: Case,
  options: ReviewOptions,
  consulted?: 'fresh' | 'resumed',
): Promise<RecordView> {
  const { repo, change } = current;
  const { criterion, withdraw } = options;
  if ((criterion === undefined) === (options.aspect === undefined) || (withdraw && options.verdict !== undefined))
    throw badInput('Give one of --criterion and --aspect, and one of --verdict and --withdraw.', USAGE);
  const verdict = withdraw ? 'withdrawn' : oneOf(REVIEW_VERDICTS, options.verdict, '--verdict');
  const text =
    withdraw && options.notes === undefined ? undefined : checkedText(options.notes, 'text of --notes', USAGE);
  const name = checkedText(options.reviewerName ?? (await userName(repo)) ?? 'unnamed', "reviewer's name", USAGE);
  const kind = checkedText(options.reviewerKind ?? 'human', "reviewer's kind", USAGE).toLowerCase();
  const reviewer = digestOf(consulted ? [kind, name, 'consulted'] : [kind, name]).slice(0, 32);

  const facts = factsOf(current);
  const ofTest = facts.openCriteria.find(
    (about) => about.criterion.test && about.criterion.id === normalId(criterion ?? ''),
  )?.criterion;
  const line = criterion === undefined ? undefined : (ofTest ?? findCriterion(change, criterion));
  if (line && !ofTest && !change.openCriteria.includes(line))
    throw badInput(`${line.id} has landed, and is not a criterion of this change.`, 'git fable status');
  const aspect = line ? undefined : oneOf(ASPECTS, options.aspect?.replace('behavior', 'behaviour'), '--aspect');
  const earlier = line
    ? criterionFacts(facts, line).reviews
    : reviewsOfChange(facts).filter(({ record }) => record.aspect === aspect);
  // An `unclear` review does not withdraw an objection.
  const keeps = ({ head }: ReviewRecord): boolean =>
    verdict === 'unclear' || (consulted === 'fresh' && head.content === change.target.content);
  const isReplaced = ({ record }: Review): boolean =>
    record.reviewer === reviewer && !(record.verdict === 'does-not-support' && keeps(record));
  const replaces = earlier.filter(isReplaced).map((review) => review.name);
  if (withdraw && replaces.length === 0)
    throw badInput(`${clip(name, 60)} (${clip(kind, 20)}) has no review of that to withdraw.`, 'git fable log');

  const plans = ofTest ? [] : [findPlan(change, line?.plan)];
  const fields = {
    kind: 'review',
    ...stamp(),
    head: headOf(change.target),
    plan: plans[0]?.slug ?? line?.plan ?? '',
    line: line && criterionRef(line),
    evidence: line && reviewedRun(criterionFacts(facts, line), options.evidence, verdict === 'supports'),
    aspect,
    verdict,
    reviewer,
    replaces,
  } as const;
  const details = { text, explanation: verdict, by: `${name} (${kind})` };
  return viewOf(await recordEvent<ReviewRecord>(current, { fields, details, plans }, options));
}
