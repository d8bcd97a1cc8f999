import { describePart } from '../model/parts.js';
import type { PartView, Verdict } from '../model/verdict.js';
import { groupBy } from '../util/collections.js';
import { clip } from '../util/phrases.js';
import { oneLine } from './plain-text.js';
import type { Style } from './style.js';

export const placeOfPart = ({ file, name, lines }: PartView): string =>
  describePart({ path: file, name: name ?? undefined, rows: lines });
export const describePartView = (part: PartView): string => `${placeOfPart(part)}: ${part.why}`;
export const notVerified = ({ parts }: Pick<Verdict, 'parts'>): PartView[] =>
  parts.filter(({ outcome }) => outcome === 'not-verified');

export const labelOfPart = ({ outcome, state }: PartView): string =>
  outcome === 'passed' ? state : outcome.replace('-', ' ');

/** In the order in which every summary counts them. */
export function partsByLabel({ parts }: Pick<Verdict, 'parts'>): Map<string, PartView[]> {
  const order = ['proven', 'covered', 'harmless', 'removed', 'not verified', 'refused'];
  return groupBy(
    parts.toSorted((a, b) => order.indexOf(labelOfPart(a)) - order.indexOf(labelOfPart(b))),
    labelOfPart,
  );
}

/** Such as `3 proven, 1 covered, 1 not verified`. Empty where there is no part. */
export const countOfParts = (verdict: Pick<Verdict, 'parts'>): string =>
  Array.from(partsByLabel(verdict), ([label, { length }]) => `${length} ${label}`).join(', ');

export function partLines({ parts }: Verdict, style: Style): string[] {
  return parts.flatMap((part) => [
    `  · ${oneLine(`${placeOfPart(part)} is ${part.state}. ${part.why}`)}`,
    ...(part.tests.length > 0 ? [style.dim(`      tests: ${oneLine(part.tests.join(', '))}`)] : []),
  ]);
}

/** A part has only some of its tests, so the rest are not counted. */
export const testsOfPart = ({ tests }: PartView, most = 1): string =>
  `${tests
    .slice(0, most)
    .map((test) => `"${clip(test, 120)}"`)
    .join(', ')}${tests.length > most ? ' and others' : ''}`;

export const fullLabelOfPart = (part: PartView): string =>
  part.outcome === 'passed' ? part.state : `${part.state}, ${labelOfPart(part)}`;

/** Those that need a reader's eyes come first. */
export const worstFirst = ({ parts }: Pick<Verdict, 'parts'>): PartView[] =>
  ['refused', 'not verified', 'covered', 'removed', 'proven', 'harmless'].flatMap((label) =>
    parts.filter((part) => labelOfPart(part) === label),
  );
