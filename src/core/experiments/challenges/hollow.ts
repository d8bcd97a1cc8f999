import type { Reaction } from '../../model/challenges.js';
import { withEmptied, withWrongValues } from '../../toolchains/syntax/probes.js';
import { isPresent } from '../../util/collections.js';
import { clip, listSome, plural } from '../../util/phrases.js';
import type { Baseline } from '../baseline.js';
import type { Planning } from '../experiment.js';
import { nothingFound } from '../experiment.js';
import type { AlteredCode, PlacedProbe } from './altered.js';
import { alter, probeFindings } from './altered.js';
import type { FoundOfCriteria, Proof } from './proof.js';
import { canAfford, probedRun, reactionsTo } from './proof.js';

const placeOf = ({ path, lines, functionName }: PlacedProbe): string => `${path} ${lines} ${functionName}`;

/** One function can cover for another, as a factory does for the methods of what it makes. So each is also emptied alone. */
function* reactionsToEach(
  proof: Proof,
  baseline: Baseline,
  executed: readonly PlacedProbe[],
): Planning<Map<PlacedProbe, Reaction>> {
  const found = new Map<PlacedProbe, Reaction>();
  for (const [at, probe] of (executed.length > 1 ? executed : []).entries()) {
    if (!canAfford(proof.suite, at + 1, baseline.result.durationMs)) break;
    const { edits } = alter(
      proof.suite,
      withEmptied((_, line) => line === probe.lines[0]),
      probe.path,
    );
    const label = `with ${clip(probe.functionName ?? '', 40)} emptied`;
    const { reactions } = yield* reactionsTo(proof, { label, edits }, baseline);
    if (reactions.includes('red')) found.set(probe, 'red');
    else if (reactions.every(isPresent)) found.set(probe, 'green');
  }
  return found;
}

/** Runs the criteria's tests with the added functions emptied and, if they notice that, with wrong values. */
export function* hollow(proof: Proof): Planning<FoundOfCriteria> {
  const emptied = alter(proof.suite, withEmptied());
  if (emptied.probes.length === 0)
    return emptied.unaltered.length > 0
      ? nothingFound('unsupported', `git fable cannot empty the new code of ${listSome(emptied.unaltered)}`)
      : nothingFound('idle', 'the change adds no function');
  const { baseline, result: probed } = yield* probedRun(proof);
  const { result, reactions } = yield* reactionsTo(
    proof,
    { label: 'with the new functions emptied', edits: emptied.edits },
    baseline,
  );
  if (!reactions.some(isPresent))
    return nothingFound('void', `with the new functions emptied, the check ${result.explanation}`, result);

  const placesOf = ({ probes }: AlteredCode, fired: ReadonlySet<number>): Set<string> =>
    new Set(probes.filter(({ number }) => fired.has(number)).map(placeOf));
  const isNoticed = reactions.includes('red');
  const wrong = isNoticed ? alter(proof.suite, withWrongValues) : undefined;
  const second = wrong?.probes.length
    ? yield* reactionsTo(proof, { label: 'with wrong return values', edits: wrong.edits }, baseline)
    : undefined;
  // If no value was made wrong, there was nothing to notice.
  const falsified = wrong && second ? placesOf(wrong, second.result.fired) : new Set<string>();
  const executed = placesOf(proof.probed(), probed.fired);
  const alone = yield* reactionsToEach(
    proof,
    baseline,
    emptied.probes.filter((probe) => isNoticed && executed.has(placeOf(probe))),
  );
  const { probes, details } = probeFindings(emptied.probes, (probe) => ({
    ran: falsified.has(placeOf(probe)),
    alone: alone.get(probe),
  }));
  const noticing = reactions.filter((reaction) => reaction === 'red').length;
  const isBlind = falsified.size > 0 && second?.reactions.every((reaction) => reaction === 'green');
  const explanation = `${noticing} of ${plural(reactions.length, 'criterion', 'criteria')} failed with ${plural(probes.length, 'new function')} emptied${isBlind ? ', and none with wrong return values' : ''}`;
  return {
    fields: { outcome: 'passed', probes, isPartial: emptied.unaltered.length > 0 },
    details: { ...details, explanation },
    reactions: reactions.map((reaction, at) => ({
      emptied: reaction,
      wrongValue: falsified.size > 0 ? second?.reactions[at] : undefined,
    })),
  };
}
