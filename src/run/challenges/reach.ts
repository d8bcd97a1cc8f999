import { withProbes } from '../../core/toolchains/syntax/probes.js';
import { listSome, plural } from '../../core/util/phrases.js';
import type { Execution } from '../checks/execute-check.js';
import { type Finding, nothingFound, probeFindings } from './challenger.js';
import type { LineTrial } from './line-trial.js';
import { type AlteredTree, alteredTree, type PlacedProbe } from './trees.js';

interface ProbedRun {
  command: string;
  execution: Execution;
  fired: Set<PlacedProbe>;
}

/** Which line executes what. Undefined if there is no time to run each line's tests by themselves. */
async function firedByLine(
  trial: LineTrial,
  probed: AlteredTree,
  ofAll: ProbedRun,
): Promise<Set<PlacedProbe>[] | undefined> {
  const { challenger, lines, tests } = trial;
  if (!trial.canAfford(lines.length, ofAll.execution.result.durationMs)) return undefined;
  // A runner that selects only files gives the lines of one file the same command.
  const runs = [ofAll];
  const fired: Set<PlacedProbe>[] = [];
  for (const [at, { about }] of lines.entries()) {
    const command = await (await challenger.narrower()).commandFor(tests[at] ?? []);
    if (!command) return undefined;
    let run = runs.find((each) => each.command === command);
    if (!run) {
      const execution = await challenger.execute({
        how: `with probes, for ${about.ref}`,
        tree: probed.tree,
        probes: probed.folder,
        command,
      });
      run = { command, execution, fired: probed.takeFired() };
      runs.push(run);
    }
    if (trial.reactionsIn(run.execution)[at] !== 'green') return undefined;
    fired.push(run.fired);
  }
  return fired;
}

/** Finds out which changed functions and statements the lines' tests execute. Without `inDetail` it makes one run, for functions. */
export async function tryReach(trial: LineTrial, inDetail: boolean): Promise<Finding> {
  const { challenger, lines, paths } = trial;
  const { current, facts } = challenger.journal;
  const probed = await alteredTree(current, facts.change.target.tree, paths, withProbes({ ofStatements: inDetail }));
  const { tree, folder, unaltered } = probed;
  if (probed.probes.length === 0)
    return unaltered.length > 0
      ? nothingFound('unsupported', `git fable cannot see a test execute ${listSome(unaltered)}`)
      : nothingFound('idle', 'the change edits no code that runs');
  let execution: Execution | undefined;
  for (const command of await trial.commands()) {
    execution = await challenger.execute({ how: 'with probes', tree, probes: folder, command });
    const fired = probed.takeFired();
    if (!trial.accept(command, execution)) continue;
    trial.executed = new Set(
      [...fired].flatMap(({ kind, path, rows }) => (kind === 'function' ? [`${path}:${rows}`] : [])),
    );
    const isWhole = command === challenger.check.command;
    const isExact = !isWhole || trial.isWholeSuite;
    const mayDiffer = lines.length > 1 && inDetail && [...fired].some(({ kind }) => kind !== 'file');
    const byLine = !isExact
      ? undefined
      : lines.length === 1
        ? [fired]
        : mayDiffer
          ? await firedByLine(trial, probed, { command, execution, fired })
          : undefined;
    let inSuite = isWhole ? fired : undefined;
    // A plan need not speak of every function that its change edits, so only one that no test at all executes is in doubt.
    const hasMissed = probed.probes.some((probe) => probe.kind === 'function' && !fired.has(probe));
    if (!inSuite && inDetail && hasMissed && facts.kind === 'planned' && challenger.isQuick) {
      const whole = await challenger.execute({
        how: 'with probes, all tests',
        tree,
        probes: folder,
        command: challenger.check.command,
      });
      inSuite = whole.tests && probed.takeFired();
    }
    const { probes, details } = probeFindings(probed.probes, (probe) => ({
      ran: fired.has(probe),
      by: byLine?.flatMap((own, at) => (own.has(probe) ? [at] : [])),
      ranInSuite: inSuite?.has(probe),
    }));
    const kind = (['statement', 'function', 'file'] as const).find((each) =>
      probes.some((probe) => probe.kind === each),
    );
    const counted = probes.filter((probe) => probe.kind === kind);
    const explanation = `the ${isExact ? "lines' " : ''}tests execute ${counted.filter(({ ran }) => ran).length} of ${plural(counted.length, `changed ${kind}`)}`;
    return {
      fields: { outcome: 'passed', probes, isPartial: unaltered.length > 0 || undefined },
      details: { ...details, explanation },
      execution,
    };
  }
  if (execution) await challenger.assertSandboxAllows(trial.tests.flat());
  return execution
    ? nothingFound('void', `with probes in the changed code, the check ${execution.explanation}`, execution)
    : trial.noBaseline();
}
