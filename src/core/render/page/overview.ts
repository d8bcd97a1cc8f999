// The top of the page: the verdict, what is in the way, and what needs a reviewer's eyes.

import type { DifferenceView, Verdict } from '../../model/verdict.js';
import { groupBy } from '../../util/collections.js';
import { plural, shortOid } from '../../util/phrases.js';
import { type Concern, concernsOf, firstConcerns, quotedLines } from '../concerns.js';
import { refusingDifferences } from '../differences.js';
import { partsByLabel } from '../parts.js';
import {
  caveatOf,
  changeReasonsOf,
  handOverLines,
  offersApproval,
  proofHeadlineOf,
  stateLabel,
  titleOf,
  unprovenFirst,
} from '../summary.js';
import { type Light, light, lightOf, nextStep, output, section, status, timeOf, withCode } from './blocks.js';
import { anchorIn, lightOfPart, partCounts } from './diff.js';
import { type Block, html, type Markup } from './html.js';
import type { PageInput } from './input.js';

const MOST_OF_A_LABEL = 3;
const MOST_FOLDED = 500;
const MOST_SEGMENTS = 40;

/** A bar of the parts or, until there are any, of the criteria. */
function meter(verdict: Verdict): Block {
  const { parts } = verdict;
  const states = unprovenFirst(verdict.criteria).map(stateLabel);
  const lights =
    parts.length > 0
      ? [...partsByLabel(verdict).values()].flat().map(lightOfPart)
      : states.map(lightOf).sort().reverse();
  const legend =
    parts.length > 0
      ? [html`<b>Parts:</b>`, partCounts(parts)]
      : Array.from(groupBy(states, String), ([state, { length }]) =>
          status(state, `${length} ${state.replaceAll('-', ' ')}`),
        );
  // Of very many, each segment stands for several, and no kind is rounded away.
  const share = Math.ceil(lights.length / MOST_SEGMENTS);
  const segments = lights.filter((kind, index) => index % share === 0 || kind !== lights[index - 1]);
  return (
    lights.length > 0 &&
    html`<div class="meter" aria-hidden="true">${segments.map((kind) => html`<i class="${kind}"></i>`)}</div><p class="legend">${legend}</p>`
  );
}

export function header({ verdict, next, branch, generatedAt }: PageInput): Markup {
  const { allowed, commit, uncommitted, base, base_ref, plans } = verdict;
  const caveat = caveatOf(verdict);
  const tone: Light = !allowed ? 'failed' : caveat ? 'waived' : 'verified';
  const facts: [string, Block][] = [
    [
      uncommitted ? 'Uncommitted work on' : 'Commit',
      html`<code>${commit ? shortOid(commit) : 'none yet'}</code> ${branch}`,
    ],
    ['Base', base && html`<code>${shortOid(base)}</code> ${base_ref}`],
    ['Risk', plans.find(({ risk }) => risk)?.risk],
    ['Written', `${timeOf({ created_at: generatedAt })} UTC`],
  ];
  return html`<header class="${tone}">
    <p class="verdict">${light(tone)}<b>${verdict.verdict}</b>${caveat && html` <span>but ${caveat}</span>`}</p>
    <h1>${withCode(titleOf(verdict))}</h1>
    <p>${proofHeadlineOf(verdict)}</p>
    ${meter(verdict)}
    <dl>${facts.map(([label, value]) => value && html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>
    ${next && nextStep(next)}
  </header>`;
}

const testOf = ({ test, test_file, call }: DifferenceView): Markup =>
  html`<details><summary>A test for ${test_file}</summary>${output(test, `A test of ${call}`)}</details>`;

const differenceMarkup = (difference: DifferenceView): Markup =>
  html`<div class="example"><code>${difference.call}</code><dl><div><dt>Before</dt><dd><code>${difference.before}</code></dd></div><div><dt>Now</dt><dd><code>${difference.after}</code></dd></div></dl>${testOf(difference)}</div>`;

const quoteMarkup = (concern: Concern): Markup =>
  html`<div class="quote">${quotedLines(concern).map((line) => html`<code class="${line.startsWith('-') ? 'removed' : 'added'}">${line}</code>`)}</div>`;

export function concernsSection({ verdict, diff }: PageInput): Block {
  const { shown, rest } = firstConcerns(concernsOf(verdict), MOST_OF_A_LABEL);
  const rowOf = (concern: Concern): Markup => {
    const { label, subject, place, text = '', differences, quote } = concern;
    const anchor = place && anchorIn(diff, place.file, place.line);
    return html`<div class="concern"><b class="label">${label}</b><div>
      <p>${subject && (anchor ? html`<a href="#${anchor}">${subject}</a>` : html`<b>${subject}</b>`)}${subject && text && '.'} ${withCode(text)}</p>
      ${differences?.map(differenceMarkup)}${quote && quoteMarkup(concern)}</div></div>`;
  };
  const more = html`<details><summary>${rest.length} more</summary><ul class="more">${rest.slice(0, MOST_FOLDED).map((each) => html`<li>${rowOf(each)}</li>`)}</ul>
    ${rest.length > MOST_FOLDED && html`<p><code>git fable status --verbose</code> has them all.</p>`}</details>`;
  return html`<div id="concerns">${section('Look at these', [...shown.map(rowOf), ...(rest.length > 0 ? [more] : [])])}</div>`;
}

export function obstacles({ verdict, reasons, next }: PageInput): Block {
  const { criteria, approve } = verdict;
  const failing = criteria.filter(({ state }) => state !== 'verified').length;
  const rows = [
    ...changeReasonsOf(reasons, criteria).map(
      ({ code, message, step }) =>
        html`${status('failed', code.replaceAll('-', ' '))} ${message} ${JSON.stringify(step) !== JSON.stringify(next) && nextStep(step)}`,
    ),
    ...refusingDifferences(verdict).map(differenceMarkup),
    ...(failing > 0
      ? [html`<a href="#lines">${plural(failing, 'criterion is', 'criteria are')} not verified.</a>`]
      : []),
    ...(offersApproval(verdict)
      ? [html`<span class="next">If it is right as it is, a person can accept it: <code>${approve}</code></span>`]
      : []),
  ];
  return [section('What is in the way', rows), section('Failed attempts', handOverLines(verdict))];
}
