// Most edits of a workflow raise a version or add a step. Neither makes a passing run mean less.

import { actionOf, dataOf } from '../analysis/data-files.js';
import type { ReadEdit } from '../analysis/sources.js';
import { tableOf } from '../toolchains/common/tables.js';

/** What new parts of a workflow must not have: more rights, or more secrets. */
const GAINS_ACCESS = /\bsecrets\b(?!\.GITHUB_TOKEN)|pull_request_target|workflow_run|"write(?:-all)?"|"environment"/;
/** What a step that comes before others must not do, because it would change what those run on. */
const ALTERS_LATER_STEPS =
  /\b(?:rm|mv|cp|ln|tee|patch|truncate|chmod|alias|(?:sed|perl)\s+-\w*i|git\s+(?:checkout|switch|apply|reset|restore|revert|stash|rm|merge|pull|clean)|pkg set)\b|GITHUB_(?:ENV|PATH)|(?<![-=\d])>|--(?:write|fix|update\w*)\b|\s-u\b|actions\/(?:checkout|download-artifact|github-script)/;
/** Keys that only describe, or that choose the versions of tools and systems. */
const FREE_KEY =
  /^(?:name|run-name|[\w-]*version|toolchain|runs-on|timeout-minutes|fail-fast|concurrency|cache|persist-credentials|fetch-depth)$/;
const VERSION = /^(?:v?\d[\w.*-]*|lts\/\S+|latest|stable|oldstable|(?:ubuntu|macos|windows)-[\w.-]+|pypy[\d.-]*)$/i;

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

/** Whether a GitHub workflow still does all that it did, on the same files, with no further rights. */
export async function weakensNothing({ path, before, after }: ReadEdit): Promise<boolean> {
  if (after === undefined || !/^\.(?:github|gitea|forgejo)\/.*\.ya?ml$/.test(path)) return false;
  const now = await dataOf(path, after);
  try {
    if (before === undefined) return path.includes('/workflows/') && now !== undefined && isSafeAddition(now);
    const old = await dataOf(path, before);
    // A workflow with secrets or rights, such as a release, must not start on more events either.
    const startsAnew = JSON.stringify(tableOf(old).on) !== JSON.stringify(tableOf(now).on);
    return hasOnlyGrown('', old, now) && !(startsAnew && !isSafeAddition(now));
  } catch (error) {
    if (error instanceof RangeError || error instanceof TypeError) return false;
    throw error;
  }
}
