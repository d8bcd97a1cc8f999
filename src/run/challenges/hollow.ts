import type { ChallengedLine, Reaction } from '../../core/model/challenges.js';
import { type Alteration, withEmptied, withWrongValues } from '../../core/toolchains/syntax/probes.js';
import { isPresent } from '../../core/util/collections.js';
import { clip, listSome, plural } from '../../core/util/phrases.js';
import { type Finding, nothingFound, probeFindings } from './challenger.js';
import type { Baseline, LineTrial } from './line-trial.js';
import { type AlteredTree, alteredTree, type PlacedProbe } from './trees.js';

/** How each line's tests did, in the order of the lines. */
export type HollowFinding = Finding & { reactions?: Pick<ChallengedLine, 'emptied' | 'wrongValue'>[] };

/** One function can cover for another, as a factory does for the methods of what it makes. So each is also emptied alone. */
async function reactionsToEach(
  trial: LineTrial,
  baseline: Baseline,
  { probes }: AlteredTree,
): Promise<Map<PlacedProbe, Reaction>> {
  const { current, facts } = trial.challenger.journal;
  const executed = probes.filter(({ path, rows }) => trial.executed?.has(`${path}:${rows}`));
  const found = new Map<PlacedProbe, Reaction>();
  for (const [at, probe] of (executed.length > 1 ? executed : []).entries()) {
    if (!trial.canAfford(at + 1, baseline.durationMs)) break;
    const altered = await alteredTree(
      current,
      facts.change.target.tree,
      [probe.path],
      withEmptied((_, row) => row === probe.rows[0]),
    );
    const { reactions } = await trial.tryOn(`with ${clip(probe.functionName ?? '', 40)} emptied`, altered, baseline);
    if (reactions.every(isPresent) || reactions.includes('red'))
      found.set(probe, reactions.includes('red') ? 'red' : 'green');
  }
  return found;
}

/** Runs the lines' tests with the added functions emptied and, if they notice that, with wrong values. */
export async function tryHollow(trial: LineTrial): Promise<HollowFinding> {
  const { current, facts } = trial.challenger.journal;
  const alter = (how: Alteration): Promise<AlteredTree> =>
    alteredTree(current, facts.change.target.tree, trial.paths, how);
  const emptied = await alter(withEmptied());
  if (emptied.probes.length === 0)
    return emptied.unaltered.length > 0
      ? nothingFound('unsupported', `git fable cannot empty the new code of ${listSome(emptied.unaltered)}`)
      : nothingFound('idle', 'the change adds no function');
  const baseline = await trial.findBaseline();
  if (!baseline) return trial.noBaseline();
  const { execution, reactions } = await trial.tryOn('with the new functions emptied', emptied, baseline);
  if (!reactions.some(isPresent))
    return nothingFound('void', `with the new functions emptied, the check ${execution.explanation}`, execution);
  const wrong = reactions.includes('red') ? await alter(withWrongValues) : undefined;
  const second = wrong?.probes.length ? await trial.tryOn('with wrong return values', wrong, baseline) : undefined;
  // If no value was made wrong, there was nothing to notice.
  const falsified = new Set(
    [...(wrong?.takeFired() ?? [])].map(({ path, rows, functionName }) => `${path} ${rows} ${functionName}`),
  );
  const alone = reactions.includes('red') ? await reactionsToEach(trial, baseline, emptied) : undefined;
  const { probes, details } = probeFindings(emptied.probes, (probe) => ({
    ran: falsified.has(`${probe.path} ${probe.rows} ${probe.functionName}`),
    alone: alone?.get(probe),
  }));
  const noticing = reactions.filter((reaction) => reaction === 'red').length;
  const isBlind = falsified.size > 0 && second?.reactions.every((reaction) => reaction === 'green');
  const explanation = `${noticing} of ${plural(reactions.length, 'line')} failed with ${plural(probes.length, 'new function')} emptied${isBlind ? ', and none with wrong return values' : ''}`;
  return {
    fields: { outcome: 'passed', probes, isPartial: emptied.unaltered.length > 0 || undefined },
    details: { ...details, explanation },
    execution,
    reactions: reactions.map((reaction, at) => ({
      emptied: reaction,
      wrongValue: falsified.size > 0 ? second?.reactions[at] : undefined,
    })),
  };
}
