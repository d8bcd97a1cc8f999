import type { Case } from '../../change/case.js';
import { exactTextIn, readerFor } from '../../change/source-files.js';
import { isComparable } from '../../core/experiments/compare/subjects.js';
import type { Situation, Suite } from '../../core/experiments/experiment.js';
import type { CheckFacts } from '../../core/gate/index.js';
import { asksFor, provingChecks } from '../../core/gate/index.js';
import type { Change } from '../../core/model/change.js';
import { isIntact, newest, ofKind } from '../../core/model/records.js';
import { comparingOf } from '../../core/toolchains/table.js';
import { isPresent, memo, once, unique } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { listFiles } from '../../git/checkout.js';
import { branchNameOf } from '../../git/refs.js';
import { canDenyEffects } from '../../process/sandbox/no-effects.js';
import { FOLDERS } from '../../store/layout.js';
import type { Journal } from '../journal.js';
import { textOf } from '../output.js';
import type { RunOptions } from '../run-options.js';
import { treeOfPaths } from '../workspace/contents.js';
import type { Lab } from './lab.js';

/** The tests that fail on the base as it is, where a record that this `verify` may rely on says so. */
async function recordedFailures(
  { current, made, recorder }: Journal,
  { digest }: CheckFacts,
  isRerun: boolean,
): Promise<string[] | undefined> {
  const { store, change, options } = current;
  const { records } = await store.load([FOLDERS.content(change.baseContent ?? '')]);
  const trusted = options.ciRunNames
    ? records.filter(({ name }) => options.ciRunNames?.has(name))
    : isRerun || recorder.signs
      ? []
      : records;
  const own = ofKind([...made, ...trusted], 'challenge').filter(
    ({ record }) => record.challenge === 'base' && record.check === digest && record.outcome !== 'void',
  );
  return own.length > 0 ? unique(own.filter(isIntact).flatMap(({ record }) => record.failed)) : undefined;
}

async function pathFinder({ repo, change }: Case, { paths }: CheckFacts): Promise<Suite['sees']> {
  if (!paths) return () => true;
  const files = await listFiles(repo.git, await treeOfPaths(repo, change.target.tree, paths));
  const [present, gone] = [
    new Set(files.map(({ name }) => name)),
    new Set(change.changedFiles.flatMap(({ path, now }) => (now ? [] : [path]))),
  ];
  return (path) => present.has(path) || gone.has(path);
}

/** A branch's name outlasts a rebase, and its commits outlast its name. Work on the base branch has only its base. */
function flakeScopesOf({ branch, base, baseContent, history }: Change): { own: string[]; all: string[] } {
  const isOwnBranch = branch !== undefined && base.mode === 'fork' && branch !== branchNameOf(base.ref ?? '');
  const all = [isOwnBranch ? `branch ${branch}` : `base ${baseContent}`, ...history.commits].map((scope) =>
    digestOf(scope),
  );
  return { own: all.slice(0, 2), all };
}

/** Gives what a plan is made from, as the records stand at the time of each call. */
export function situationReader(
  journal: Journal,
  lab: Pick<Lab, 'trees' | 'marks' | 'probedCommands'>,
  { analysis, summary }: Pick<Situation, 'analysis' | 'summary'>,
  { isChosen, rerun: isRerun = false, mutants: triesMutants = false }: RunOptions & { isChosen(name: string): boolean },
): () => Promise<Situation> {
  const { repo, change } = journal.opened;
  const testFiles = once(async () =>
    (await listFiles(repo.git, change.target.tree))
      .map(({ name }) => name)
      .filter((path) => analysis.roleOf(path) === 'test'),
  );
  const testCode = once(async (): Promise<Situation['testCode']> => {
    const languages = new Set(analysis.parts.filter(isComparable).map(({ path }) => comparingOf(path)));
    const paths =
      languages.size > 0
        ? (await testFiles()).filter((path) => languages.has(comparingOf(path)) && comparingOf(path))
        : [];
    const files = await Promise.all(
      paths.map(async (path) => ({ path, ...(await exactTextIn(repo.objects, change.target.tree, path)) })),
    );
    return {
      reader: await readerFor(paths),
      files: new Map(
        files.flatMap(({ path, text, encoding }) =>
          text && encoding ? [[path, { path, text, encoding }] as const] : [],
        ),
      ),
    };
  });
  const { own, all } = flakeScopesOf(change);
  const failures = once(async () =>
    ofKind((await journal.opened.store.load(all.map(FOLDERS.flakes), 'none')).records, 'challenge').map(
      ({ record }) => record,
    ),
  );
  const ofFiles = new Map<string, Promise<Pick<Suite, 'hasTestParts' | 'registered' | 'sees'>>>();
  const summaries = isRerun ? [] : ofKind(journal.current.evidence.records, 'survey');
  const knownOrigins = new Map(
    summaries
      .filter(({ record }) => record.head.content === change.target.content && record.base === change.baseContent)
      .flatMap(({ record }) => record.lines.map(({ hash, origin }) => [hash, origin] as const)),
  );

  const suiteOf = async (check: CheckFacts): Promise<Suite | undefined> => {
    const run = newest(check.results);
    const tests = run && (await journal.testsOf(run));
    if (!run || !tests) return undefined;
    const runs = journal.facts.runs.byCommand.get(check.digest) ?? [];
    const hasFailure = runs.some(({ record }) => record.check?.cause === 'tests');
    return {
      check,
      run,
      tests,
      durationMs: run.record.durationMs ?? 0,
      attempts: hasFailure ? (await Promise.all(runs.map((each) => journal.testsOf(each)))).filter(isPresent) : [],
      failedAtBase: hasFailure ? await recordedFailures(journal, check, isRerun) : undefined,
      mayRun: isChosen(check.name),
      analysis,
      testFiles: await testFiles(),
      wantsProbes: asksFor(journal.facts, 'reach') || asksFor(journal.facts, 'hollow'),
      probedCommands: () => lab.probedCommands.get(check.digest) ?? [],
      marks: lab.marks.folder,
      earlierFailures: (await failures()).filter((record) => record.check === check.digest),
      ...(await memo(ofFiles, check.digest, async () => ({
        hasTestParts: await lab.trees.laysOverOthers(check, journal.facts.policy),
        sees: await pathFinder(journal.opened, check),
        registered: await lab.trees.registeredNames(check),
      }))),
    };
  };
  return async () => {
    const { facts } = journal;
    const suites = (await Promise.all(provingChecks(facts, 'test').map(suiteOf))).filter(isPresent);
    const freshFailures = facts.checks.flatMap((check) =>
      (facts.runs.byCommand.get(check.digest) ?? []).flatMap((run) => {
        const failure = journal.failures.get(run.name);
        return failure ? [{ check, run, tests: failure.tests, output: () => textOf(failure.result.output) }] : [];
      }),
    );
    return {
      facts,
      analysis,
      summary,
      suites,
      freshFailures,
      knownOrigins,
      isRerun,
      triesMutants,
      flakeScopes: own,
      testCode: canDenyEffects ? await testCode() : undefined,
    };
  };
}
