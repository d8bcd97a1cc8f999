import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseRoutes } from '../../core/config/routes.js';
import type { NamedCheck } from '../../core/model/checks.js';
import { asFableError } from '../../core/model/errors.js';
import type { Policy, Route } from '../../core/model/policy.js';
import type { Outcome } from '../../core/model/records.js';
import { listSome, plural } from '../../core/util/phrases.js';
import { BoundedOutput, joined } from '../../process/bounded-output.js';
import { type CommandResult, notRun } from '../../process/run-command.js';
import type { Workspace } from '../workspace/workspace.js';
import { visitApp } from './app.js';
import { checkRoutes, describeRoute } from './routes.js';

/** The routes, or what is wrong with their file. */
function routesOf(root: string, { routes = [] }: NamedCheck): Route[] | string {
  if (typeof routes !== 'string') return routes;
  if (!statSync(join(root, routes), { throwIfNoEntry: false })?.isFile()) return `${routes} is not there`;
  try {
    return parseRoutes(routes, readFileSync(join(root, routes)));
  } catch (error) {
    return asFableError(error).message;
  }
}

/** Starts the app and asks for its routes. The output is what the app printed, then one line for each route. */
export async function runSmokeCheck(
  workspace: Workspace,
  check: NamedCheck,
  policy: Policy,
): Promise<{ outcome: Outcome; result: CommandResult }> {
  const routes = routesOf(workspace.root, check);
  if (typeof routes === 'string') return { outcome: 'not-started', result: notRun(`could not start: ${routes}`) };
  if (routes.length === 0) return { outcome: 'empty', result: notRun(`was SKIPPED: ${check.routes} has no routes`) };

  const app = { start: check.command, url: check.url, wait: check.wait };
  const visit = await visitApp(workspace, check.name, app, check.timeout ?? policy.timeout, (url, wait, ended) =>
    checkRoutes(url, routes, wait, ended),
  );
  const { value: results = [], problem, result } = visit;
  const output = new BoundedOutput(policy.limits);
  output.add(joined(result.output));
  output.add(Buffer.from(results.map((route) => `${describeRoute(route)}\n`).join('')));
  const failed = results.filter(({ passed }) => !passed).map(({ path, problem: why }) => `${path}: ${why}`);
  const description =
    problem?.text ??
    (failed.length > 0
      ? `failed ${failed.length} of ${plural(routes.length, 'route')} (${listSome(failed)})`
      : `passed ${plural(routes.length, 'route')}`);
  const outcome = problem?.outcome ?? (failed.length > 0 ? 'failed' : 'passed');
  return { outcome, result: { ...result, exitCode: undefined, description, output: output.result() } };
}
