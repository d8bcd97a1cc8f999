import { type CheckFacts, challengesOf, isSigned } from '../../core/gate/index.js';
import { type ChallengeRecord, isIntact, ofKind } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { hasFailed, type TestResult, titleOf } from '../../core/test-reports/report.js';
import { unique } from '../../core/util/collections.js';
import { sha256 } from '../../core/util/digest.js';
import { globMatcher } from '../../core/util/globs.js';
import { clip } from '../../core/util/phrases.js';
import { listFiles } from '../../git/checkout.js';
import { type Draft, stamp } from '../../store/draft.js';
import { FOLDERS } from '../../store/layout.js';
import { type Execution, executeCheck } from '../checks/execute-check.js';
import { keyOf } from '../checks/line-tests.js';
import type { Journal } from '../journal.js';
import { outputArtifact } from '../output.js';
import { Narrower } from '../red/wanted-tests.js';
import type { Tasks } from '../tasks.js';
import type { Step } from '../workspace/workspace.js';
import { type Probed, probed, withOldTests } from './trees.js';

const NAMED_FAILURES = 200;
/** A suite that cannot be narrowed runs again to show what its tests execute only if it is this quick. */
const QUICK_MS = 5000;

const failedIn = ({ tests = [] }: Execution): TestResult[] => tests.filter(hasFailed);

/** The further runs of a test check, on other files than the target's. None counts against the target. */
export class Challenges {
  constructor(
    private readonly journal: Journal,
    private readonly tasks: Tasks,
    private readonly check: CheckFacts,
    private readonly rerun: boolean,
  ) {}

  /** Runs the base's own tests on the new code, and notes what they execute of it. */
  async refactor(paths: readonly string[]): Promise<void> {
    const { current, facts } = this.journal;
    if (this.isDone('refactor')) return;
    const plain = await withOldTests(current, facts.policy);
    const probes = await probed(current, plain, paths);
    const known = new Set(this.check.results.flatMap(({ record }) => record.check?.failed ?? []));
    const newFailures = (execution: Execution): TestResult[] =>
      failedIn(execution).filter((test) => !known.has(keyOf(test)));
    const hasPassed = (execution: Execution): boolean =>
      execution.tests !== undefined && newFailures(execution).length === 0;
    let first: Execution | undefined;
    await this.run("with the base's tests", 'target', probes.tree, this.check.command, (execution) => {
      first = execution;
      // With the same tests, the run on the target has shown that they pass.
      if (!hasPassed(execution) && plain !== facts.change.target.tree) return undefined;
      return this.draft('refactor', execution, execution.tests ? 'passed' : 'void', [], probes);
    });
    if (!first || hasPassed(first) || plain === facts.change.target.tree) return;
    // A probe can fail a test that reads source text, so the verdict comes from a run with none.
    await this.run("with the base's tests and no probes", 'target', plain, this.check.command, (execution) => {
      const outcome = hasPassed(execution)
        ? first?.tests
          ? 'passed'
          : 'void'
        : execution.outcome === 'failed'
          ? 'failed'
          : 'void';
      return this.draft('refactor', execution, outcome, newFailures(execution), probes);
    });
  }

  /** Notes what some tests execute of the changed code. */
  async reach(paths: readonly string[], tests: readonly TestResult[], all: readonly TestResult[]): Promise<void> {
    const { current, facts } = this.journal;
    if (this.isDone('reach')) return;
    const isQuick =
      tests.length === all.length || this.check.results.some(({ record }) => (record.durationMs ?? 0) < QUICK_MS);
    const command = (await this.narrowed(tests, all)) ?? (isQuick ? this.check.command : undefined);
    const probes = command && (await probed(current, facts.change.target.tree, paths));
    if (!probes || probes.probes.length === 0) return;
    await this.run('with probes', 'target', probes.tree, command, (execution) =>
      this.draft(
        'reach',
        execution,
        execution.tests?.some(({ status }) => status === 'passed') ? 'passed' : 'void',
        [],
        probes,
      ),
    );
  }

  /** The keys of the tests that fail on the base as it is. The whole suite runs there only if one of `tests` fails alone. */
  async failuresAtBase(tests: readonly TestResult[], all: readonly TestResult[]): Promise<string[]> {
    const { baseTree } = this.journal.current.position;
    const recorded = await this.recordedAtBase();
    if (recorded || !baseTree) return recorded ?? [];
    let failed = tests.map(keyOf);
    const look = (execution: Execution): undefined => {
      failed = failedIn(execution).map(keyOf);
    };
    const command = await this.narrowed(tests, all);
    if (command) await this.run('', 'base', baseTree, command, look);
    if (!tests.some((test) => failed.includes(keyOf(test)))) return [];
    failed = [];
    await this.run('', 'base', baseTree, this.check.command, (execution) => {
      look(execution);
      return this.draft(
        'base',
        execution,
        !execution.tests ? 'void' : failed.length > 0 ? 'failed' : 'passed',
        failedIn(execution),
      );
    });
    return failed;
  }

  private async recordedAtBase(): Promise<string[] | undefined> {
    const { current, made, recorder } = this.journal;
    const { store, change, options } = current;
    const stored =
      this.rerun || recorder.signs || options.ciRunNames
        ? []
        : (await store.load([FOLDERS.content(change.baseContent ?? '')])).records;
    const own = ofKind([...made, ...stored], 'challenge').filter(
      ({ record }) => record.challenge === 'base' && record.check === this.check.digest && record.outcome !== 'void',
    );
    return own.length > 0 ? unique(own.filter(isIntact).flatMap(({ record }) => record.failed)) : undefined;
  }

  private isDone(sort: ChallengeRecord['challenge']): boolean {
    const { facts, opened, recorder } = this.journal;
    const counts = challengesOf(facts, sort, this.check.digest).filter(
      (stored) => isIntact(stored) && (!recorder.signs || isSigned(opened, stored)),
    );
    return !this.rerun && counts.some(({ record }) => record.outcome !== 'void' || sort === 'reach');
  }

  private async narrowed(tests: readonly TestResult[], all: readonly TestResult[]): Promise<string | undefined> {
    const { current, facts } = this.journal;
    const isTest = globMatcher(facts.policy.tests);
    const files = (await listFiles(current.repo.git, facts.change.target.tree)).map(({ name }) => name).filter(isTest);
    const edited = facts.change.changedFiles.flatMap(({ path, now }) => (now && isTest(path) ? [path] : []));
    return new Narrower(current, this.check, { all: files, edited }, all.length).commandFor(tests);
  }

  private async run(
    how: string,
    where: Step['where'],
    tree: string,
    command: string,
    toDraft: (execution: Execution) => Promise<Draft<ChallengeRecord>> | undefined,
  ): Promise<void> {
    const check = { ...this.check, command, name: where === 'base' ? this.check.name : `${this.check.name} (${how})` };
    await this.tasks.runJob(
      { where, tree },
      {
        name: check.name,
        paths: check.paths,
        execute: (workspace) => executeCheck(workspace, check, this.journal.facts.policy),
        async drafts({ execution }) {
          const draft = await toDraft(execution);
          return draft ? [draft] : [];
        },
      },
    );
  }

  private draft(
    challenge: ChallengeRecord['challenge'],
    { explanation, result }: Execution,
    outcome: ChallengeRecord['outcome'],
    failed: readonly TestResult[],
    probed?: Probed,
  ): Promise<Draft<ChallengeRecord>> {
    const { recorder, facts } = this.journal;
    const probes = (probed?.probes ?? []).map((probe) => ({
      ...probe,
      key: sha256(`${probe.path}\0${probe.number}`).slice(0, 12),
    }));
    const byKey = (text: (probe: (typeof probes)[number]) => string): Record<string, string> =>
      Object.fromEntries(probes.map((probe) => [probe.key, text(probe)]));
    return recorder.draft<ChallengeRecord>(
      {
        kind: 'challenge',
        ...stamp(),
        head: headOf(facts.change.target),
        base: facts.change.baseContent ?? '',
        challenge,
        check: this.check.digest,
        outcome,
        failed: unique(failed.map(keyOf)),
        probes: probes.map((probe) => ({
          key: probe.key,
          isFunction: probe.functionName !== undefined,
          ran: probed?.hasFired(probe) === true,
        })),
      },
      {
        check: this.check.name,
        explanation,
        tests: Object.fromEntries(
          failed.slice(0, NAMED_FAILURES).map((test) => [keyOf(test), clip(titleOf(test), 300)]),
        ),
        files: byKey(({ path }) => path),
        messages: byKey(({ path, functionName }) => (functionName ? `${clip(functionName, 80)} in ${path}` : path)),
      },
      [outputArtifact(result.output)],
    );
  }
}
