import { createHash } from 'node:crypto';
import { groupBy } from '../../util/collections.js';
import { shortOid } from '../../util/phrases.js';
import { reasonsByCriterion, stateLabel, titleOf } from '../summary.js';
import { renderCriterion } from './criterion.js';
import { diffSection, shortNames } from './diff.js';
import { type Block, html, Markup } from './html.js';
import type { PageInput } from './input.js';
import { concernsSection, header, obstacles } from './overview.js';
import { recordSections } from './record.js';
import { STYLES } from './styles.js';

const MOST_OPENED = 12;
const MOST_TESTS = 5;
const MOST_ATTEMPT_ROWS = 20_000;
const NO_DETAIL = { attempts: [], failures: [], before: [], after: [], attachments: [] };

function criteriaSection(input: PageInput): Block {
  const { criteria, reviews } = input.verdict;
  const unproven = criteria.filter((criterion) => stateLabel(criterion) !== 'verified');
  const rest = criteria.filter((criterion) => stateLabel(criterion) === 'verified');
  const pictured = rest.filter(({ line_hash }) => input.criteria.get(line_hash)?.after.length);
  const opened = new Set([...unproven, ...pictured].slice(0, MOST_OPENED));
  const reasonsOf = reasonsByCriterion(input.reasons);
  const reviewsOf = groupBy(reviews, ({ subject }) => subject);
  const names = shortNames(input.verdict);
  const mostAttempts = Math.max(3, Math.floor(MOST_ATTEMPT_ROWS / criteria.length));
  const items = [...unproven, ...rest].map((criterion) =>
    renderCriterion({
      criterion,
      shortName: names.get(criterion.ref) ?? criterion.ref,
      detail: input.criteria.get(criterion.line_hash) ?? NO_DETAIL,
      reasons: reasonsOf.get(criterion.ref) ?? [],
      reviews: reviewsOf.get(criterion.ref) ?? [],
      approvals: input.verdict.approvals.filter(({ subject }) => subject === criterion.id),
      isOpen: opened.has(criterion),
      mostAttempts,
    }),
  );
  const isTested = input.verdict.change_kind === 'tested';
  // A long list of tests that pass would push the code out of sight.
  const more = isTested ? items.splice(Math.max(MOST_TESTS, unproven.length)) : [];
  const filter =
    unproven.length > 0 &&
    rest.length > 0 &&
    html`<label><input type="checkbox" id="unproven"> Only the ${unproven.length} not verified</label>`;
  return (
    criteria.length > 0 &&
    html`<section id="lines"><div class="title"><h2>${isTested ? 'What its tests prove' : 'Acceptance criteria'}</h2>${filter}</div><ul class="rows">${items}</ul>
      ${more.length > 0 && html`<details class="rest"><summary>${more.length} more</summary><ul class="rows">${more}</ul></details>`}</section>`
  );
}

/** The proof page: one file with no script, which may load nothing. */
export function renderPage(input: PageInput): string {
  const { verdict } = input;
  const styleHash = createHash('sha256').update(STYLES).digest('base64');
  const policy = `default-src 'none'; img-src data:; media-src data:; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,">
    <title>${titleOf(verdict)} · ${verdict.verdict}</title>
    <style>${new Markup(STYLES)}</style></head>
    <body><main>${header(input)}${obstacles(input)}${concernsSection(input)}${criteriaSection(input)}${diffSection(input)}${recordSections(input)}</main>
    <footer>Written by git fable from the stored evidence. This page is a copy: to judge for yourself, run
      <code>git fable fetch &amp;&amp; git fable check${verdict.commit && !verdict.uncommitted && ` --commit ${shortOid(verdict.commit)}`}</code></footer>
    </body></html>
  `.source;
}
