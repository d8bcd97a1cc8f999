// Most edits of a workflow raise a version, add a step or rearrange its jobs. None of that makes a passing run mean less.

import { actionOf, dataOf, WORKFLOW } from '../analysis/data-files.js';
import type { ReadEdit } from '../analysis/sources.js';
import { tableOf } from '../toolchains/common/tables.js';
import { canonicalJson } from '../util/digest.js';
import { folderOf } from '../util/source-text.js';

/** What new parts of a workflow must not have: more rights, or more secrets. */
const GAINS_ACCESS = /\bsecrets\b(?!\.GITHUB_TOKEN)|pull_request_target|workflow_run|"write(?:-all)?"|"environment"/;
/** What a step that comes before others must not do, because it would change what those run on. */
const ALTERS_LATER_STEPS =
  /(?:(?<!--)\b|\\[nt])(?:rm|mv|cp|ln|tee|patch|truncate|chmod|alias|(?:sed|perl)\s+-\w*i|git\s+(?:checkout|switch|apply|reset|restore|revert|stash|rm|merge|pull|clean)|pkg set)\b|GITHUB_(?:ENV|PATH)|(?<![-=\d])>|--(?:write|fix|update\w*)\b|\s-u\b|actions\/(?:checkout|download-artifact|github-script)/;
/** Keys that only describe, or that choose the versions of tools and systems. */
const FREE_KEY =
  /^(?:name|run-name|[\w-]*version|toolchain|runs-on|timeout-minutes|fail-fast|concurrency|(?:enable-|prune-)?cache|persist-credentials|fetch-depth)$/;
const VERSION = /^(?:v?\d[\w.*-]*|lts\/\S+|latest|stable|oldstable|(?:ubuntu|macos|windows)-[\w.-]+|pypy[\d.-]*)$/i;
/** A program with plain arguments. Unlike `cd` or `exit`, it leaves the shell as it was. */
const PLAIN_COMMAND =
  /^(?:np[mx]|pnpm|yarn|bun|node|make|cargo|go|uv|poetry|python3?|pip|pytest|tox|ruff|mypy|\.\/[\w./-]+)(?: [\w ./:=@,-]*)?$/;
const RUNS_TESTS = /(?:\b|py|vi)(?:tests?|specs?|jest|mocha|e2e|tox|fable)\b/;
const JUDGES = new RegExp(`${RUNS_TESTS.source}|\\b(?:(?:es)?lint|(?:type)?check|vet|clippy|mypy|ruff)\\b`);
const PREPARES = /\b(?:i|install|add|ci|sync|build|generate|prepare|setup|fix|format|publish|deploy|release)\b/;

const isSafeAddition = (value: unknown): boolean => !GAINS_ACCESS.test(JSON.stringify(value) ?? '');

/** A workflow's events with their filters, however they are written. */
const eventsOf = (on: unknown): Record<string, unknown> =>
  typeof on === 'string' || Array.isArray(on) ? Object.fromEntries([on].flat().map((name) => [name, ''])) : tableOf(on);

/** Each old event is still there, with the same filter or none. */
function runsAsOften(before: unknown, after: unknown): boolean {
  const [had, has] = [eventsOf(before), eventsOf(after)];
  const isKept = (name: string): boolean =>
    JSON.stringify(had[name]) === JSON.stringify(has[name]) || (!has[name] && Object.hasOwn(has, name));
  return Object.keys({ ...had, ...has }).every((name) =>
    Object.hasOwn(had, name) ? isKept(name) : isSafeAddition([name, has[name]]),
  );
}

function hasOnlyGrown(key: string, before: unknown, after: unknown): boolean {
  if (key === 'on') return runsAsOften(before, after);
  if (key === 'continue-on-error' && after === undefined) return true;
  if (FREE_KEY.test(key))
    return after === undefined || isSafeAddition(after) || JSON.stringify(before) === JSON.stringify(after);
  if (typeof before === 'string' && typeof after === 'string')
    return (
      before === after ||
      (key === 'uses' && actionOf(before) === actionOf(after)) ||
      (key === 'matrix' && VERSION.test(before) && VERSION.test(after))
    );
  if (Array.isArray(before) && Array.isArray(after)) {
    if (key === 'matrix' && after.length > 0 && [...before, ...after].every((item) => VERSION.test(String(item))))
      return true;
    let at = 0;
    for (const item of after) {
      if (at < before.length && hasOnlyGrown(key, before[at], item)) at++;
      else if (!/^(?:steps|matrix)$/.test(key) || !isSafeAddition(item)) return false;
      else if (key === 'steps' && at < before.length && ALTERS_LATER_STEPS.test(JSON.stringify(item))) return false;
    }
    return at === before.length;
  }
  if (typeof before !== 'object' || typeof after !== 'object' || Array.isArray(before) || Array.isArray(after))
    return false;
  const [had, has] = [tableOf(before), tableOf(after)];
  return [...new Set([...Object.keys(had), ...Object.keys(has)])].every((name) => {
    const inner = key === 'matrix' && name !== 'exclude' && !FREE_KEY.test(name) ? key : name;
    if (Object.hasOwn(had, name) || FREE_KEY.test(name))
      return hasOnlyGrown(key === 'jobs' ? 'job' : inner, had[name], has[name]);
    return (key === 'jobs' || name === 'permissions') && isSafeAddition([name, has[name]]);
  });
}

type Table = Record<string, unknown>;
interface Job {
  path: string;
  id: string;
  whole: Table;
  /** Its workflow, without the jobs. */
  head: Table;
  /** All else that decides when and how its steps run. */
  setting: string;
  needs: unknown[];
  steps: Step[];
}
interface Step {
  text: string;
  /** It only judges, and so prepares nothing for another step that does. */
  isCheck: boolean;
  runsTests: boolean;
}

const headOf = (workflow: unknown): Table => ({ ...tableOf(workflow), jobs: '' });

function jobsOf(path: string, workflow: unknown): Job[] {
  const head = headOf(workflow);
  return Object.entries(tableOf(tableOf(workflow).jobs)).map(([id, job]) => {
    const { name, 'timeout-minutes': _, needs = [], steps: written, ...setting } = tableOf(job);
    // Only there is it known that a step stops at its first failing line.
    const stops =
      /^(?:ubuntu|macos)-/.test(String(setting['runs-on'])) && !JSON.stringify([head, job]).includes('"shell"');
    const steps = [written].flat().flatMap((step): Step[] => {
      const { name, uses = '', run = '', ...rest } = tableOf(step);
      const text = String(run).trim();
      const commands = text.split(text.includes('\n') ? /\n+/ : ' && ');
      const splits = stops && Object.keys(rest).length === 0 && commands.every((one) => PLAIN_COMMAND.test(one));
      return (splits ? commands : [text]).map((run) => ({
        text: canonicalJson([rest, run, actionOf(String(uses))]),
        isCheck:
          !rest.id &&
          PLAIN_COMMAND.test(run) &&
          JUDGES.test(run) &&
          !PREPARES.test(run) &&
          !ALTERS_LATER_STEPS.test(run),
        runsTests: RUNS_TESTS.test(`${run} ${uses}`),
      }));
    });
    return { path, id, whole: tableOf(job), head, setting: canonicalJson(setting), needs: [needs].flat(), steps };
  });
}

/** Where a job runs an old step after the same steps as before, or -1. Other checks may come and go before a check. */
function placeOf({ steps }: Job, index: number, job: Job): number {
  const wanted = steps
    .slice(0, index + 1)
    .filter(({ isCheck }, at) => at === index || !isCheck || !steps[index]?.isCheck);
  for (const [at, { text, isCheck }] of job.steps.entries()) {
    if (text === wanted[0]?.text) wanted.shift();
    else if (!isCheck) break;
    if (wanted.length === 0) return at;
  }
  return -1;
}

/** A workflow with secrets or rights, such as a release, must not start on more events either. */
const isAsStrict = (had: Table, has: Table, content: unknown): boolean =>
  hasOnlyGrown('', had, has) && (JSON.stringify(had.on) === JSON.stringify(has.on) || isSafeAddition([has, content]));
const isNamesake = (old: Job, job: Job): boolean => old.path === job.path && old.id === job.id;
const hasGrown = (old: Job, job: Job): boolean => isNamesake(old, job) && hasOnlyGrown('job', old.whole, job.whole);

/** The place in a job of each step of an old one. Versions must be equal, or a job for another system would do. */
function placesOf(old: Job, job: Job): number[] {
  if (hasGrown(old, job)) return old.steps.map(() => 0);
  const isAlike =
    old.setting === job.setting &&
    // Such a job depends on its name, or on that of its file.
    !/workflow_call|github[._](?:job|workflow_ref)/i.test(JSON.stringify([old.head, old.whole])) &&
    (old.path === job.path || (folderOf(old.path) === folderOf(job.path) && isAsStrict(old.head, job.head, job.whole)));
  return old.steps.map((_, index) => (isAlike ? placeOf(old, index, job) : -1));
}

/** The jobs that lost a step or gained access, once renaming, merging, splitting and moving are seen through. */
function alteredJobs(had: Job[], has: Job[]): Job[] {
  const runs = (job: Job, old: Job, index: number): boolean => (placesOf(old, job)[index] ?? -1) >= 0;
  const neededBy = ({ path, needs }: Job, jobs: Job[]): Job[] =>
    jobs.filter((one) => one.path === path && needs.includes(one.id));
  // A job must wait for the same work, and for no more: it is skipped if what it waits for is.
  const waitsAlike = (old: Job, job: Job): boolean => {
    const [earlier, now] = [neededBy(old, had), neededBy(job, has)];
    const readsByName = /needs(?:\.\w|\[)/.test(JSON.stringify(job.whole));
    const takesOver = (one: Job, from: Job, at: number): boolean =>
      (!readsByName || one.id === from.id) && runs(one, from, at);
    return (
      now.length === job.needs.length &&
      earlier.every((from) => from.steps.every((_, at) => now.some((one) => takesOver(one, from, at)))) &&
      now.every((one) => earlier.some((from) => takesOver(one, from, 0)))
    );
  };
  // A job that changed its system does not stand for the old one and for another's too.
  const isTaken = (job: Job): boolean => had.some((old) => hasGrown(old, job) && old.setting !== job.setting);
  const links = had.flatMap((old) =>
    has
      .filter((job) => isNamesake(old, job) || !isTaken(job))
      .map((job) => ({ old, job, places: placesOf(old, job) }))
      .filter(({ job, places }) => places.some((at) => at >= 0) && waitsAlike(old, job)),
  );
  const isKept = (old: Job): boolean =>
    old.steps.every(({ runsTests }, index) => {
      // A branch rule may require the job by its name, so a job that stays keeps its tests.
      const stays = runsTests && has.find((job) => isNamesake(old, job));
      return links.some((link) => link.old === old && link.places[index] !== -1 && (!stays || link.job === stays));
    });
  const gainsNothing = (job: Job): boolean =>
    isSafeAddition([job.whole, had.some(({ path }) => path === job.path) || job.head]) ||
    job.steps.every((_, at) =>
      links.some((link) => link.job === job && (link.places.includes(at) || hasGrown(link.old, job))),
    );
  return [...had.filter((old) => !isKept(old)), ...has.filter((job) => !gainsNothing(job))];
}

/** The GitHub workflows and actions that still do all that they did, on the same files, with no further rights. */
export async function harmlessWorkflows(edits: readonly ReadEdit[]): Promise<Set<string>> {
  const files = await Promise.all(
    edits
      .filter(({ path }) => /^\.(?:github|gitea|forgejo)\/.*\.ya?ml$/.test(path))
      .map(async (edit) => ({
        ...edit,
        old: await dataOf(edit.path, edit.before ?? ''),
        now: await dataOf(edit.path, edit.after ?? ''),
      })),
  );
  try {
    const workflows = files.filter(({ path }) => WORKFLOW.test(path));
    const [had, has] = [
      workflows.flatMap(({ path, old }) => jobsOf(path, old)),
      workflows.flatMap(({ path, now }) => jobsOf(path, now)),
    ];
    const altered = new Set(alteredJobs(had, has).map(({ path }) => path));
    const harmless = files.filter(({ path, before, after, old, now }) => {
      const isIntact = !altered.has(path) && [...had, ...has].some((job) => job.path === path);
      if (after === undefined) return isIntact;
      if (before === undefined)
        return isIntact || (path.includes('/workflows/') && now !== undefined && isSafeAddition(now));
      return isIntact
        ? isAsStrict(headOf(old), headOf(now), now)
        : typeof now === 'object' && isAsStrict(tableOf(old), tableOf(now), now);
    });
    return new Set(harmless.map(({ path }) => path));
  } catch (error) {
    if (error instanceof RangeError || error instanceof TypeError) return new Set();
    throw error;
  }
}
