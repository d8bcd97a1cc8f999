// Every JSON verdict that a test reads is also compared with tests/fixtures/verdicts/, without its prose and its random ids.
// So a change of the gate shows up even in a field that the test does not assert on.
// FABLE_UPDATE_VERDICTS=1 rewrites the verdicts of the tests that it runs. A test with no pinned verdict is not compared.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { afterAll, afterEach, beforeEach, expect } from 'vitest';

const isUpdate = Boolean(process.env.FABLE_UPDATE_VERDICTS);
let seen = [];

export function noteVerdict(value) {
  if (value.criteria && value.reasons) seen.push(structuredClone(value));
}

/** `a=1 b c=[x,y]`: a field that is true has only its name, and one that is empty is left out. */
function fields(values) {
  return Object.entries(values)
    .filter(([, value]) => value && value.length !== 0)
    .map(([name, value]) => (value === true ? name : `${name}=${Array.isArray(value) ? `[${value}]` : value}`))
    .join(' ');
}

const kindOf = (id) => id?.slice(0, 2);
const commandsIn = (next) => [...(next ?? '').matchAll(/git fable ([a-z-]+)/g)].map(([, command]) => command);

function lineRow({ ref, plan, line_hash, status, state, waived, unchanged, red, tests, repositories, ...line }) {
  return `line ${ref} ${state} ${fields({
    plan,
    hash: line_hash.slice(0, 6),
    needs: line.evidence_required,
    status,
    waived,
    unchanged,
    red,
    tests: tests.length,
    evidence: line.evidence.length,
    before: line.before.length,
    proof: line.proof.map(({ id: _, ...proof }) => Object.values(proof).join('/')),
    repositories: repositories?.map(({ repository, state }) => `${repository}/${state}`),
  })}`;
}

/** `label` numbers commits and trees in the order that the test met them. */
function rowsOf(verdict, label) {
  const { commit, content, base, base_ref, uncommitted, nothing_to_prove, fix_loop: loop } = verdict;
  return [
    `${verdict.verdict} ${verdict.passing_criteria}/${verdict.total_criteria} ${fields({
      commit: label(commit),
      content: label(content),
      base: label(base),
      base_ref: base_ref?.replace(/^[0-9a-f]{7,}$/, 'revision'),
      uncommitted,
      nothing_to_prove,
      plans: verdict.plans.map(({ slug, risk }) => [slug, risk].filter(Boolean).join('/')),
      missing: verdict.missing_evidence.map(({ id, types }) => `${id}/${types.join('+')}`),
      blockers: verdict.blockers.length,
      notes: verdict.notes.length,
      attempts: loop && `${loop.attempts}/${loop.limit}`,
      next: commandsIn(verdict.next),
    })}`,
    ...verdict.criteria.map(lineRow),
    ...verdict.landed.map(({ plan, id, state, touched }) => `landed ${plan}/${id} ${state} ${fields({ touched })}`),
    ...[...verdict.checks, ...verdict.guards].map(
      ({ name, state, evidence }) => `check ${name} ${state} ${fields({ by: kindOf(evidence) })}`,
    ),
    ...verdict.findings.map(
      ({ rule, file, line, approval }) => `finding ${rule} ${file}:${line} ${fields({ by: kindOf(approval) })}`,
    ),
    ...verdict.reviews.map(({ subject, verdict }) => `review ${subject} ${verdict}`),
    ...verdict.approvals.map(({ kind, signed_by }) => `approval ${kind} ${fields({ signed_by })}`),
    ...verdict.reasons.map(
      ({ code, scenario, awaits_signer, next }) =>
        `reason ${code} ${fields({ scenario, awaits_signer, next: commandsIn(next) })}`,
    ),
  ].map((row) => row.trimEnd());
}

function summaryOf(verdicts) {
  const ids = [];
  const label = (id) => id && `#${ids.indexOf(id) + 1 || ids.push(id)}`;
  return verdicts.map((verdict) => rowsOf(verdict, label).slice(0, 60).join(' | '));
}

export function pinVerdicts() {
  const name = relative('tests', expect.getState().testPath).replace(/\.test\.ts$/, '.json');
  const file = resolve('tests/fixtures/verdicts', name);
  const pinned = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  const titlesIn = (suite) => suite.tasks.flatMap((task) => (task.tasks ? titlesIn(task) : [task.fullTestName]));
  let titles = [];

  beforeEach(({ task }) => {
    seen = [];
    titles = titlesIn(task.file);
  });
  afterEach(({ task }) => {
    if (task.result?.state !== 'pass') return;
    if (isUpdate) pinned[task.fullTestName] = summaryOf(seen);
    else if (pinned[task.fullTestName]) expect(summaryOf(seen), file).toEqual(pinned[task.fullTestName]);
  });
  afterAll(() => {
    if (!isUpdate) return;
    const kept = titles.filter((title) => pinned[title]?.length).map((title) => [title, pinned[title]]);
    if (kept.length === 0) return rmSync(file, { force: true });
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${JSON.stringify(Object.fromEntries(kept), null, 1)}\n`);
  });
}
