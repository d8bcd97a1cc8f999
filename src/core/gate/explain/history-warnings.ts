import type { Warning } from '../../model/verdict.js';
import { groupBy, unique } from '../../util/collections.js';
import { clip, listSome } from '../../util/phrases.js';
import { droppedCriteria, rewordings } from '../facts/broken-promises.js';
import type { Facts } from '../facts/facts.js';
import { blockersOf } from '../rules/plans.js';
import { hasShedFailure } from '../rules/promises.js';
import { warning } from './wording.js';

const MOST_OF_A_KIND = 20;

const quoted = (text: string | undefined): string =>
  text ? `"${clip(text, 300)}"` : 'words that can no longer be read';

/** What the plans said earlier, and a reader of today's would not see. */
export function historyWarnings(facts: Facts): Warning[] {
  const { change, evidence } = facts;
  // A reason or an approval speaks of a criterion that has shed its failure.
  const reworded = rewordings(change, evidence).filter((each) => !hasShedFailure(facts, each));
  const kinds: Warning[][] = [
    Array.from(groupBy(reworded, ({ successor }) => successor.hash).values(), (same) => {
      const ref = facts.refOf((same[0] as (typeof same)[number]).successor);
      const said = listSome(unique(same.map(({ text }) => quoted(text))));
      return warning('reworded', `${ref} was reworded after it had evidence. It said: ${said}`, ref);
    }),
    droppedCriteria(change, evidence).map(({ criterion, text }) =>
      warning(
        'dropped',
        `An earlier commit of this change had ${criterion.id}, which is gone. It said: ${quoted(text)}`,
      ),
    ),
    blockersOf(evidence)
      .filter(({ resolved }) => resolved)
      .map(({ id, description }) =>
        warning('blocker-resolved', `The blocker ${id} was resolved. It said: ${quoted(description)}`),
      ),
  ];
  return kinds.flatMap((warnings) => warnings.slice(0, MOST_OF_A_KIND));
}
