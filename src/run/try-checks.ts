import { checksOf, isSkipped, neededBy } from '../core/model/checks.js';
import { CONFIG_PATH } from '../core/model/paths.js';
import type { Policy } from '../core/model/policy.js';
import { hasFailed, totalsOf } from '../core/test-reports/report.js';
import type { Repo } from '../git/repo.js';
import { redactorFor } from '../store/recorder.js';
import { type Execution, excerptOf } from './checks/execute-check.js';
import { checkJob } from './jobs.js';
import { runInLanes } from './lanes.js';
import { textOf } from './output.js';
import { Runner } from './runner.js';
import { Sandbox } from './sandbox/sandbox.js';
import type { Watcher } from './watcher.js';
import { WorkspacePool } from './workspace/pool.js';
import { redacting } from './workspaces.js';

export interface TriedCheck {
  name: string;
  passed: boolean;
  /** How many tests ran, and how many more were skipped. Null for a check that gave no report. */
  tests: number | null;
  skipped: number | null;
  /** The rest of a sentence that starts with "it". */
  explanation: string;
  /** What to edit, if it did not pass. */
  advice: string | null;
}

const NO_CONNECTION =
  /ECONNREFUSED|connection refused|could not connect|connection to server|can't (?:connect|reach)|could not translate host/i;
const NO_VARIABLE = /environment variable|ImproperlyConfigured|os\.environ|\benv(?:ironment)? var/i;
const NO_PACKAGE = /No module named|Cannot find (?:module|package)|not found\)|unrecognized arguments/;

function adviceOn(name: string, { advice, unmetNeed, explanation, tests = [], result, outcome }: Execution): string {
  const said = [explanation, textOf(result.output), ...tests.map(({ message }) => message)].join('\n');
  const edit = (key: string): string => `"${key}" in ${CONFIG_PATH}`;
  if (unmetNeed) return `Fix the check ${unmetNeed} first`;
  if (advice) return advice;
  if (outcome === 'changed-files')
    return `Let git ignore those files, or stop ${edit(`checks.${name}.command`)} from editing them`;
  if (explanation.includes('because setup ')) return `Fix ${edit('setup')}`;
  if (NO_CONNECTION.test(said))
    return `It seems to need a server. Add one to ${edit('services')}, and name it in the check's "needs"`;
  if (NO_VARIABLE.test(said))
    return `It seems to need a variable. Set that in ${edit(`checks.${name}.command`)}, or add the file that has it to "ignoredFiles"`;
  if (NO_PACKAGE.test(said)) return `It seems to lack a package or a program. Let ${edit('setup')} install that`;
  return tests.some(hasFailed)
    ? `If they pass when you run them yourself, give ${edit(`checks.${name}.command`)} what your own command has. Otherwise fix them`
    : `Fix what it complains of, or edit or remove ${edit(`checks.${name}`)}`;
}

/** Runs each check once in the workspace that `verify` will use, and records nothing. */
export async function tryChecks(
  repo: Repo,
  policy: Policy,
  tree: string,
  head: string | undefined,
  given: Watcher,
): Promise<TriedCheck[]> {
  const secrets = { redactor: redactorFor(repo) };
  const watcher = { ...given, ...redacting(given, secrets) };
  const pool = new WorkspacePool(repo, policy, watcher, new Sandbox(repo, [], {}), {
    fresh: false,
    ignoredFiles: [],
    onOpen(root) {
      secrets.redactor = secrets.redactor.withCheckout(root);
    },
  });
  const runner = new Runner(repo, policy, { tree, heads: { target: head, base: undefined } }, pool, watcher);
  const tried: TriedCheck[] = [];
  const tasks = checksOf(policy)
    .filter((check) => !isSkipped(check))
    .map((check) => {
      const [{ name }, job] = [check, checkJob(policy, check)];
      const run = async (): Promise<void> => {
        await runner.run({ where: 'target', tree, use: { kind: 'own', of: name } }, job, async ({ execution }) => {
          const [passed, totals] = [execution.outcome === 'passed', execution.tests && totalsOf(execution.tests)];
          const explanation = await secrets.redactor.text(execution.explanation);
          const tests = totals ? totals.passed + totals.failed + totals.flaky : null;
          if (execution.outcome !== 'interrupted')
            tried.push({
              name,
              passed,
              tests,
              skipped: totals?.skipped ?? null,
              explanation,
              advice: passed ? null : adviceOn(name, execution),
            });
          return { summary: explanation, ok: passed, excerpt: excerptOf(execution) };
        });
      };
      return { ...job, after: neededBy(policy, check).checks, run };
    });
  await runInLanes(tasks, 1, true).finally(() => runner.close());
  return tried;
}
