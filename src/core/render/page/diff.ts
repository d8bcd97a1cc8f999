import type { ChangedStatement, Gap, Verdict } from '../../model/verdict.js';
import { groupBy, indexBy } from '../../util/collections.js';
import type { DiffLine } from '../../util/line-diff.js';
import { listSome, plural } from '../../util/phrases.js';
import { describeGap, GAP_TITLES } from '../challenges.js';
import { countOfParts, labelOfPart, placeOfPart, worstFirst } from '../parts.js';
import { output, section, status } from './blocks.js';
import { type Block, html, Markup } from './html.js';
import type { FileDiff, PageInput } from './input.js';

const STATE_WORDS = { executed: 'executed', 'other-tests': 'only other tests', 'not-executed': 'not executed' };

/** A test's id says nothing to a reader, so the page numbers the tests in the order of their list. */
export function shortNames({ criteria }: Verdict): Map<string, string> {
  return new Map(criteria.map(({ ref, from_test }, at) => [ref, from_test ? `test ${at + 1}` : ref]));
}

interface Marks {
  statements: ChangedStatement[];
  gaps: Gap[];
  names: Map<string, string>;
}

function lineMarkup(
  { kind, line, text }: DiffLine,
  statements: readonly ChangedStatement[],
  gaps: readonly Gap[],
  names: Marks['names'],
): Markup {
  // Of several statements in one line, the least proven is shown.
  const [worst] = ['not-executed', 'other-tests', 'executed'].flatMap((wanted) =>
    statements.filter(({ state }) => state === wanted),
  );
  const isPartly = worst?.state !== 'executed' && statements.some(({ state }) => state === 'executed');
  const tone =
    gaps.length > 0 || worst?.state === 'not-executed' ? 'flaky' : worst?.state === 'executed' ? 'verified' : 'open';
  const who = listSome(worst?.executed_by.map((ref) => names.get(ref) ?? ref) ?? [], 2);
  const label =
    worst?.lines[0] === line && (isPartly ? 'partly executed' : who ? `✓ ${who}` : STATE_WORDS[worst.state]);
  const sign = { same: '', added: '+', removed: '−' }[kind];
  return html`<div class="row ${kind}${(worst || gaps.length > 0) && ` marked ${tone}`}"><span class="number">${kind !== 'removed' && line}</span><span class="sign">${sign}</span><code>${text}</code>${label && html`<span class="mark">${label}</span>`}</div>${gaps.map(
    ({ kind: what, message, fix, after }) =>
      html`<p class="gap flaky"><b>${GAP_TITLES[what]}.</b> ${message}${after !== undefined && html`: <code>${after}</code>`}. <span class="muted">${fix}.</span></p>`,
  )}`;
}

function fileMarkup({ path, isCode, hunks, linesLeftOut }: FileDiff, { statements, gaps, names }: Marks): Markup {
  const [byLine, gapsByLine] = [
    indexBy(statements, ({ lines }) => lines.map(String)),
    groupBy(gaps, ({ line }) => String(line)),
  ];
  const executed = statements.filter(({ state }) => state === 'executed').length;
  const markupOf = (line: DiffLine): Markup => {
    const key = line.kind === 'removed' ? '' : String(line.line);
    return lineMarkup(line, byLine.get(key) ?? [], gapsByLine.get(key) ?? [], names);
  };
  return html`<details class="diff"${isCode && new Markup(' open')}><summary><code>${path}</code> <span class="counts">${statements.length > 0 && html`<span class="muted">${executed} of ${statements.length} executed</span>`} ${gaps.length > 0 && status('flaky', plural(gaps.length, 'gap'))}</span></summary>
    ${hunks.map((hunk) => html`<div class="hunk">${hunk.map(markupOf)}</div>`)}${linesLeftOut > 0 && html`<p class="muted hunk">${plural(linesLeftOut, 'more line')} did not fit.</p>`}</details>`;
}

/** The change's diff, with what the tests show of each changed statement. */
export function diffSection({ diff, verdict }: PageInput): Block {
  const [statements, gaps] = [
    groupBy(verdict.changed_statements, ({ file }) => file),
    groupBy(verdict.gaps, ({ file }) => file),
  ];
  const names = shortNames(verdict);
  const shown = new Set(diff.filter(({ linesLeftOut }) => linesLeftOut === 0).map(({ path }) => path));
  const files = diff.map((file) =>
    fileMarkup(file, { statements: statements.get(file.path) ?? [], gaps: gaps.get(file.path) ?? [], names }),
  );
  return [
    diff.length > 0 &&
      html`<section id="change"><h2>The change</h2>${statements.size > 0 && html`<p class="muted">Each changed statement, branch and callback names the criteria whose tests execute it.</p>`}${files}</section>`,
    section(
      'Gaps in code that did not fit',
      verdict.gaps
        .filter(({ file }) => !shown.has(file))
        .slice(0, 100)
        .map(describeGap),
    ),
  ];
}

const MOST_PARTS = 200;
const PART_LIGHTS: Record<string, string> = { proven: 'verified', refused: 'failed', 'not verified': 'flaky' };

export function partsSection({ verdict }: PageInput): Block {
  const rows = worstFirst(verdict)
    .slice(0, MOST_PARTS)
    .map((part) => {
      const label = labelOfPart(part);
      return html`${status(PART_LIGHTS[label] ?? 'open', label === part.state ? label : `${part.state}, ${label}`)} <code>${placeOfPart(part)}</code>
      <p>${part.why} ${part.tests.length > 0 && html`<span class="muted">Tests: ${listSome(part.tests, 2)}</span>`}</p>`;
    });
  const more = verdict.parts.length - rows.length;
  return html`<div id="parts">${section('Parts', more > 0 ? [...rows, `And ${more} more.`] : rows)}</div>`;
}

export function differencesSection({ verdict }: PageInput): Block {
  const rows = verdict.differences.map(
    ({
      file,
      line,
      call,
      before,
      after,
      test,
      test_file,
      untested,
    }) => html`${status(untested ? 'failed' : 'flaky', untested ? 'no test shows it' : 'also changes')} <code>${call}</code> <span class="muted">${file}:${line}</span>
      <div class="pair"><div class="side open"><b>Before</b>${output(before, `${call}, before`)}</div><div class="side flaky"><b>Now</b>${output(after, `${call}, now`)}</div></div>
      <details><summary>A test for ${test_file}</summary>${output(test, `A test of ${call}`)}</details>`,
  );
  return html`<div id="differences">${section('Differences', rows, 'Inputs for which the old code and the new give different results.')}</div>`;
}

export function changedTestsSection({ verdict }: PageInput): Block {
  const names = shortNames(verdict);
  const lines = verdict.changed_tests.slice(0, 100).map(
    ({
      test,
      file,
      scenario,
      before,
      now,
    }) => html`<b>${test}</b> ${file && html`<code>${file}</code>`} <span class="muted">${scenario ? `is now a test of ${names.get(scenario) ?? scenario}` : 'belongs to no criterion'}</span>
      <div class="pair"><div class="side open"><b>Before</b>${output(before, `${test}, before`)}</div><div class="side flaky"><b>Now</b>${now === null ? html`<p>It is gone.</p>` : output(now, `${test}, now`)}</div></div>`,
  );
  return html`<div id="old-tests">${section('Old tests that changed', lines, 'As the base has them, these no longer pass on the new code.')}</div>`;
}

/** How far the tests reach, in the page's header. */
export function reachSummary({
  changed_statements: statements,
  gaps,
  changed_tests,
  warnings,
  challenges,
  parts,
}: Verdict): Block {
  const executed = statements.filter(({ state }) => state === 'executed').length;
  const counts = challenges.flatMap(({ mutants }) => mutants ?? []);
  const sum = (field: keyof (typeof counts)[number]): number => counts.reduce((total, each) => total + each[field], 0);
  const tried = sum('killed') + sum('survived');
  const item = (isGood: boolean, place: string, text: string): Markup =>
    html`<a href="#${place}">${status(isGood ? 'verified' : 'flaky', text)}</a>`;
  const items = [
    parts.length > 0 &&
      item(
        parts.every(({ outcome }) => outcome === 'passed'),
        'parts',
        `Parts: ${countOfParts({ parts })}`,
      ),
    statements.length > 0 &&
      item(
        executed === statements.length,
        'change',
        `${executed} of ${plural(statements.length, 'changed statement')} executed`,
      ),
    gaps.some(({ kind }) => kind === 'hollow') && item(false, 'change', 'New code is not asserted'),
    tried > 0 &&
      item(
        sum('survived') === 0,
        'change',
        `${sum('killed')} of ${plural(tried, 'mutant')} noticed${sum('untried') > 0 ? `, ${sum('untried')} untried` : ''}`,
      ),
    changed_tests.length > 0 && item(false, 'old-tests', `${plural(changed_tests.length, 'old test')} changed`),
    warnings.length > 0 && item(false, 'warnings', plural(warnings.length, 'warning')),
  ];
  return items.some(Boolean) && html`<p class="legend reach">${items}</p>`;
}

export function challengesSection({ verdict }: PageInput): Block {
  const hasSeveralChecks = new Set(verdict.challenges.map(({ check }) => check)).size > 1;
  const lights = {
    held: 'verified',
    found: 'flaky',
    'nothing-to-try': 'open',
    'could-not-run': 'open',
    missing: 'open',
  };
  return section(
    'Challenges',
    verdict.challenges.map(
      ({ name, check, state, summary }) =>
        html`${status(lights[state], name)} ${hasSeveralChecks && html`<span class="muted">${check}:</span>`} ${state === 'could-not-run' && 'could not run: '}${summary}.`,
    ),
    'Further runs that tried to make the proof fail.',
  );
}
