import type { CheckFacts } from '../../core/gate/index.js';
import type { ChallengeFindings, ProbeResult } from '../../core/model/challenges.js';
import { type ChallengeRecord, type Details, isIntact, newest, ofKind, type Stored } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { hasFailed, type TestResult, titleOf } from '../../core/test-reports/report.js';
import { digestOf } from '../../core/util/digest.js';
import { globMatcher } from '../../core/util/globs.js';
import { clip } from '../../core/util/phrases.js';
import { listFiles } from '../../git/checkout.js';
import { stamp } from '../../store/draft.js';
import { type Execution, executeCheck } from '../checks/execute-check.js';
import { keyOf } from '../checks/line-tests.js';
import type { Job } from '../jobs.js';
import type { Journal } from '../journal.js';
import { reasonArtifact } from '../output.js';
import { Narrower } from '../red/wanted-tests.js';
import { namesOfTests, stoppedBySandbox, stoppedTests } from '../sandbox/stopped-tests.js';
import type { RunOptions, Tasks } from '../tasks.js';
import type { Step } from '../workspace/workspace.js';
import type { PlacedProbe } from './trees.js';

/** A suite runs whole for a challenge only if it is this quick, or if nothing less will do. */
const QUICK_MS = 5000;
const NAMED_FAILURES = 200;

export const failedIn = ({ tests = [] }: Execution): TestResult[] => tests.filter(hasFailed);

export const namesByKey = (tests: readonly TestResult[]): Record<string, string> =>
  Object.fromEntries(tests.slice(0, NAMED_FAILURES).map((test) => [keyOf(test), clip(titleOf(test), 300)]));

/** What a challenge has found, ready to be recorded. */
export interface Finding {
  fields: Pick<ChallengeFindings, 'outcome'> & Partial<ChallengeFindings>;
  details: Details;
  /** The run that says why, if it failed or gave no result. */
  execution?: Execution | undefined;
}

export const nothingFound = (
  outcome: 'idle' | 'unsupported' | 'void',
  explanation: string,
  execution?: Execution,
): Finding => ({
  fields: { outcome },
  details: { explanation },
  execution,
});

/** The results of some probes, with their paths and names. */
export function probeFindings(
  probes: readonly PlacedProbe[],
  resultOf: (probe: PlacedProbe) => Pick<ProbeResult, 'ran' | 'by' | 'ranInSuite' | 'alone'>,
): { probes: ProbeResult[]; details: Details } {
  const keyed = probes.map((probe) => ({ probe, key: digestOf([probe.path, probe.number]).slice(0, 12) }));
  const nameOf = ({ path, functionName }: PlacedProbe): string =>
    functionName ? `${clip(functionName, 80)} in ${path}` : path;
  return {
    probes: keyed.map(({ probe, key }) => ({
      key,
      kind: probe.kind,
      rows: probe.rows,
      isAdded: probe.isAdded || undefined,
      ...resultOf(probe),
    })),
    details: {
      files: Object.fromEntries(keyed.map(({ probe, key }) => [key, probe.path])),
      messages: Object.fromEntries(
        keyed.flatMap(({ probe, key }) => (probe.kind === 'statement' ? [] : [[key, nameOf(probe)]])),
      ),
    },
  };
}

export interface Attempt {
  /** What is special about it, to follow the check's name. */
  how?: string;
  where?: Step['where'];
  tree: string;
  command: string;
  timeoutSeconds?: number;
  ending?: Job['ending'];
  /** The folder in which its probes leave their marks. */
  probes?: string | undefined;
}

class Interrupted extends Error {}

/** Makes and records the further runs of one test check, on other files than the target's. None counts against the target. */
export class Challenger {
  /** The files of the tree that ran last. */
  files: ReadonlySet<string> = new Set();
  private narrowing: Promise<Narrower> | undefined;

  constructor(
    readonly journal: Journal,
    private readonly tasks: Tasks,
    readonly check: CheckFacts,
    /** All of the check's tests on the target. */
    readonly tests: readonly TestResult[],
    readonly options: RunOptions,
  ) {}

  get suiteMs(): number {
    const runs = this.journal.opened.evidence.records.concat(this.journal.made);
    const own = ofKind(runs, 'run').filter(({ record }) => record.command === this.check.digest && record.durationMs);
    return newest(own)?.record.durationMs ?? 0;
  }

  get isQuick(): boolean {
    return this.suiteMs < QUICK_MS;
  }

  narrower(): Promise<Narrower> {
    const { current, facts } = this.journal;
    const isTest = globMatcher(facts.policy.tests);
    const edited = facts.change.changedFiles.flatMap(({ path, now }) => (now && isTest(path) ? [path] : []));
    this.narrowing ??= listFiles(current.repo.git, facts.change.target.tree).then(
      (files) =>
        new Narrower(
          current,
          this.check,
          { all: files.map(({ name }) => name).filter(isTest), edited },
          this.tests.length,
        ),
    );
    return this.narrowing;
  }

  /** Whether some records make another run needless. One that showed nothing is tried again. */
  isSettledBy(records: readonly Stored<ChallengeRecord>[]): boolean {
    return !this.options.rerun && records.some((stored) => isIntact(stored) && stored.record.outcome !== 'void');
  }

  /** It throws `Interrupted` in place of a result that was cut short. */
  async execute({ how, where = 'target', tree, command, timeoutSeconds, ending, probes }: Attempt): Promise<Execution> {
    const { name, paths, timeout } = this.check;
    const check = { ...this.check, command, name: how ? `${name} (${how})` : name, timeout: timeoutSeconds ?? timeout };
    let made: Execution | undefined;
    await this.tasks.runJob(
      { where, tree, use: { kind: 'altered', of: name, writable: probes === undefined ? [] : [probes] } },
      {
        name: check.name,
        paths,
        execute: (workspace) => executeCheck(workspace, check, this.journal.facts.policy),
        drafts: async ({ execution, files }) => {
          [made, this.files] = [execution, files];
          return [];
        },
        ending:
          ending ?? (({ explanation, tests }) => ({ summary: explanation, ok: tests?.some(hasFailed) === false })),
      },
    );
    if (!made || made.outcome === 'interrupted' || this.options.signal?.aborted) throw new Interrupted();
    return made;
  }

  /** The run of a command on the target's own files, in the sandbox. */
  async trial(command: string): Promise<Execution> {
    const trial = await this.tasks.trial(this.check, command);
    if (!trial) throw new Interrupted();
    return trial.execution;
  }

  /** Throws if tests that did not pass in an experiment pass on the target, but only outside the sandbox. */
  async assertSandboxAllows(tests: readonly TestResult[]): Promise<void> {
    const keys = new Set(tests.map(keyOf));
    const passed = this.tests.filter((test) => test.status === 'passed' && keys.has(keyOf(test)));
    if (passed.length === 0) return;
    const narrowed = await (await this.narrower()).commandFor(passed);
    const alone = narrowed === undefined ? undefined : await this.trial(narrowed);
    if (alone?.tests && stoppedTests(passed, alone).length === 0) return;
    const whole = await this.trial(this.check.command);
    const stopped = stoppedTests(passed, whole);
    if (stopped.length > 0)
      throw stoppedBySandbox(whole.tests ? namesOfTests(stopped) : `the check ${this.check.name}`, whole);
  }

  /** Records what `find` gives, unless it was interrupted. */
  async attempt(
    challenge: ChallengeRecord['challenge'],
    find: () => Promise<Finding | undefined>,
  ): Promise<Finding | undefined> {
    const finding = await find().catch((error: unknown) => {
      if (!(error instanceof Interrupted)) throw error;
    });
    if (!finding) return undefined;
    const { recorder, facts } = this.journal;
    const { fields, details, execution } = finding;
    const draft = await recorder.draft<ChallengeRecord>(
      {
        kind: 'challenge',
        ...stamp(),
        batch: recorder.batch,
        head: headOf(facts.change.target),
        base: facts.change.baseContent ?? '',
        challenge,
        check: this.check.digest,
        failed: [],
        probes: [],
        ...fields,
      },
      { check: this.check.name, explanation: execution?.explanation, ...details },
      execution && fields.outcome !== 'passed' && challenge !== 'base'
        ? [reasonArtifact(failedIn(execution), execution.result.output)]
        : [],
    );
    await this.journal.record([draft]);
    return finding;
  }
}
