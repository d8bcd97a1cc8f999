import { describePart } from '../model/parts.js';
import type { PartView, Verdict } from '../model/verdict.js';
import { groupBy } from '../util/collections.js';
import { listSome } from '../util/phrases.js';
import { table } from './markdown.js';
import { oneLine } from './plain-text.js';
import type { Style } from './style.js';

const MOST_LINES = 8;

export const placeOfPart = ({ file, name, lines }: PartView): string =>
  describePart({ path: file, name: name ?? undefined, rows: lines });
export const describePartView = (part: PartView): string => `${placeOfPart(part)}: ${part.why}`;
export const notVerified = ({ parts }: Pick<Verdict, 'parts'>): PartView[] =>
  parts.filter(({ outcome }) => outcome === 'not-verified');

export const labelOfPart = ({ outcome, state }: PartView): string =>
  outcome === 'passed' ? state : outcome.replace('-', ' ');

/** Such as `3 proven, 1 covered, 1 not verified`. Empty where there is no part. */
export function countOfParts({ parts }: Pick<Verdict, 'parts'>): string {
  const groups = groupBy(parts, labelOfPart);
  return ['proven', 'covered', 'harmless', 'removed', 'not verified', 'refused']
    .flatMap((label) => (groups.has(label) ? [`${groups.get(label)?.length} ${label}`] : []))
    .join(', ');
}

/** The short form names only what passes unverified, because the reasons name what is refused. */
export function partLines(verdict: Verdict, style: Style, verbose: boolean): string[] {
  if (verbose)
    return verdict.parts.flatMap((part) => [
      `  · ${oneLine(`${placeOfPart(part)} is ${part.state}. ${part.why}`)}`,
      ...(part.tests.length > 0 ? [style.dim(`      tests: ${oneLine(part.tests.join(', '))}`)] : []),
    ]);
  const groups = [...groupBy(notVerified(verdict), ({ why }) => why)];
  return [
    ...groups
      .slice(0, MOST_LINES)
      .map(
        ([why, same]) => `${style.yellow('Not verified:')} ${oneLine(`${listSome(same.map(placeOfPart), 5)}. ${why}`)}`,
      ),
    ...(groups.length > MOST_LINES ? [`  … and more: git fable status --verbose`] : []),
  ];
}

const MOST_ROWS = 200;

/** Those that need a reader's eyes come first. */
export const worstFirst = ({ parts }: Pick<Verdict, 'parts'>): PartView[] =>
  ['refused', 'not verified', 'covered', 'removed', 'proven', 'harmless'].flatMap((label) =>
    parts.filter((part) => labelOfPart(part) === label),
  );

export function partsTable(verdict: Verdict): string {
  const rows = worstFirst(verdict)
    .slice(0, MOST_ROWS)
    .map((part) => [
      placeOfPart(part),
      part.outcome === 'passed' ? part.state : `${part.state}, ${labelOfPart(part)}`,
      part.why,
      listSome(part.tests, 2),
    ]);
  const more = verdict.parts.length - rows.length;
  return `${table(['Part', 'State', 'Why', 'Tests'], rows)}${more > 0 ? `\n\nAnd ${more} more.` : ''}`;
}
