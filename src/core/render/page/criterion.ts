import type { ExplainedReason } from '../../model/judgement.js';
import type { ApprovalView, Criterion, ReviewView } from '../../model/verdict.js';
import { repositoryLabel } from '../../model/verdict.js';
import { plural } from '../../util/phrases.js';
import { whereItRan } from '../records.js';
import { stateLabel } from '../summary.js';
import { light, lightOf, nextStep, output, runLink, runName, status, timeOf, withCode } from './blocks.js';
import { type Block, html, type Markup } from './html.js';
import type { CriterionAttempt, CriterionDetail, Media } from './input.js';

export interface CriterionSection {
  criterion: Criterion;
  /** What the diff calls it. */
  shortName: string;
  detail: CriterionDetail;
  reasons: ExplainedReason[];
  reviews: ReviewView[];
  approvals: ApprovalView[];
  isOpen: boolean;
  mostAttempts: number;
}

function media({ run, name, mime, sha256, base64 }: Media, what: string): Markup {
  if (base64 === undefined)
    return html`<p class="muted">Stored with it: ${name} <code>git fable show ${run} --artifact ${sha256.slice(0, 10)} -o FILE</code></p>`;
  // As an image, an SVG can run no script and load nothing.
  const source = `data:${mime};base64,${base64}`;
  return mime.startsWith('video/')
    ? html`<video controls preload="metadata" aria-label="${what}: ${name}" src="${source}"></video>`
    : html`<img alt="${what}: ${name}" src="${source}">`;
}

function pictures({ criterion: { ref }, detail: { before, after, attachments } }: CriterionSection): Block {
  const shown = attachments.filter(({ base64 }) => base64 !== undefined);
  const figure = (caption: string, items: readonly Media[]): Block =>
    items[0] &&
    html`<figure><figcaption><b>${caption}</b> ${runLink(items[0].run)}</figcaption>${items.map((item) => media(item, `${ref}, ${caption.toLowerCase()}`))}</figure>`;
  return [
    before.length + after.length > 0 &&
      html`<div class="pair">${figure('Before', before)}${figure('After', after)}</div>`,
    shown.length > 0 && html`<div class="pair">${shown.map((item) => figure(item.name, [item]))}</div>`,
    attachments.filter((item) => !shown.includes(item)).map((item) => media(item, ref)),
  ];
}

const RED_WORDS = {
  assertion: 'Its test failed at the base',
  'missing-name': 'It failed at the base only because a name was missing there',
  'load-failure': 'Its test file did not load at the base, so no assertion ran',
  exempt: 'Marked unchanged, so it need not fail before',
  waived: 'There is no base to fail at',
};

function redAndGreen({ criterion: { red, before, proof, tests, state }, detail }: CriterionSection): Block {
  const green = proof.find(({ type }) => type === 'test');
  if (!green && before.length === 0) return false;
  const said = red
    ? RED_WORDS[red]
    : before.length > 0
      ? 'The fault was reproduced'
      : state === 'already-passing'
        ? 'Its test passed at the base too'
        : 'Not shown to fail';
  const why = detail.failures.find(({ isAtBase }) => isAtBase);
  return html`<div class="pair">
    <div class="side ${before.length > 0 ? 'failed' : 'open'}"><b>${before.length > 0 ? 'Red before' : 'Before'}</b> ${before.slice(-1).map(runLink)}
      <p>${said}.</p>${why && html`<details><summary>How it failed</summary>${output(why.text, 'The failure at the base')}</details>`}</div>
    <div class="side ${green ? 'verified' : 'open'}"><b>${green ? 'Green after' : 'After'}</b> ${green && runLink(green.id)}
      ${tests.length > 0 ? html`<ul class="tests">${tests.map((name) => html`<li>${name}</li>`)}</ul>` : html`<p>${green ? `A command passed (${green.provenance}).` : 'No pass counts at this head.'}</p>`}</div>
  </div>`;
}

function attemptRow({ run: view, result, isCurrent }: CriterionAttempt): Markup {
  const { id, run } = view;
  const where = run?.at_base ? 'on the base' : `at ${run && whereItRan(run)}`;
  return html`<li class="${isCurrent ? '' : 'past'}">${runLink(id)} <span>${run && runName(run)}: <b>${result}</b> ${where}</span> <span class="muted">${isCurrent ? '' : 'history · '}${timeOf(view)}</span></li>`;
}

function attempts({ detail, mostAttempts }: CriterionSection): Block {
  const all = detail.attempts;
  const hidden = all.length - mostAttempts;
  return (
    all.length > 0 &&
    html`<details class="attempts"><summary>${plural(all.length, 'attempt')}</summary><ol>${all.slice(-mostAttempts).reverse().map(attemptRow)}</ol>
      ${hidden > 0 && html`<p class="muted">The ${hidden} earlier ones are under History.</p>`}</details>`
  );
}

function tags({ evidence_required, attributes, unchanged, proof, before, from_test }: Criterion): Block {
  const marks = Object.entries(attributes).map(([key, value]) => (value === 'true' ? key : `${key}=${value}`));
  const doubts = proof.flatMap(({ provenance, strength, carried, reused_from }) => [
    provenance !== 'configured' && provenance.replace('-', ' '),
    strength === 'weak' && 'weak',
    carried && 'carried',
    reused_from !== undefined && 'reused',
  ]);
  const isRedToGreen = before.length > 0 && proof.some(({ type }) => type === 'test');
  return [
    !from_test &&
      [
        ...evidence_required,
        ...(unchanged ? ['unchanged'] : []),
        ...marks,
        ...(isRedToGreen ? ['red → green'] : []),
      ].map((tag) => html`<span class="tag">${tag}</span>`),
    [...new Set(doubts)].map((tag) => tag && html`<span class="tag doubt">${tag}</span>`),
  ];
}

export function renderCriterion(view: CriterionSection): Markup {
  const { criterion, detail, reasons, reviews, isOpen } = view;
  const { ref, description, proof, repositories = [] } = criterion;
  const state = stateLabel(criterion);
  const others = proof.filter(({ id, type }) => type !== 'test' && !detail.after.some(({ run }) => run === id));
  return html`<li class="line is-${lightOf(state)}"><details id="${ref}" ${isOpen && html`open`}>
    <summary>${light(lightOf(state))}<span class="what"><b class="ref">${view.shortName}</b> ${withCode(description)} <span class="tags">${tags(criterion)}</span></span> <span class="state ${lightOf(state)}">${state.replaceAll('-', ' ')}</span></summary>
    <div class="body">
      ${reasons.map((reason) => html`<p class="why">${reason.text.replace(/^\w/, (letter) => letter.toUpperCase())} ${nextStep(reason.step)}</p>`)}
      ${detail.failures.map(({ run, isAtBase, title, text }) => !isAtBase && html`<figure><figcaption><b>${title}</b> ${runLink(run)}</figcaption>${output(text, `The failure of ${ref}`)}</figure>`)}
      ${repositories.length > 0 && html`<p class="places">${repositories.map((place) => status(place.state, `${repositoryLabel(place)}: ${place.state}`))}</p>`}
      ${redAndGreen(view)}${pictures(view)}
      ${others.length > 0 && html`<p>${others.map(({ id, type, provenance }) => html`<span class="proof">${type}: ${runLink(id)} (${provenance})</span> `)}</p>`}
      ${view.approvals.map(({ covers, reason, by }) => html`<p>${status('approved')} ${covers}: <q>${reason}</q> <span class="muted">${by}</span></p>`)}
      ${reviews.map(({ verdict, reviewer, notes }) => html`<p>${status(verdict)} <b>${reviewer}:</b> ${notes}</p>`)}
      ${attempts(view)}
    </div></details></li>`;
}
