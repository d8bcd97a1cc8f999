// The change's diff, with each part's state and tests above its code.

import type { ChangedStatement, Gap, PartView, Verdict } from '../../model/verdict.js';
import { groupBy, indexBy, memo } from '../../util/collections.js';
import { listSome, plural } from '../../util/phrases.js';
import { GAP_TITLES } from '../challenges.js';
import { gapsOutsideRefusedParts } from '../concerns.js';
import { fullLabelOfPart, labelOfPart, partsByLabel, placeOfPart, testsOfPart, worstFirst } from '../parts.js';
import { type Light, section, status } from './blocks.js';
import { type Block, html, type Markup } from './html.js';
import type { ColouredLine, FileDiff, PageInput } from './input.js';

const MOST_OTHER_PARTS = 200;
const MOST_OPEN_REMOVALS = 12;
const PART_LIGHTS: Record<string, Light> = { proven: 'verified', refused: 'failed', 'not verified': 'flaky' };

export const lightOfPart = (part: PartView): Light => PART_LIGHTS[labelOfPart(part)] ?? 'open';

/** A test's id says nothing to a reader, so the page numbers the tests in the order of their list. */
export function shortNames({ criteria }: Verdict): Map<string, string> {
  return new Map(criteria.map(({ ref, from_test }, at) => [ref, from_test ? `test ${at + 1}` : ref]));
}

const lineId = (file: number, line: number): string => `f${file}-${line}`;

/** The id of the nearest place in the diff, if the page has that file. */
export function anchorIn(diff: readonly FileDiff[], file: string, line: number | null | undefined): string | undefined {
  const at = diff.findIndex(({ path }) => path === file);
  const isShown = diff[at]?.hunks.some((hunk) => hunk.some((each) => each.kind !== 'removed' && each.line === line));
  return at < 0 ? undefined : lineId(at, isShown && line ? line : 0);
}

/** Such as `2 proven` and `1 covered`, each with its light. */
export function partCounts(parts: PartView[]): Markup[] {
  return Array.from(partsByLabel({ parts }), ([label, same]) =>
    status(lightOfPart(same[0] as PartView), `${same.length} ${label}`),
  );
}

function partMarkup(part: PartView, name: string): Markup {
  const by = part.state === 'proven' ? 'Proven by' : 'Run by';
  const tests = part.tests.length > 0 && html`<span class="muted">${by} ${testsOfPart(part, 2)}.</span>`;
  return html`<p class="part ${lightOfPart(part)}">${status(lightOfPart(part), fullLabelOfPart(part))} <b>${name}</b>
    <span class="why">${part.state !== 'proven' && part.why} ${tests}</span></p>`;
}

const codeOf = ({ text, tokens }: ColouredLine): Block =>
  tokens?.map(([piece, colour]) => (colour ? html`<span class="t-${colour}">${piece}</span>` : piece)) ?? text;

/** Of several statements in one line, the least proven is shown. */
function markOf(
  statements: readonly ChangedStatement[],
  line: number,
  names: Map<string, string>,
): [Light, string | false] | undefined {
  const [worst] = ['not-executed', 'other-tests', 'executed'].flatMap((wanted) =>
    statements.filter(({ state }) => state === wanted),
  );
  if (!worst) return undefined;
  const words = {
    'not-executed': statements.some(({ state }) => state !== 'not-executed') ? 'partly executed' : 'not executed',
    'other-tests': 'only other tests',
    executed: `run by ${
      listSome(
        worst.executed_by.map((ref) => names.get(ref) ?? ref),
        2,
      ) || 'the tests'
    }`,
  };
  return [worst.state === 'not-executed' ? 'flaky' : 'open', worst.lines[0] === line && words[worst.state]];
}

const gapMarkup = ({ kind, message, fix, after }: Gap): Markup =>
  html`<p class="gap flaky"><b>${GAP_TITLES[kind]}.</b> ${message}${after !== undefined && html`: <code>${after}</code>`}. <span class="muted">${fix}.</span></p>`;

interface FileMarks {
  index: number;
  parts: PartView[];
  statements: ChangedStatement[];
  gaps: Gap[];
  names: Map<string, string>;
}

/** Where a part's code starts in a hunk: at its first changed line, or at the removed lines above that. */
function startsOf(hunks: readonly ColouredLine[][], parts: readonly PartView[]): Map<PartView, ColouredLine> {
  const byLine = indexBy(parts, ({ lines }) => lines.map(String));
  const starts = new Map<PartView, ColouredLine>();
  for (const hunk of hunks) {
    let removedFrom: ColouredLine | undefined;
    for (const line of hunk) {
      const own = line.kind === 'removed' ? [] : (byLine.get(String(line.line)) ?? []);
      for (const part of own) if (!starts.has(part)) starts.set(part, removedFrom ?? line);
      removedFrom = line.kind === 'removed' ? (removedFrom ?? line) : undefined;
    }
  }
  return starts;
}

/** A long stretch of removed lines is folded, so that the code which remains is in sight. */
function foldedRemovals(
  hunk: readonly ColouredLine[],
  rowOf: (line: ColouredLine) => Markup,
  partsAt: (line: ColouredLine) => Block,
): Block {
  const stretches: ColouredLine[][] = [];
  for (const [at, line] of hunk.entries())
    if (line.kind === 'removed' && hunk[at - 1]?.kind === 'removed') stretches.at(-1)?.push(line);
    else stretches.push([line]);
  return stretches.map((lines) => [
    lines.map(partsAt),
    lines.length > MOST_OPEN_REMOVALS
      ? html`<details class="gone"><summary class="removed">${lines.length} removed lines</summary>${lines.map(rowOf)}</details>`
      : lines.map(rowOf),
  ]);
}

function fileMarkup(
  { path, hunks, linesLeftOut }: FileDiff,
  { index, parts, statements, gaps, names }: FileMarks,
): Markup {
  const byLine = indexBy(statements, ({ lines }) => lines.map(String));
  const gapsByLine = groupBy(gaps, ({ line }) => String(line));
  const starts = startsOf(hunks, parts);
  const above = new Map<ColouredLine | undefined, PartView[]>();
  for (const part of parts) memo(above, starts.get(part), () => []).push(part);
  const partsAt = (line?: ColouredLine): Block =>
    above
      .get(line)
      ?.map((part) => partMarkup(part, part.name ?? (part.lines.length > 0 ? 'the code outside functions' : '')));
  const rowOf = (row: ColouredLine): Markup => {
    const { kind, line } = row;
    const key = kind === 'removed' ? '' : String(line);
    const [tone, label] = markOf(byLine.get(key) ?? [], line, names) ?? [];
    const sign = { same: '', added: '+', removed: '−' }[kind];
    return html`<div class="row ${kind} ${tone}"${key && html` id="${lineId(index, line)}"`}><span class="number">${key}</span><span class="sign">${sign}</span><code>${codeOf(row)}</code>${label && html`<span class="mark">${label}</span>`}</div>${gapsByLine.get(key)?.map(gapMarkup)}`;
  };
  const isOpen = parts.some(({ state }) => state !== 'harmless' && state !== 'removed');
  // The id is on the contents, so that following a link to it opens the file.
  return html`<details class="diff"${isOpen && html` open`}><summary><code>${path}</code> <span class="counts">${partCounts(parts)}${gaps.length > 0 && status('flaky', plural(gaps.length, 'gap'))}</span></summary>
    <div id="${lineId(index, 0)}">${partsAt()}${hunks.map((hunk) => html`<div class="hunk">${foldedRemovals(hunk, rowOf, partsAt)}</div>`)}${linesLeftOut > 0 && html`<p class="muted hunk">${plural(linesLeftOut, 'more line')} did not fit.</p>`}</div></details>`;
}

export function diffSection({ diff, verdict }: PageInput): Block {
  const byFile = <T extends { file: string }>(items: readonly T[]): Map<string, T[]> =>
    groupBy(items, ({ file }) => file);
  const [parts, statements, gaps] = [
    byFile(verdict.parts),
    byFile(verdict.changed_statements),
    byFile(gapsOutsideRefusedParts(verdict)),
  ];
  const names = shortNames(verdict);
  const files = diff.map((file, index) =>
    fileMarkup(file, {
      index,
      names,
      parts: parts.get(file.path) ?? [],
      statements: statements.get(file.path) ?? [],
      gaps: gaps.get(file.path) ?? [],
    }),
  );
  const others = worstFirst(verdict).filter(({ file }) => !diff.some(({ path }) => path === file));
  const rows = others.slice(0, MOST_OTHER_PARTS).map((part) => partMarkup(part, placeOfPart(part)));
  return [
    files.length > 0 && html`<section id="change"><h2>The change</h2>${files}</section>`,
    section(
      'Parts whose code is not shown',
      others.length > rows.length ? [...rows, `And ${others.length - rows.length} more.`] : rows,
    ),
  ];
}
