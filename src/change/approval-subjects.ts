import {
  Context,
  failureFindings,
  guardRuns,
  judgeLandedLine,
  judgeLine,
  objections,
  type Review,
  RISK_ID,
  type Run,
  recordedFindings,
  reviewsOfLine,
  type Shrinkage,
  unapprovedShrinkage,
  unchangedFindings,
} from '../core/gate/index.js';
import { FableError } from '../core/model/errors.js';
import { describeFinding, findingId, GUARDS } from '../core/model/guards.js';
import { approveCommand } from '../core/model/next-step.js';
import { qualifiedId } from '../core/model/plan.js';
import { REASONS } from '../core/model/reasons.js';
import { idOf, namePrefixOf, onlyMatch, recordId, startingAs } from '../core/model/record-ids.js';
import { ofKind, type Subject } from '../core/model/records.js';
import { headOf } from '../core/model/target.js';
import { isAt, type LineAddress, parseAddress } from '../core/plan/ids.js';
import { findLine } from '../core/plan/lookup.js';
import { openPlans } from '../core/plan/open-lines.js';
import { unique } from '../core/util/collections.js';
import { clip, listSome } from '../core/util/phrases.js';
import { type Case, openCase, withExamination } from './case.js';

interface Exception {
  subject: Subject;
  explanation: string;
}

function nothingToApprove(message: string): FableError {
  return new FableError('bad-input', `Nothing to approve: ${message}.`, 'git fable check');
}

function policyException({ pendingPolicy }: Context): Exception {
  const keys = pendingPolicy
    ? [...pendingPolicy.restricted, ...pendingPolicy.probation.map((name) => `checks.${name}`)]
    : [];
  if (!pendingPolicy || keys.length === 0)
    throw nothingToApprove('the change has no edit of policy that awaits an approval');
  return {
    subject: { type: 'policy', label: 'policy', change: pendingPolicy.digest },
    explanation: `the edit of ${listSome(unique(keys), 8)}`,
  };
}

function promiseException({ plan, id, changes, what }: Shrinkage): Exception {
  return { subject: { type: 'promise', plan, label: id, changes }, explanation: `${id} ${what}` };
}

function riskException(context: Context): Exception {
  const lowered = unapprovedShrinkage(context).find(({ id }) => id === RISK_ID);
  if (!lowered) throw nothingToApprove('no plan has lowered its risk');
  return promiseException(lowered);
}

function reviewException(reviews: readonly Review[], label: string): Exception {
  const subject: Subject = {
    type: 'review',
    plan: reviews[0]?.record.plan ?? '',
    label,
    reviews: reviews.map(({ name }) => name),
  };
  return { subject, explanation: `the objection ${reviews.map(idOf).join(', ')} is overruled` };
}

/** The narrowest exception that there is: a broken promise first, and only then the line's missing proof. */
function lineException(context: Context, address: LineAddress, asked: string): Exception {
  const [shrunk, rival] = unapprovedShrinkage(context).filter((candidate) => isAt(address, candidate));
  if (shrunk && rival) {
    throw new FableError(
      'bad-input',
      `${shrunk.id} shrank in more than one plan.`,
      approveCommand(qualifiedId(shrunk)),
    );
  }
  if (shrunk) return promiseException(shrunk);

  const line = findLine(context.change, asked);
  const rejections = objections(context, reviewsOfLine(context, line));
  if (rejections.length > 0) return reviewException(rejections, line.id);
  if (context.change.openLines.includes(line) && unchangedFindings(context, line).length > 0) {
    return {
      subject: { type: 'unchanged', plan: line.plan, label: line.id, hash: line.hash },
      explanation: `${line.id} is marked unchanged`,
    };
  }
  // An unsigned run shows what stands against the line as well as a signed one.
  const findings =
    (context.change.openLines.includes(line) ? judgeLine : judgeLandedLine)(
      new Context(context.change, context.evidence, true),
      line,
      false,
    )?.findings ?? [];
  if (findings.length === 0) throw nothingToApprove(`nothing stands against ${line.id}`);
  const hard = findings.find(({ code }) => REASONS[code].waiver === 'never');
  if (hard) {
    const next = hard.runs?.[0] && hard.code !== 'tampered' ? approveCommand(idOf(hard.runs[0])) : hard.next;
    throw new FableError(
      'bad-input',
      `${line.id} is ${hard.code}, which approving the line does not lift. It needs a fresh pass.`,
      next,
    );
  }
  const codes = unique(findings.map(({ code }) => code));
  const subject: Subject = {
    type: 'line',
    plan: line.plan,
    label: line.id,
    hash: line.hash,
    codes,
    head: headOf(context.change.target),
    testFiles: context.comparison?.testFiles,
  };
  return { subject, explanation: `${line.id} passes though it is ${codes.join(', ')}` };
}

function attemptException(context: Context, prefix: string, asked: string): Exception {
  const { change, evidence, runs } = context;
  const failed = runs.filter((run) => run.record.outcome === 'failed');
  const broken = evidence.records.filter(({ artifactProblems }) => artifactProblems.length > 0);
  // A pass at the base can be a fluke too, and makes a later failure there flaky.
  const atBase = change.openLines.flatMap((line) => context.redMentionsOf(line).map(({ run }) => run));
  const names = [...failed, ...atBase, ...broken, ...evidence.damage].map(({ name }) => name);
  const name = onlyMatch(
    asked,
    names.filter((candidate) => candidate.startsWith(prefix) && !context.isExcused(candidate)),
  );
  if (!name) throw nothingToApprove(`${asked} is no failed or damaged attempt that stands against this content`);

  const stored = evidence.records.find((record) => record.name === name);
  const run = runs.find((candidate) => candidate.name === name);
  const hashes = evidence.damage.find((damage) => damage.name === name)?.lineHashes ?? [];
  const lines = change.openLines.filter(
    (line) =>
      hashes.includes(line.hash) ||
      context.mentionsOf(line).some((mention) => mention.run === run) ||
      // A command's failure also stands against the other lines that rest on that command.
      failureFindings(context, line).some(({ runs }) => runs?.some((other) => other === run)),
  );
  const related = [
    ...lines.flatMap((line) => context.mentionsOf(line).map((mention) => mention.run)),
    ...(run ? context.repeatsOf(run) : []),
  ];
  // In a suite that failed, the tests of other lines passed.
  const hasPasses = ({ record }: Run): boolean => record.outcome === 'passed' || record.check?.cause === 'tests';
  const supersedes = unique(
    related
      .filter((other) => other !== run && hasPasses(other) && (!run || other.record.type === run.record.type))
      .map((pass) => pass.name),
  );

  const what =
    run?.record.outcome === 'failed'
      ? 'failed attempt'
      : atBase.some((red) => red.name === name)
        ? 'run at the base'
        : 'damaged record';
  const label = stored ? idOf(stored) : recordId(name, 'run');
  const subject: Subject = {
    type: 'attempt',
    label,
    record: name,
    supersedes,
    content: change.target.content,
    plans: evidence.slugs,
  };
  return {
    subject,
    explanation: `the ${what} ${label} is set aside`,
  };
}

export function exceptionFor({ change, evidence }: Case, asked: string): Exception {
  const context = new Context(change, evidence);
  const address = parseAddress(asked);
  const prefix = namePrefixOf(asked);
  if (asked.toLowerCase() === 'policy') return policyException(context);
  if (asked.toLowerCase() === RISK_ID) return riskException(context);
  if (address) return lineException(context, address, asked);
  const named = startingAs(asked, ofKind(evidence.records, 'review'));
  const [objection] = objections(context, named);
  if (objection) return reviewException([objection], idOf(objection));
  if (prefix) return attemptException(context, prefix, asked);
  throw new FableError(
    'bad-input',
    `"${clip(asked, 60)}" is not a line (AC-3), an attempt (EV-…), a finding (GF-…), a review (RV-…), "policy" or "risk".`,
    'git fable check',
  );
}

/** A finding is looked for afresh, so that one from `guard` or pre-commit can be approved before any `verify`. */
export async function findingException(current: Case, prefix: string, expires: string | undefined): Promise<Exception> {
  const { change, evidence } = await withExamination(current, GUARDS);
  const recorded = recordedFindings(guardRuns(new Context(change, evidence)));
  const matches = [...(evidence.examined ?? []), ...recorded].filter(({ key }) => key.startsWith(prefix));
  const key = onlyMatch(
    `GF-${prefix}`,
    matches.map((match) => match.key),
  );
  const finding = matches.find((match) => match.key === key);
  // pre-commit saw what is staged, which need not be what is on disk.
  if (!finding && change.target.source === 'disk')
    return findingException(await openCase(current.repo, { staged: true }), prefix, expires);
  if (!finding) {
    const next = 'git fable guard';
    throw new FableError('bad-input', `Nothing to approve: the change has no finding GF-${prefix}.`, next);
  }
  const plans = openPlans(change).map(({ slug }) => slug);
  const subject: Subject = {
    type: 'finding',
    label: findingId(finding),
    key: finding.key,
    plans,
    base: change.baseContent,
    expires,
  };
  return {
    subject,
    explanation: `${describeFinding(finding)} (${subject.label})${expires ? `, until ${expires.slice(0, 10)}` : ''}`,
  };
}
