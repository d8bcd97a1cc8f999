import { type Case, judgeCase, openCase } from '../../change/case.js';
import { Contents } from '../../change/report/run-contents.js';
import { inCase, inRepo } from '../../change/session.js';
import { loadTarget } from '../../change/target.js';
import type { ConsultOptions } from '../../consult/request.js';
import { loadSettings } from '../../consult/settings.js';
import { signedPolicy } from '../../core/gate/index.js';
import type { ConsultResult } from '../../core/model/consultation.js';
import { badInput } from '../../core/model/errors.js';
import { describeFinding } from '../../core/model/guards.js';
import type { ExplainedReason, Judgement } from '../../core/model/judgement.js';
import { isFablePath } from '../../core/model/paths.js';
import { DEFAULT_MAX_ATTEMPTS } from '../../core/model/policy.js';
import { isFailure, REASONS } from '../../core/model/reasons.js';
import { idOf } from '../../core/model/record-ids.js';
import { ofKind } from '../../core/model/records.js';
import type { Verdict } from '../../core/model/verdict.js';
import { reasonLines } from '../../core/render/agent-messages.js';
import { unique } from '../../core/util/collections.js';
import { globMatcher } from '../../core/util/globs.js';
import { clip, listSome, plural } from '../../core/util/phrases.js';
import { diffTrees } from '../../git/tree-diff.js';
import type { Where } from '../../process/paths.js';
import type { Watcher } from '../../run/watcher.js';
import { redactorFor } from '../../store/recorder.js';
import { guardCase } from '../prove/guard.js';
import { verifyAndJudge } from '../prove/verify.js';
import { consult } from './consult.js';

export interface FixOptions
  extends Where,
    Watcher,
    Pick<ConsultOptions, 'confirmed' | 'profile' | 'model' | 'effort' | 'timeoutSeconds'> {
  base?: string | undefined;
}

export interface FixResult {
  /** `needs-person`: no edit can fix what is left. `out-of-bounds`: an attempt edited what it may not. */
  outcome: 'passed' | 'limit' | 'needs-person' | 'out-of-bounds' | 'no-change' | 'agent-failed' | 'interrupted';
  message: string;
  attempts: { changed: string[]; consultation: ConsultResult }[];
  verdict: Verdict;
}

const isForAgent = ({ code, awaits_signer, step }: ExplainedReason): boolean =>
  !awaits_signer && REASONS[code].liftedBy === 'author' && step.do !== 'add-evidence';

async function briefFor(current: Case, { verdict, reasons }: Judgement): Promise<string> {
  const { repo, store, evidence } = current;
  const contents = new Contents(repo, store);
  const cited = ofKind(evidence.records, 'run').filter(
    (run) => !run.record.red && reasons.some(({ runs }) => runs.includes(idOf(run))),
  );
  const failures = await Promise.all(
    cited.slice(0, 3).map(async (run) => {
      const messages = [...(await contents.messagesOf(run))].slice(0, 5).map(([title, text]) => `${title}\n${text}`);
      return `${idOf(run)} (${run.details.command}):\n${messages.join('\n\n') || (await contents.output(run)).slice(-6000)}`;
    }),
  );
  const text = [
    `Make git fable verify pass, by fixing the code. The goal: ${verdict.goal}. The plan: ${verdict.plans.map(({ path }) => path).join(', ')}. Stay within its scope.`,
    `The criteria:\n${verdict.criteria
      .slice(0, 50)
      .map(({ ref, state, description }) => `- ${ref} (${state}): ${clip(description, 500)}`)
      .join('\n')}`,
    `What stands in the way:\n${reasonLines(verdict).join('\n')}`,
    ...failures,
    verdict.fix_loop &&
      `Earlier attempts ended like this:\n${verdict.fix_loop.history
        .slice(-5)
        .map(({ summary }) => `- ${summary}`)
        .join('\n')}`,
    'Run the tests directly if you need to. Do not run git fable verify: it is run when you finish.',
  ];
  // A mark in the place of a value would itself look like an assigned secret.
  return clip(await redactorFor(repo).text(text.filter(Boolean).join('\n\n')), 45_000).replaceAll(
    '[redacted]',
    '[ redacted ]',
  );
}

/** What an attempt changed, and what of that it was not allowed to. */
async function editsOfAttempt(
  before: Case,
  base: string | undefined,
): Promise<{ changed: string[]; violation: string | undefined }> {
  const { repo, change } = before;
  const { tree, commit } = await loadTarget(repo, {}, 'keep');
  const changed = (await diffTrees(repo.objects, change.target.tree, tree)).map(({ path }) => path);
  const planned = changed.filter((path) => isFablePath(path) || before.position.files.sources.covers(path));
  if (planned.length > 0) return { changed, violation: `it edited the plan or the policy (${listSome(planned)})` };
  if (commit?.oid !== change.target.commit?.oid) return { changed, violation: 'it moved HEAD' };
  // Whether or not policy has them on.
  const { findings, approved } = await guardCase(await openCase(repo, { base }, 'keep'), ['control', 'scope']);
  const outside = [...findings, ...approved].find(
    ({ rule, guard, file }) =>
      (rule === 'R5' || guard === 'scope') && (changed.includes(file) || rule === 'SCOPE-SIZE'),
  );
  const known = outside ? [] : (await guardCase(before, ['control'])).findings.map(({ id }) => id);
  const weakening = outside ?? findings.find(({ id, guard }) => guard === 'control' && !known.includes(id));
  return { changed, violation: weakening && describeFinding(weakening) };
}

/** Hands a failing verdict to an armed agent, and verifies again, until it passes or a person is needed. It commits nothing. */
export async function fix(options: FixOptions = {}): Promise<FixResult> {
  const { cwd, base, signal, onNote } = options;
  if (!options.confirmed)
    throw badInput('fix lets an agent edit your files and run commands.', 'git fable fix --confirmed');
  const policy = await inCase({ cwd, base }, async (current) => {
    loadSettings(current.repo.root);
    return signedPolicy(current);
  });
  const limit = policy.maxAttempts ?? DEFAULT_MAX_ATTEMPTS;
  const attempts: FixResult['attempts'] = [];
  const check = (): Promise<Judgement> => inCase({ cwd, base }, judgeCase);
  let judgement = await check();
  const end = (outcome: FixResult['outcome'], message: string): FixResult => ({
    outcome,
    message,
    attempts,
    verdict: judgement.verdict,
  });
  const needsRun = judgement.reasons.some(({ step }) => step.do === 'verify' && !step.advice);
  if (needsRun && !judgement.reasons.some(isFailure)) judgement = await verifyAndJudge(options);

  while (!judgement.verdict.allowed) {
    const { verdict, reasons } = judgement;
    if (signal?.aborted) return end('interrupted', 'It was interrupted.');
    if (verdict.fix_loop?.stop || attempts.length >= limit)
      return end('limit', 'The limit of failed attempts is reached, so a person has to take over.');
    if (verdict.blockers.length > 0 || verdict.plans.length === 0 || !reasons.some(isForAgent))
      return end('needs-person', 'What is left needs a person.');
    onNote?.(`Attempt ${attempts.length + 1}`);
    const { consultation, changed, violation } = await inRepo({ cwd }, async (repo) => {
      const before = await openCase(repo, { base }, 'keep');
      const { profile, model, effort, timeoutSeconds } = options;
      const answer = await consult({
        cwd,
        role: 'implement',
        brief: await briefFor(before, judgement),
        confirmed: true,
        profile,
        model,
        effort,
        timeoutSeconds,
        signal,
        onNote,
      });
      return { consultation: answer, ...(await editsOfAttempt(before, base)) };
    });
    attempts.push({ changed, consultation });
    if (violation || consultation.failure || changed.length === 0) {
      // The attempt may have left a plan that cannot be read.
      judgement = await check().catch(() => judgement);
      if (violation)
        return end(
          'out-of-bounds',
          `The attempt went out of bounds, and its edits are left for you to look at: ${violation}.`,
        );
      if (consultation.failure)
        return end(
          signal?.aborted ? 'interrupted' : 'agent-failed',
          `${consultation.failure.kind}: ${consultation.failure.message}`,
        );
      return end('no-change', `The agent changed nothing. It said: ${clip(consultation.answer ?? '', 1000)}`);
    }
    judgement = await verifyAndJudge(options);
  }
  const tests = unique(attempts.flatMap(({ changed }) => changed)).filter(globMatcher(policy.tests));
  const caution = tests.length > 0 ? ` It edited tests, so read those: ${listSome(tests)}` : '';
  return end(
    'passed',
    attempts.length === 0
      ? 'There was nothing to fix.'
      : `It passes after ${plural(attempts.length, 'attempt')}. The edits are not committed.${caution}`,
  );
}
