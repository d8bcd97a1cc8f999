import { parseRoutes } from '../../core/config/routes.js';
import { badInput } from '../../core/model/errors.js';
import { LIMITS } from '../../core/util/limits.js';
import { clip } from '../../core/util/phrases.js';
import type { Where } from '../../process/paths.js';
import { readUserFile } from '../../process/user-file.js';
import { checkRoutes, type RouteResult } from '../../run/app/routes.js';
import { redactorFor } from '../../store/recorder.js';

export interface SmokeOptions extends Where {
  url: string;
  /** A JSON file of routes. */
  routes?: string | undefined;
  /** How many seconds the app may take to answer. Default: 10. */
  wait?: number | undefined;
}

export interface SmokeResult {
  status: 'PASS' | 'FAIL' | 'SKIPPED';
  passed: boolean;
  routes: RouteResult[];
}

/** Asks a running app for each route. It records nothing, and needs no repository. */
export async function smoke(options: SmokeOptions): Promise<SmokeResult> {
  const { url, routes: file, wait = 10 } = options;
  if (!/^https?:\/\/[^\s?#]+$/i.test(url) || !URL.canParse(url)) {
    const usage = 'git fable smoke --url http://localhost:3000 --routes <file>';
    throw badInput(`"${clip(url, 80)}" is not an http or https URL without a query.`, usage);
  }
  const routes =
    file === undefined ? [] : parseRoutes(file, readUserFile(options, file, { mostBytes: LIMITS.jsonFileBytes }));
  const redactor = redactorFor(undefined);
  const results = await checkRoutes(url, routes, wait);
  for (const result of results) result.problem &&= await redactor.text(result.problem);
  const status = routes.length === 0 ? 'SKIPPED' : results.every(({ passed }) => passed) ? 'PASS' : 'FAIL';
  return { status, passed: status === 'PASS', routes: results };
}
