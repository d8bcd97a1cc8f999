import type { Case } from '../change/case.js';
import { factsOf } from '../core/gate/index.js';
import type { FableError } from '../core/model/errors.js';
import { FABLE_DIR, isFablePath, MAP_PATH } from '../core/model/paths.js';
import { criteriaOf } from '../core/model/plan.js';
import type { MappedTest } from '../core/model/test-map.js';
import { isAt, parseAddress } from '../core/plan/ids.js';
import type { Annotation } from '../core/render/github-checks.js';
import { LIMITS } from '../core/util/limits.js';

/** An annotation for each place in `.fable/` that an error is about. */
export function problemsIn({ problems }: FableError): Annotation[] {
  return problems
    .filter(({ path }) => isFablePath(path))
    .map(({ path, lineNumber = 1, message }) => ({ path, line: lineNumber, title: 'Malformed', message }));
}

/** Whether a test's name is in its file, or anywhere in the tree. This is used when no run can say. */
async function isInTree({ repo, change }: Case, { name, file }: MappedTest): Promise<boolean> {
  const own = name.split(/ > |::/).at(-1) ?? name;
  const paths = file ? [`:(literal)${file}`] : [`:(exclude)${FABLE_DIR}`];
  return (await repo.git.attempt(['grep', '--quiet', '--fixed-strings', '-e', own, change.target.tree, '--', ...paths]))
    .ok;
}

/** The map's entries that name no test. A key may name a criterion of another repository's plan, so only its entries are judged. */
export async function mapProblems(current: Case): Promise<Annotation[]> {
  const { repo, change } = current;
  const facts = factsOf(current);
  const entry = await repo.objects.entryAt(change.target.tree, MAP_PATH);
  const lines = entry ? (await repo.objects.blob(entry.oid, LIMITS.jsonFileBytes)).toString().split('\n') : [];
  const problem = (mark: string, message: string): Annotation => ({
    path: MAP_PATH,
    line: lines.findIndex((line) => line.includes(JSON.stringify(mark))) + 1 || 1,
    title: 'The map',
    message,
  });
  const criteria = criteriaOf(change.plans);
  const byCheck = facts.checks.filter(({ type }) => type === 'test').map(({ results }) => results);
  const runs = new Set(byCheck.length > 0 && byCheck.every((results) => results.length > 0) ? byCheck.flat() : []);

  const problems: Annotation[] = [];
  const complain = (ref: string, { name, file }: MappedTest): number =>
    problems.push(problem(name, `${ref} names the test "${name}"${file ? ` in ${file}` : ''}, which does not exist.`));
  for (const { criterion, ref, mapping, mappingDigest, testResults } of facts.criteria.values()) {
    const seen = testResults.filter(({ run, tests }) => runs.has(run) && tests.mapping === mappingDigest);
    const wasTallied = runs.size > 0 && criterion.types.includes('test');
    for (const [index, entry] of mapping.entries.entries()) {
      const exists = wasTallied
        ? seen.some(({ tests }) => tests.rowsRun?.includes(index) || tests.rowsSkipped?.includes(index))
        : await isInTree(current, entry);
      if (!exists) complain(ref, entry);
    }
  }
  for (const [key, { tests = [] }] of Object.entries(change.map)) {
    const address = parseAddress(key);
    if (address && criteria.some((criterion) => isAt(address, criterion))) continue;
    for (const entry of tests) if (!(await isInTree(current, entry))) complain(key, entry);
  }
  return problems;
}
