import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { loadChange, locateChange } from '../../change/load-change.js';
import { loadTestMap } from '../../core/config/test-map.js';
import { badInput, FableError } from '../../core/model/errors.js';
import { FABLE_DIR, PLANS_DIR } from '../../core/model/paths.js';
import { criteriaOf, type PlanCriterion } from '../../core/model/plan.js';
import type { TestMap } from '../../core/model/test-map.js';
import { criterionMappings } from '../../core/plan/criterion-mappings.js';
import { criterionNamer } from '../../core/plan/ids.js';
import { planError, scanPlan } from '../../core/plan/parse.js';
import { type CriteriaResult, mapCriteria } from '../../core/test-reports/criteria.js';
import { type ReportFile, readReports } from '../../core/test-reports/read.js';
import { LIMITS } from '../../core/util/limits.js';
import { Repo, using } from '../../git/repo.js';
import { cwdOf, type Where } from '../../process/paths.js';
import { readUserFile } from '../../process/user-file.js';
import { findFiles } from '../../run/checks/report-files.js';

export interface CriteriaOptions extends Where {
  /** Files or globs. */
  reports: readonly string[];
  /** A plan file. Default: the change's open criteria, or with none the ids that the tests carry. */
  plan?: string | undefined;
  /** Every test file that the map, or the plan's Test Plan table, names must be seen in a report. */
  requireTestFiles?: boolean | undefined;
}

interface PlanCriteria {
  all: PlanCriterion[];
  open: PlanCriterion[];
  map: TestMap;
}

const RUN_AGAIN = 'run the tests again with a reporter that git fable reads (git fable help toolchains)';

function readFile(cwd: string, name: string, mostBytes: number): Buffer {
  const next = 'git fable criteria --report <file> [--plan <file>]';
  return readUserFile({ cwd }, name, { mostBytes, next, mayBePipe: true });
}

async function reportFiles(cwd: string, patterns: readonly string[]): Promise<ReportFile[]> {
  const names = new Map<string, { name: string; glob: string }>();
  for (const pattern of patterns) {
    const matches = existsSync(resolve(cwd, pattern)) ? [] : await findFiles(cwd, pattern);
    for (const name of matches.length > 0 ? matches : [pattern]) names.set(resolve(cwd, name), { name, glob: pattern });
  }
  return [...names.values()].map(({ name, glob }) => ({ name, glob, bytes: readFile(cwd, name, LIMITS.reportBytes) }));
}

/** The maps of the nearest `.fable/` at or above a folder. */
async function mapAbove(folder: string): Promise<TestMap> {
  const has = (path: string): boolean => existsSync(join(folder, path));
  if (!has(FABLE_DIR)) return dirname(folder) === folder || has('.git') ? {} : mapAbove(dirname(folder));
  return loadTestMap(has(PLANS_DIR) ? readdirSync(join(folder, PLANS_DIR)) : [], async (path) =>
    has(path) ? readFile(folder, path, LIMITS.jsonFileBytes) : undefined,
  );
}

async function fromPlanFile(cwd: string, path: string): Promise<PlanCriteria> {
  const bytes = readFile(cwd, path, LIMITS.planBytes);
  const { plan, problems } = scanPlan(basename(path), bytes);
  if (problems.length > 0) throw planError(path, problems);
  if (plan.lines.length === 0) throw planError(path, [{ lineNumber: 1, message: 'it has no acceptance criterion' }]);
  const map = await mapAbove(dirname(resolve(cwd, path)));
  return { all: plan.lines, open: plan.lines, map };
}

async function fromChange(cwd: string): Promise<PlanCriteria | undefined> {
  const repo = await Repo.find(cwd).catch(() => undefined);
  if (repo?.places.root === undefined) return undefined;
  const { plans, openCriteria, map } = await using(repo, async () =>
    loadChange(await locateChange(repo, {}, 'discard')),
  );
  return openCriteria.length === 0 ? undefined : { all: criteriaOf(plans), open: openCriteria, map };
}

/** Maps the tests of reports to criteria. It records nothing, and needs no repository. */
export async function criteria(options: CriteriaOptions): Promise<CriteriaResult> {
  const cwd = cwdOf(options);
  if (options.reports.length === 0) throw badInput('No report is named.', 'git fable criteria --report <file>');
  const set = readReports(await reportFiles(cwd, options.reports));
  if (set.problems.length > 0)
    throw new FableError(
      'bad-report',
      set.problems
        .slice(0, 10)
        .map((problem) => `${problem}.`)
        .join('\n'),
      RUN_AGAIN,
    );

  const source = await (options.plan === undefined ? fromChange(cwd) : fromPlanFile(cwd, options.plan));
  if (!source) return mapCriteria(set, undefined, []);
  const { all, open, map } = source;
  const [mappingOf, nameOf] = [criterionMappings(map, all, () => true), criterionNamer(all)];
  const wanted = open
    .filter(({ types }) => types.includes('test'))
    .map((criterion) => {
      const mapping = mappingOf(criterion);
      const tabled = options.plan === undefined ? [] : (criterion.hints ?? []);
      const named = [...mapping.entries, ...tabled].flatMap(({ file }) => file ?? []);
      return { criterion, ref: nameOf(criterion), mapping, requiredFiles: options.requireTestFiles ? named : [] };
    });
  return mapCriteria(set, wanted, [...new Set(all.map(({ plan }) => plan))]);
}
