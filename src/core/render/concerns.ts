// The places in a change that still need a reviewer's eyes. The terminal, Markdown and the page all show this one list.

import { describePart } from '../model/parts.js';
import type { ApprovalView, ChangedTest, DifferenceView, Gap, PartView, Verdict } from '../model/verdict.js';
import { groupBy, unique } from '../util/collections.js';
import { clip, listSome } from '../util/phrases.js';
import { otherDifferences } from './differences.js';
import { notVerified, placeOfPart } from './parts.js';

export interface Concern {
  label: 'Also changes' | 'Approved' | 'Not verified' | 'Changed test' | 'Gap' | 'Warning';
  /** What it is about, such as `total (src/cart.js:4)`. */
  subject?: string | undefined;
  /** Where the diff shows that. */
  place?: { file: string; line: number | null | undefined } | undefined;
  /** Whole sentences. */
  text?: string;
  /** Inputs with their old and new results. */
  differences?: DifferenceView[];
  /** Code as it was and as it is or, for a mutant, as it is and with the fault. */
  quote?: { before: string; after: string } | undefined;
}

/** The first of a list that is not empty, and the whole list. */
const groupsOf = <T>(items: readonly T[], keyOf: (item: T) => string): [T, T[]][] =>
  Array.from(groupBy(items, keyOf).values(), (same) => [same[0] as T, same]);

export function describeApproval({ id, covers, reason, by, signed_by }: ApprovalView): string {
  return `${covers}. Reason: ${reason} (${id}${by ? `, by ${by}` : ''}, ${signed_by ? `signed by ${signed_by}` : 'self-attested'})`;
}

function ofDifferences(differences: readonly DifferenceView[]): Concern[] {
  const subjectOf = ({ file, name, line }: DifferenceView): string =>
    describePart({ path: file, name: name ?? undefined, rows: [line] });
  return groupsOf(differences, subjectOf).map(([first, same]) => ({
    label: 'Also changes',
    subject: subjectOf(first),
    place: first,
    differences: same,
  }));
}

/** Code that would have been refused comes before other code, and that before a file that no test can show. */
const rankOf = ({ state, lines }: PartView): number => (state !== 'unmeasured' ? 0 : lines.length > 0 ? 1 : 2);

function ofParts(verdict: Verdict): Concern[] {
  const parts = notVerified(verdict).toSorted((a, b) => rankOf(a) - rankOf(b));
  return groupsOf(parts, ({ why }) => why).map(([{ file, lines, why }, same]) => ({
    label: 'Not verified',
    subject: listSome(same.map(placeOfPart), 5),
    place: { file, line: lines[0] },
    text: why,
  }));
}

function whatHappenedTo(
  { now, before, quoted_from, scenario }: ChangedTest,
  count: number,
  isPlanned: boolean,
): string {
  const [it, is, fails] = count === 1 ? ['It', 'is', 'fails'] : ['They', 'are', 'fail'];
  if (now === null) return `${it} ${is} gone, and would not pass on the new code.`;
  const edit = quoted_from ? `this edit of ${quoted_from}` : before + now ? 'this edit' : "the change's edits of tests";
  return `${it} ${fails} on the new code without ${edit}${scenario && isPlanned ? `, which is for ${scenario}` : ''}.`;
}

/** One edit, such as that of a table or a helper, can change many tests. */
function ofChangedTests({ changed_tests, change_kind }: Verdict): Concern[] {
  const editOf = ({ file, quoted_from, before, now }: ChangedTest): string =>
    JSON.stringify([quoted_from ?? file, before, now]);
  return groupsOf(changed_tests, editOf).map(([first, same]) => {
    const { file, line, before, now } = first;
    const names = listSome(unique(same.map(({ test }) => `"${clip(test, 120)}"`)));
    return {
      label: 'Changed test',
      subject: file ? `${names} (${file}${line ? `:${line}` : ''})` : names,
      place: file ? { file, line } : undefined,
      text: whatHappenedTo(first, same.length, change_kind === 'planned'),
      quote: before || now ? { before, after: now ?? '' } : undefined,
    };
  });
}

/** What is said of a whole part need not be said of its lines. */
export function gapsOutsideRefusedParts({ gaps, parts }: Verdict): Gap[] {
  const named = new Set(
    parts.flatMap(({ state, file, lines }) =>
      state === 'unreached' || state === 'hollow' ? lines.map((line) => `${file}:${line}`) : [],
    ),
  );
  return gaps.filter(({ file, line }) => !named.has(`${file}:${line}`));
}

const ofGap = ({ file, line, message, fix, before, after }: Gap): Concern => ({
  label: 'Gap',
  subject: `${file}:${line}`,
  place: { file, line },
  text: `${message}. ${fix}.`,
  quote: before === undefined ? undefined : { before, after: after ?? '' },
});

/** The code of one file that no test runs is one place to look at. Mutants come last, because many change nothing that matters. */
function ofGaps(verdict: Verdict): Concern[] {
  const gaps = gapsOutsideRefusedParts(verdict);
  const ofKind = (wanted: Gap['kind']): Gap[] => gaps.filter(({ kind }) => kind === wanted);
  const unexecuted = groupsOf(ofKind('not-executed'), ({ file }) => file).map(
    ([first, same]): Concern =>
      same.length === 1
        ? ofGap(first)
        : {
            ...ofGap(first),
            subject: listSome(
              same.map(({ file, line }) => `${file}:${line}`),
              12,
            ),
            text: 'Some code in these places never runs in a test. Add tests that get there, and assert what they lead to.',
          },
  );
  return [...ofKind('hollow').map(ofGap), ...unexecuted, ...ofKind('mutant-survived').map(ofGap)];
}

/** A changed test is listed with its edit, so its warning would only repeat it. */
export const otherWarnings = ({ warnings }: Verdict): Verdict['warnings'] =>
  warnings.filter(({ code }) => code !== 'test-changed');

/** The most important come first. What refuses the change is among its reasons, and not here. */
export function concernsOf(verdict: Verdict): Concern[] {
  return [
    ...ofDifferences(otherDifferences(verdict)),
    ...verdict.approvals.map(
      (approval): Concern => ({
        label: 'Approved',
        text: describeApproval({ ...approval, reason: clip(approval.reason, 400) }),
      }),
    ),
    ...ofParts(verdict),
    ...ofChangedTests(verdict),
    ...ofGaps(verdict),
    ...otherWarnings(verdict).map(({ message }): Concern => ({ label: 'Warning', text: message })),
  ];
}

/** The first few of each label, so that a hundred gaps hide no warning, and the rest. */
export function firstConcerns(concerns: readonly Concern[], most: number): { shown: Concern[]; rest: Concern[] } {
  const groups = [...groupBy(concerns, ({ label }) => label)];
  // Every exception that a person made is shown.
  const limitOf = (label: string): number => (label === 'Approved' ? Number.POSITIVE_INFINITY : most);
  return {
    shown: groups.flatMap(([label, same]) => same.slice(0, limitOf(label))),
    rest: groups.flatMap(([label, same]) => same.slice(limitOf(label))),
  };
}

export const sentenceOf = ({ subject, text }: Concern): string => [subject, text].filter(Boolean).join('. ');

/** A quote as the lines of a diff. */
export function quotedLines({ quote }: Pick<Concern, 'quote'>): string[] {
  const side = (sign: string, code = ''): string[] => (code ? code.split('\n').map((line) => `${sign} ${line}`) : []);
  return [...side('-', quote?.before), ...side('+', quote?.after)];
}
