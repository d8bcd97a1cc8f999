import { type CriterionFacts, captureAtBase, factsOf, type Mention } from '../../core/gate/index.js';
import type { Judgement } from '../../core/model/judgement.js';
import { idOf } from '../../core/model/record-ids.js';
import { viewOf } from '../../core/model/record-view.js';
import { type ArtifactRef, ofKind, oldestFirst, type RunRecord, type Stored } from '../../core/model/records.js';
import type { Criterion } from '../../core/model/verdict.js';
import { CAPTURED_TYPES } from '../../core/plan/captures.js';
import type { CriterionDetail, Media, PageInput } from '../../core/render/page/input.js';
import { outcomeLabel } from '../../core/render/records.js';
import { indexBy, unique, uniqueByName } from '../../core/util/collections.js';
import { redactorFor } from '../../store/recorder.js';
import type { Case } from '../case.js';
import { loadLedger } from '../load-background.js';
import { pageDiffOf } from './page-diff.js';
import { reportInputOf } from './report-input.js';
import { BUDGET, Contents, SHOWN_TYPES } from './run-contents.js';

function resultOf({ run, entry: { tests } }: Mention<Stored<RunRecord>>): string {
  const { run: view } = viewOf(run);
  const { outcome, check, red } = run.record;
  const label = view ? outcomeLabel({ ...view, at_base: false }) : outcome;
  if (!tests || check?.cause === 'ending' || !['passed', 'failed', 'reproduced', 'not-reproduced'].includes(outcome))
    return red && outcome === 'passed' ? 'captured' : label;
  if (tests.failed.length > 0 || tests.loadFailure) return 'failed';
  return tests.flaky.length > 0
    ? 'flaky'
    : tests.passed.length > 0
      ? 'passed'
      : tests.skipped > 0
        ? 'skipped'
        : 'no test';
}

async function picturesOf(
  contents: Contents,
  about: CriterionFacts,
  criterion: Criterion,
  runs: readonly Stored<RunRecord>[],
): Promise<Pick<CriterionDetail, 'before' | 'after' | 'attachments'>> {
  const { criterion: line } = about;
  const isPicture = ({ role, mime }: ArtifactRef): boolean =>
    (role === 'file' && !mime.startsWith('text/')) || role === 'video';
  const pictures = { before: [] as Media[], after: [] as Media[], attachments: [] as Media[] };
  const here = runs.filter(({ record }) => !record.red);
  for (const type of CAPTURED_TYPES.filter((one) => line.types.includes(one))) {
    const proof = criterion.proof.find((one) => one.type === type)?.id;
    const after =
      here.find((run) => idOf(run) === proof) ??
      here.findLast(({ record }) => record.type === type && record.outcome === 'failed');
    const attachedAtBase = after?.record.artifacts.some((ref) => ref.line)
      ? runs.findLast(({ record }) => record.red && record.check)
      : undefined;
    pictures.before.push(...(await contents.media(captureAtBase(about, type), isPicture)));
    pictures.before.push(
      ...(await contents.media(attachedAtBase, (ref) => ref.line === line.hash && SHOWN_TYPES.test(ref.mime))),
    );
    pictures.after.push(...(await contents.media(after, isPicture)));
  }
  const shown = new Set(pictures.after.map(({ sha256 }) => sha256));
  for (const run of here.filter((candidate) => criterion.evidence.includes(idOf(candidate))))
    pictures.attachments.push(
      ...(await contents.media(
        run,
        (ref) => ref.role === 'attachment' && ref.line === line.hash && !shown.has(ref.sha256),
      )),
    );
  return pictures;
}

/** Gathers what the proof page shows beyond the Markdown report: each criterion's own attempts, failures and pictures. */
export async function pageInputOf(current: Case, judgement: Judgement): Promise<PageInput> {
  const { repo, store, change, evidence } = current;
  const report = await reportInputOf(current, judgement.verdict);
  const { records, verdict } = report;
  const facts = factsOf(current);
  const contents = new Contents(repo, store);
  const runs = oldestFirst(uniqueByName([...(await loadLedger(current)), ...ofKind(evidence.records, 'run')]));
  const views = new Map(records.map((view) => [view.id, view]));
  const mentions = indexBy(
    runs.flatMap((run) => run.record.lines.map((entry) => ({ run, entry }))),
    ({ entry }) => [entry.hash, `${entry.plan}/${entry.id}`],
  );
  const planned = new Map([...facts.criteria.values()].map((about) => [about.criterion.hash, about]));
  const atBase = new Set(facts.openCriteria.flatMap(({ baseMentions }) => baseMentions.map(({ run }) => run.name)));
  const isCurrent = ({ name, record }: Stored<RunRecord>): boolean =>
    record.red ? atBase.has(name) : record.head.content === change.target.content;

  const criteria = new Map<string, CriterionDetail>();
  // The page's size limit goes to the unverified criteria first.
  for (const criterion of verdict.criteria.toSorted(
    (a, b) => Number(a.state === 'verified') - Number(b.state === 'verified'),
  )) {
    const about = planned.get(criterion.line_hash);
    if (!about) continue;
    const { criterion: line, testResults } = about;
    const landed = testResults
      .filter(({ run }) => run.record.check?.landed?.some(({ hash }) => hash === line.hash))
      .map(({ run, tests }) => ({ run, entry: { ...line, tests } }));
    const own = unique([
      ...(mentions.get(`${line.plan}/${line.id}`) ?? []),
      ...(mentions.get(line.hash) ?? []),
      ...landed,
    ]);
    const unstarted =
      criterion.state !== 'verified' &&
      own.findLast(({ run }) => isCurrent(run) && run.record.outcome === 'not-started');
    const deciding = own.filter(
      (one) => one === unstarted || [...criterion.evidence, ...criterion.before].includes(idOf(one.run)),
    );
    const failures = (await Promise.all(deciding.map((mention) => contents.failuresOf(mention)))).flat();
    criteria.set(line.hash, {
      attempts: own.flatMap((mention) => {
        const run = views.get(idOf(mention.run));
        return run ? [{ run, result: resultOf(mention), isCurrent: isCurrent(mention.run) }] : [];
      }),
      failures: [...new Map(failures.map((failure) => [`${failure.isAtBase} ${failure.title}`, failure])).values()],
      ...(await picturesOf(contents, about, criterion, own.map(({ run }) => run).filter(isCurrent))),
    });
  }

  const outputs = new Map<string, string>();
  let characters = 0;
  for (const run of runs.toReversed().sort((a, b) => Number(isCurrent(b)) - Number(isCurrent(a)))) {
    if (characters > BUDGET.outputCharacters || !(isCurrent(run) || run.record.outcome === 'failed')) continue;
    outputs.set(idOf(run), await contents.output(run));
    characters += outputs.get(idOf(run))?.length ?? 0;
  }
  const currentIds = new Set([
    ...runs.filter(isCurrent).map(idOf),
    ...verdict.guards.flatMap((guard) => guard.evidence ?? []),
  ]);
  // Records were redacted when they were stored, but the plan's text was not.
  const words = await redactorFor(repo).data({ ...judgement, files: report.files, branch: change.branch });
  const diff = await pageDiffOf(current, facts.policy, verdict);
  return { ...report, ...words, diff, criteria, outputs, current: currentIds };
}
