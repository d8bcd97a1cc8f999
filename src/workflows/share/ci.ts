import { resolve } from 'node:path';
import { type Case, openCase, verdictOf } from '../../change/case.js';
import { recorderFor } from '../../change/record/recording.js';
import { mapProblems, problemsIn } from '../../ci/annotations.js';
import { loadBundles, saveBundle } from '../../ci/bundle.js';
import { completeCheckout } from '../../ci/checkout.js';
import { postComment } from '../../ci/comment.js';
import { gitEnvironment, withheldVariables, withParentAccess } from '../../ci/credentials.js';
import { type Pipeline, pipelineOf } from '../../ci/environment.js';
import { appendStepSummary, GitHubClient, type Posting } from '../../ci/github.js';
import { ForgeApi } from '../../ci/http.js';
import { badInput, FableError, messageOf, messageWithNext } from '../../core/model/errors.js';
import { SET_PATH } from '../../core/model/paths.js';
import type { Verdict } from '../../core/model/verdict.js';
import {
  type CheckRunView,
  errorCheckRun,
  evidenceCheckRun,
  setCheckRun,
  shapeCheckRun,
} from '../../core/render/github-checks.js';
import { plural } from '../../core/util/phrases.js';
import { findCommit, requireCommit } from '../../git/history.js';
import { Repo, using } from '../../git/repo.js';
import { cwdOf, type Where } from '../../process/paths.js';
import { Journal } from '../../run/journal.js';
import { runVerify } from '../../run/verify.js';
import type { Watcher } from '../../run/watcher.js';
import { redactorFor, type Signing } from '../../store/recorder.js';
import { findSigner } from '../../store/signatures.js';
import { fetchEvidence } from '../../sync/fetch.js';
import { pushEvidence } from '../../sync/push.js';
import { chooseRemote, noStoreRemote, type Remote, remoteAt, storeRemoteIfAny } from '../../sync/remote.js';
import { judgeWithAnySet, recordSet } from '../../sync/set-verdict.js';
import { chooser } from '../prove/verify.js';
import { writeReportOf } from '../read/report.js';

export interface CiOptions extends Where, Watcher, Signing {
  /** Default: what the pipeline says, else HEAD. */
  head?: string | undefined;
  base?: string | undefined;
  remote?: string | undefined;
  /** How many checks may run at once. */
  jobs?: number | undefined;
  /** Run only these checks and captures, and answer only for them. */
  checks?: readonly string[] | undefined;
  /** Write this job's runs to a bundle for a later job, and publish nothing. */
  save?: string | undefined;
  /** Take the runs from these bundles, or folders of them, and run none of the change's code. */
  from?: readonly string[] | undefined;
  /** Default: true. */
  push?: boolean | undefined;
  /** Keep one comment with the verdict on the pull request. */
  comment?: boolean | undefined;
  /** Write the proof page to this file. */
  page?: string | undefined;
}

export interface CiResult {
  /** What the job exits with. */
  passed: boolean;
  provider: Pipeline['provider'];
  /** Null for the deletion of a branch. */
  verdict: Verdict | null;
  /** It ran a part of the checks, or leaves the verdict to a later job. */
  partial: boolean;
  check_runs: Omit<CheckRunView, 'summary'>[];
  posted: Posting[];
  /** Null where none could be pushed. */
  pushed_records: number | null;
  warnings: string[];
}

const summaryOf = (views: readonly CheckRunView[]): string =>
  views
    .filter(({ name, conclusion }) => name !== 'fable/shape' || conclusion === 'failure')
    .map(({ summary }) => summary)
    .join('\n\n');

/** One `git fable ci`. */
class Job {
  /** It ends the job, but only after the evidence and the verdict are out. */
  pageError: unknown;
  readonly warnings: string[] = [];
  /** Text goes through it before it becomes Markdown, where a secret would be escaped and no longer found. */
  readonly redactor = redactorFor(undefined);
  head: string | undefined;
  remote: Remote | undefined;
  /** Whether anything was recorded, and so has to be pushed whatever happens next. */
  hasRecorded = false;
  shape: CheckRunView | undefined;
  /** The head is on the base branch already, and nothing says what that branch was before. */
  hasLanded = false;
  private readonly forge: ForgeApi;

  constructor(
    private readonly options: CiOptions,
    private readonly pipeline: Pipeline,
  ) {
    this.head = pipeline.head;
    this.forge = new ForgeApi(options.onNote);
  }

  async prepare(repo: Repo): Promise<void> {
    const { remote: asked, sign } = this.options;
    if (sign) await findSigner(repo, true);
    if (asked === undefined && this.pipeline.provider === 'none' && (await repo.remoteNames()).length === 0) return;
    this.remote = await chooseRemote(repo, asked, 'fetch');
    await completeCheckout(repo, this.remote, { ...this.pipeline, head: this.options.head ?? this.pipeline.head });
    const holder = await storeRemoteIfAny(repo, this.remote);
    const { parentUrl } = this.pipeline;
    if (holder) await fetchEvidence(repo, holder);
    else this.warnings.push(`No stored evidence was read or pushed. ${messageWithNext(noStoreRemote(this.remote))}`);
    if (parentUrl && holder === this.remote) await fetchEvidence(repo, await remoteAt(repo, parentUrl, undefined));
  }

  /** The case, in which only the configured runs of `ciRunNames` count. */
  async open(repo: Repo, ciRunNames: ReadonlySet<string>): Promise<Case> {
    const { baseBranch, landedOn } = this.pipeline;
    this.head = (await requireCommit(repo, this.options.head ?? this.head ?? 'HEAD')).oid;
    const base = this.options.base ?? (baseBranch && `${this.remote?.name ?? 'origin'}/${baseBranch}`);
    // After a forced push the old tip may be gone, and then the newest plan is judged.
    const known = base === undefined && landedOn ? (await findCommit(repo, landedOn))?.oid : undefined;
    const current = await openCase(repo, { commit: this.head, base, landedOn: known, ignoresStack: true }, 'keep');
    this.hasLanded = current.change.base.mode === 'landed';
    return { ...current, options: { ...current.options, ciRunNames } };
  }

  /** Runs the checks, or loads their runs from bundles. Returns the names of those records. */
  async runOrLoadChecks(repo: Repo): Promise<{ names: Set<string>; allPassed: boolean }> {
    const { options } = this;
    const { from, save, checks } = options;
    const cwd = cwdOf(options);
    const brought = from
      ? await loadBundles(
          repo,
          from.map((path) => resolve(cwd, path)),
        )
      : [];
    this.hasRecorded = true;
    const taken = brought
      .filter(({ record }) => 'head' in record && record.head?.commit === this.head)
      .map(({ name }) => name);
    let current = await this.open(repo, new Set(taken));
    const recorder = await recorderFor(current, save === undefined ? options : { sign: false });
    await recorder.append(await recorder.signatures(taken));
    if (recorder.signs && taken.length > 0) current = await this.open(repo, new Set(taken));

    const journal = new Journal(current, recorder);
    const isChosen = chooser(journal.facts, checks);
    await runVerify(journal, {
      ...options,
      isChosen: (name) => !from && isChosen(name),
      isPartial: save !== undefined || checks !== undefined,
      rerun: true,
      runsWithoutSandbox: true,
      mutants: true,
      withheld: withheldVariables(process.env),
    });
    if (save !== undefined) await saveBundle(repo, journal.made, resolve(cwd, save));
    const allPassed = journal.made.every(
      ({ record }) => record.kind !== 'run' || record.red || record.outcome === 'passed',
    );
    return { names: new Set([...taken, ...journal.made.map(({ name }) => name)]), allPassed };
  }

  async push(repo: Repo): Promise<number | null> {
    const { remote, options } = this;
    if (!remote || !this.hasRecorded || options.push === false || options.save !== undefined) return null;
    if (!(await storeRemoteIfAny(repo, remote))) return null;
    try {
      // A forge has the commit that it started a job for, also where it lists no ref for that.
      const sending = this.head && this.pipeline.provider !== 'none' ? [{ oid: this.head }] : [];
      return (await pushEvidence(repo, remote, { sending })).sentRecords;
    } catch (error) {
      const cause = this.pipeline.gitlab
        ? "GitLab's job token can push only where the project's settings allow it"
        : "A fork's token cannot push";
      this.warnings.push(`This job's evidence was not pushed. ${cause}. ${messageOf(error)}`);
      return null;
    }
  }

  async publish(views: readonly CheckRunView[]): Promise<Posting[]> {
    const posted = await this.postChecks(views);
    if (!this.options.comment || this.pipeline.request === undefined) return posted;
    const comment = await postComment(this.forge, this.pipeline, {
      head: this.head,
      markdown: summaryOf(views),
      isPass: views.every(({ conclusion }) => conclusion === 'success'),
    });
    if (comment.problem) this.warnings.push(`The comment was not posted (${comment.problem}).`);
    return [...posted, comment];
  }

  private async postChecks(views: readonly CheckRunView[]): Promise<Posting[]> {
    const { github } = this.pipeline;
    if (!github) return [];
    if (github.summaryFile) appendStepSummary(github.summaryFile, summaryOf(views));
    if (this.hasLanded) {
      this.warnings.push(
        'No check run was posted: this commit has landed, so its newest plan was judged, which must not replace the verdict that it landed with.',
      );
      return [];
    }
    if (!github.token || !this.head) {
      this.warnings.push(
        "No check run was posted, because GITHUB_TOKEN is not set. The job's exit code carries the verdict.",
      );
      return [];
    }
    const client = new GitHubClient(github, this.head, this.forge);
    const posted: Posting[] = [];
    for (const view of views) posted.push(await client.post(view));
    for (const { name, as, problem } of posted) {
      if (problem)
        this.warnings.push(
          as === 'none'
            ? `${name} was not posted (${problem}). The job's exit code carries the verdict.`
            : `${name}: ${problem}`,
        );
    }
    return posted;
  }
}

async function judge(
  current: Case,
  options: CiOptions,
  job: Job,
): Promise<{ verdict: Verdict; views: CheckRunView[] }> {
  const { change } = current;
  const judgement = await judgeWithAnySet(current);
  if ('repositories' in judgement.verdict) await recordSet(current, judgement.verdict, options);
  const verdict = await job.redactor.data(judgement.verdict);
  const ofSet = 'repositories' in verdict ? verdict : undefined;
  const places = new Map(
    change.plans.flatMap(({ path, lines }) =>
      lines.map(({ hash, lineNumber }) => [hash, { path, line: lineNumber }] as const),
    ),
  );
  if (options.page !== undefined) {
    const page = writeReportOf(current, judgement, { cwd: options.cwd, format: 'html', output: options.page });
    await page.catch((error: unknown) => {
      job.pageError = error;
    });
  }
  return {
    verdict,
    views: [evidenceCheckRun(verdict, places), ...(ofSet ? [setCheckRun(ofSet, ofSet.repositories)] : [])],
  };
}

/** A required check that is never posted only looks as if it were still running. */
async function viewsOfError(repo: Repo, { head, shape, redactor }: Job, error: unknown): Promise<CheckRunView[]> {
  const known = error instanceof FableError ? error : new FableError('git', messageOf(error), 'run the job again');
  const [failure, problems] = await redactor.data([
    { message: known.message, next: known.next },
    problemsIn(known),
  ] as const);
  const tree = head && (await repo.objects.commitIfAny(head))?.tree;
  const hasSet = tree && (await repo.objects.entryAt(tree, SET_PATH));
  return [
    shape ?? (problems.length > 0 ? shapeCheckRun(problems) : errorCheckRun('fable/shape', failure)),
    errorCheckRun('fable/evidence', failure),
    ...(hasSet ? [errorCheckRun('fable/set', failure)] : []),
  ];
}

/** The one step that a pipeline needs: it verifies the change afresh, whatever its author recorded, and publishes the result. */
export async function ci(options: CiOptions = {}): Promise<CiResult> {
  if (options.from && (options.checks || options.save !== undefined))
    throw badInput('--from runs nothing, so it goes with neither --check nor --save.', 'git fable help ci');
  if (options.sign && options.save !== undefined)
    throw badInput(
      '--save signs nothing, because this job runs the code of the change.',
      'give --sign to the job with --from',
    );
  const pipeline = pipelineOf(process.env, options.head !== undefined);
  const partial = options.checks !== undefined || options.save !== undefined;
  const nothing = {
    provider: pipeline.provider,
    partial,
    check_runs: [],
    posted: [],
    pushed_records: null,
    warnings: [],
  };
  if (pipeline.isDeletion) return { ...nothing, passed: true, verdict: null };

  const cwd = cwdOf(options);
  const env = await withParentAccess(cwd, await gitEnvironment(cwd, process.env, pipeline.github), pipeline.parentUrl);
  const job = new Job(options, pipeline);
  const inRepo = async <T>(work: (repo: Repo) => Promise<T>): Promise<T> => using(await Repo.open(cwd, env), work);
  const { redactor } = job;
  let result: CiResult;
  try {
    await inRepo((repo) => job.prepare(repo));
    // Opened again, for it may be shallow no longer.
    result = await inRepo(async (repo) => {
      await job.open(repo, new Set());
      const { names, allPassed } = await job.runOrLoadChecks(repo);
      const current = await job.open(repo, names);
      const shape = shapeCheckRun(partial ? [] : await redactor.data(await mapProblems(current)));
      job.shape = shape;
      const judged = partial ? { verdict: await verdictOf(current), views: [] } : await judge(current, options, job);
      const { verdict, views } = await redactor.data({ ...judged, views: partial ? [] : [shape, ...judged.views] });
      const pushed = await job.push(repo);
      const posted = partial ? [] : await job.publish(views);
      const passed =
        !options.signal?.aborted && (partial ? allPassed : views.every(({ conclusion }) => conclusion === 'success'));
      const checkRuns = views.map(({ summary: _, ...rest }) => rest);
      return {
        ...nothing,
        passed,
        verdict,
        check_runs: checkRuns,
        posted,
        pushed_records: pushed,
        warnings: await redactor.data(job.warnings),
      };
    });
  } catch (error) {
    await inRepo(async (repo) => {
      const pushed = await job.push(repo);
      if (pushed)
        options.onNote?.(
          `This job ends with an error. It has pushed ${plural(pushed, 'record')}, so that none is lost.`,
        );
      if (!partial) await job.publish(await redactor.data(await viewsOfError(repo, job, error)));
    });
    throw error;
  }
  if (job.pageError) throw job.pageError;
  return result;
}
