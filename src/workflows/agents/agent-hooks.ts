import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { type Case, judgeCase, openCase } from '../../change/case.js';
import { BLOCKER_TOOL, personOnlyIn, switchesOffSandbox } from '../../core/agents/person-only.js';
import type { HookEvent, HookInput } from '../../core/agents/protocols.js';
import { guardRulesOf, signedPolicy } from '../../core/gate/index.js';
import { allowsUnplanned } from '../../core/model/change-kinds.js';
import { FableError, messageOf, messageWithNext } from '../../core/model/errors.js';
import type { Judgement } from '../../core/model/judgement.js';
import { FABLE_DIR, isFablePath } from '../../core/model/paths.js';
import { passNotice, stopReason } from '../../core/render/agent-messages.js';
import { tally } from '../../core/render/summary.js';
import { loadShell } from '../../core/toolchains/common/shell.js';
import { digestOf } from '../../core/util/digest.js';
import { globMatcher } from '../../core/util/globs.js';
import { Repo, using } from '../../git/repo.js';
import { grammarFiles } from '../../process/grammars.js';
import { cwdOf, isInside, type Where } from '../../process/paths.js';
import { storeTip } from '../../store/advance.js';
import { redactorFor } from '../../store/recorder.js';

/** With neither, the hook has nothing to say. */
export interface HookAnswer {
  /** For the agent: why it may not. */
  refusal?: string;
  /** For the person: the agent may stop, though the change is not verified, or passes with doubts. */
  notice?: string;
}

export interface StopOptions extends Where {
  session?: string | undefined;
  /** The agent is going on because this hook sent it back. Default: whether its last answer in this session did so. */
  wasSentBack?: boolean | undefined;
}

/** An agent that does nothing at all would otherwise be sent back for ever, at its user's cost. */
const MOST_IDLE_ROUNDS = 5;

const describeError = (error: unknown): string => `git fable could not judge this change: ${messageWithNext(error)}`;

/** The hook ignores a folder that is not a checkout, or does not use git fable. */
async function inAdopted(cwd: string, work: (repo: Repo) => Promise<HookAnswer>): Promise<HookAnswer> {
  const found = existsSync(cwd) ? await Repo.find(cwd) : undefined;
  if (!found) return {};
  return using(found, async (repo) => {
    const { root } = repo.places;
    // Deleting the folder must not switch the hook off.
    const isAdopted =
      root && (existsSync(join(root, FABLE_DIR)) || (await repo.objects.reader.read(`HEAD:${FABLE_DIR}`, 0)));
    return isAdopted ? redactorFor(undefined).data(await work(repo)) : {};
  });
}

const memoryOf = (repo: Repo): string => join(repo.places.gitDir, 'fable', 'stop-hook');

/** What the hook last refused: a digest of the state, how often in a row, and a digest of the session. */
const lastRefusal = (repo: Repo): string[] =>
  existsSync(memoryOf(repo)) ? readFileSync(memoryOf(repo), 'utf8').split(' ') : [];

function remember(repo: Repo, words: readonly (string | number)[]): void {
  try {
    mkdirSync(dirname(memoryOf(repo)), { recursive: true });
    writeFileSync(memoryOf(repo), words.join(' '));
  } catch {
    // Where it cannot count, the harness's own cap is what is left.
  }
}

/** Reading a set takes the network, so it is read only when nothing else would send the agent back. */
async function judgeForStop(current: Case): Promise<Judgement> {
  const judgement = await judgeCase(current);
  const needsSet =
    current.change.policies.proposed.set && judgement.reasons.every(({ awaits_signer }) => awaits_signer);
  return needsSet ? (await import('../../sync/set-verdict.js')).judgeSet(current) : judgement;
}

async function judgeStop(repo: Repo, options: StopOptions): Promise<HookAnswer & { state?: unknown }> {
  const current = await openCase(repo, { isBrief: true });
  const { base, target } = current.change;
  if (base.mode === 'landed' || target.tree === current.position.baseTree) return {};
  // With no remote and no plan, a clean base branch has nothing that is this turn's work.
  if (base.mode === 'unshared' && !target.uncommitted && current.change.openCriteria.length === 0) return {};
  const judgement = await judgeForStop(current);
  const { verdict } = judgement;
  const notice = (why: string): HookAnswer => ({ notice: `git fable: NOT VERIFIED (${tally(verdict)}). ${why}` });
  const doubts = verdict.allowed && passNotice(verdict);
  if (verdict.allowed) return doubts ? { notice: doubts } : {};
  if (verdict.blockers[0]) return notice(`The agent stopped for a blocker: ${verdict.blockers[0].description}`);
  if (verdict.fix_loop?.stop)
    return notice(
      `verify has failed ${verdict.fix_loop.attempts} times in a row, so a person has to take over: git fable check`,
    );
  if (verdict.reasons.every(({ awaits_signer }) => awaits_signer))
    return notice(`It is waiting for someone else: ${verdict.next}`);
  // The edits may be the user's own, and the agent only answering a question.
  if (
    verdict.plans.length === 0 &&
    options.wasSentBack &&
    verdict.reasons.every(({ code }) => code === 'no-plan' || code === 'check-missing')
  )
    return notice(`The change has no plan, and no test that shows it. ${verdict.reasons[0]?.message}`);
  return { refusal: stopReason(judgement), state: [target.tree, target.commit?.oid, await storeTip(repo)] };
}

/** Whether an agent may end its turn. A change that cannot be judged is not done either. */
export function stopHook(given: StopOptions): Promise<HookAnswer> {
  return inAdopted(cwdOf(given), async (repo) => {
    const [lastState, count, lastSession] = lastRefusal(repo);
    const session = digestOf([given.session]);
    const wasSentBack = given.wasSentBack ?? (given.session !== undefined && lastSession === session);
    const { state, ...answer } = await judgeStop(repo, { ...given, wasSentBack }).catch((error: unknown) => ({
      refusal: describeError(error),
      state: messageOf(error),
    }));
    const digest = digestOf([session, state]);
    const idleRounds = wasSentBack && lastState === digest ? Number(count) + 1 : 0;
    const refuses = answer.refusal !== undefined && idleRounds < MOST_IDLE_ROUNDS;
    if (refuses || lastSession) remember(repo, refuses ? [digest, idleRounds, session] : []);
    if (refuses || answer.refusal === undefined) return answer;
    return {
      notice: `git fable: NOT VERIFIED. The agent was sent back ${MOST_IDLE_ROUNDS} times, and changed nothing: git fable check`,
    };
  });
}

/** Through any links, though the file need not exist yet. */
function realPathOf(path: string): string {
  return existsSync(path) || dirname(path) === path
    ? realpathSync.native(path)
    : join(realPathOf(dirname(path)), basename(path));
}

async function judgeEdit(repo: Repo, paths: readonly string[]): Promise<HookAnswer> {
  const current = await openCase(repo, { isBrief: true });
  const { change, position } = current;
  const policy = signedPolicy(current);
  const isExempt = globMatcher(policy.exempt);
  const code = paths.filter((path) => !position.files.sources.covers(path));
  const unplanned =
    !allowsUnplanned(policy) && (change.base.mode === 'landed' || change.openCriteria.length === 0)
      ? code.find((path) => !isExempt(path))
      : undefined;
  if (unplanned !== undefined)
    return {
      refusal: `git fable: there is no plan for this change yet, so ${unplanned} may not be edited.\nNext: git fable plan "<goal>" --scenario "<what must be true>"`,
    };
  const { pathHits } = await import('../../core/guards/scope.js');
  const [hit] = pathHits(
    code.map((path) => ({ path, before: undefined, after: path })),
    guardRulesOf(change.base.mode === 'landed' ? { ...change, plans: [] } : change, policy),
  );
  return hit
    ? {
        refusal: `git fable: ${hit.file} ${hit.message}.\nNext: do the work without it, or ask the person whether the scope should grow.`,
      }
    : {};
}

/** Whether an agent may edit some files: only with a plan, and within its scope. */
export function preEditHook(options: Where & { files: readonly string[] }): Promise<HookAnswer> {
  const cwd = cwdOf(options);
  return inAdopted(cwd, async (repo) => {
    const inside = options.files
      .map((file) => realPathOf(resolve(cwd, file)))
      .filter((file) => isInside(repo.root, file));
    const paths = inside
      .map((file) => relative(repo.root, file).replaceAll('\\', '/'))
      .filter((path) => path && !isFablePath(path));
    const ignored = (
      await repo.git.attempt(
        ['check-ignore', '-z', '--stdin'],
        paths.map((path) => `${path}\0`),
      )
    ).stdout
      .toString()
      .split('\0');
    const tracked = paths.filter((path) => !ignored.includes(path));
    if (tracked.length === 0) return {};
    return judgeEdit(repo, tracked).catch((error: unknown) => {
      // The agent must be allowed to fix the file that cannot be read.
      const broken = error instanceof FableError ? error.problems.map(({ path }) => path) : [];
      return tracked.every((path) => broken.includes(path)) ? {} : { refusal: describeError(error) };
    });
  });
}

/** Whether an agent may run a shell command or an MCP tool: not one that lifts its own stops. */
async function preToolHook({
  command: script,
  tool,
  action,
}: Pick<HookInput, 'command' | 'tool' | 'action'>): Promise<HookAnswer> {
  // This runs before every shell command of an agent, and most need no parser.
  const command = /fable/i.test(script?.replace(/[\\"']/g, '') ?? '') ? script : undefined;
  if (command) await loadShell(grammarFiles);
  const found =
    tool?.endsWith(BLOCKER_TOOL) && action === 'resolve' ? 'blocker resolve' : command && personOnlyIn(command);
  const act = found ? `run git fable ${found}` : command && switchesOffSandbox(command) && 'switch off the sandbox';
  return act
    ? {
        refusal: `git fable: only a person may ${act}.\nNext: fix the cause, or tell the person what you need and why, and stop.`,
      }
    : {};
}

/** Answers for each folder that the agent has open, until one refuses. If none of them is there, for the hook's own. */
export async function answerHook(event: HookEvent, input: HookInput): Promise<HookAnswer> {
  if (event === 'pre-tool') return preToolHook(input);
  if (event === 'stop' ? input.isNotAnEnd : input.files.length === 0) return {};
  const folders = input.folders.filter((folder) => existsSync(folder));
  const notices: string[] = [];
  for (const cwd of folders.length > 0 ? folders : [undefined]) {
    const { refusal, notice } = await (event === 'stop' ? stopHook : preEditHook)({ ...input, cwd });
    if (refusal) return { refusal: folders.length > 1 ? `In ${cwd}:\n${refusal}` : refusal };
    if (notice) notices.push(notice);
  }
  return notices.length > 0 ? { notice: notices.join('\n') } : {};
}
