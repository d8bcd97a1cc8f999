import { createHash } from 'node:crypto';
import { mainArtifact, type RecordView } from '../../model/record-view.js';
import { ASPECTS } from '../../model/records.js';
import type { Verdict } from '../../model/verdict.js';
import { groupBy, isOneOf } from '../../util/collections.js';
import { byteSize, listSome, plural, shortOid } from '../../util/phrases.js';
import { describeIntegrity, outcomeLabel, whereItRan } from '../records.js';
import { changeReasonsOf, handOverLines, proofHeadlineOf, reasonsByCriterion, stateLabel, tally } from '../verdict.js';
import {
  type Light,
  light,
  lightOf,
  nextStep,
  output,
  runLink,
  runName,
  section,
  status,
  timeOf,
  withCode,
} from './blocks.js';
import { renderCriterion } from './criterion.js';
import {
  challengesSection,
  changedTestsSection,
  differencesSection,
  diffSection,
  partsSection,
  reachSummary,
  shortNames,
} from './diff.js';
import { type Block, html, Markup } from './html.js';
import type { PageInput } from './input.js';
import { STYLES } from './styles.js';

const MOST_OPENED = 12;
const MOST_ATTEMPT_ROWS = 20_000;
const MOST_FILES = 500;
const NO_DETAIL = { attempts: [], failures: [], before: [], after: [], attachments: [] };

function meter({ criteria }: Verdict): Block {
  const states = groupBy(criteria, (criterion) => stateLabel(criterion));
  const order: Light[] = ['verified', 'waived', 'flaky', 'failed', 'open'];
  const lights = criteria
    .map((criterion) => lightOf(stateLabel(criterion)))
    .sort((a, b) => order.indexOf(a) - order.indexOf(b));
  // Of very many criteria each segment stands for several, and no kind is rounded away.
  const share = Math.ceil(lights.length / 40);
  const segments = lights.filter((kind, index) => index % share === 0 || kind !== lights[index - 1]);
  return (
    criteria.length > 0 &&
    html`<div class="meter" aria-hidden="true">${segments.map((kind) => html`<i class="${kind}"></i>`)}</div>
      <p class="legend">${[...states].sort(([a], [b]) => order.indexOf(lightOf(a)) - order.indexOf(lightOf(b))).map(([state, criteria]) => status(state, `${criteria.length} ${state.replaceAll('-', ' ')}`))}</p>`
  );
}

function header({ verdict, next, branch, generatedAt }: PageInput): Markup {
  const { allowed, commit, uncommitted, base, base_ref, plans, approvals } = verdict;
  const kind = allowed ? 'verified' : 'failed';
  const facts: [string, Block][] = [
    [
      uncommitted ? 'Uncommitted work on' : 'Commit',
      html`<code>${commit ? shortOid(commit) : 'none yet'}</code> ${branch}`,
    ],
    ['Base', base && html`<code>${shortOid(base)}</code> ${base_ref}`],
    ['Risk', plans.find(({ risk }) => risk)?.risk],
    ['Exceptions', approvals.length > 0 && html`<a href="#approvals">${plural(approvals.length, 'approval')}</a>`],
    ['Written', `${timeOf({ created_at: generatedAt })} UTC`],
  ];
  return html`<header class="${kind}">
    <h1><span class="verdict">${light(kind)}${verdict.verdict}</span> <span>${proofHeadlineOf(verdict)}</span></h1>
    <p class="goal">${withCode(verdict.goal ?? 'This change has no plan.')}</p>
    ${meter(verdict)}
    ${reachSummary(verdict)}
    <dl>${facts.map(([label, value]) => value && html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>
    ${next && (!next.advice || verdict.fix_loop?.stop) && nextStep(next)}
  </header>`;
}

function lines(input: PageInput): Block {
  const { criteria, reviews } = input.verdict;
  const unproven = criteria.filter((criterion) => stateLabel(criterion) !== 'verified');
  const rest = criteria.filter((criterion) => stateLabel(criterion) === 'verified');
  const pictured = rest.filter(({ line_hash }) => input.criteria.get(line_hash)?.after.length);
  const opened = new Set([...unproven, ...pictured, ...(criteria.length === 1 ? rest : [])].slice(0, MOST_OPENED));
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
  const filter =
    unproven.length > 0 &&
    rest.length > 0 &&
    html`<label><input type="checkbox" id="unproven"> Only the ${unproven.length} not verified</label>`;
  return (
    criteria.length > 0 &&
    html`<section id="lines"><div class="title"><h2>${input.verdict.change_kind === 'tested' ? 'What its tests show' : 'What was promised'}</h2>${filter}</div><ul class="rows">${items}</ul></section>`
  );
}

function recordRow(view: RecordView, text: string | undefined): Markup {
  const { id, kind, run, subjects, explanation, by, artifacts } = view;
  const what = run
    ? html`${runName(run)}: <b>${outcomeLabel(run)}</b> ${!run.at_base && `at ${whereItRan(run)}`}`
    : html`${kind === 'verification' ? 'verify' : kind}: ${explanation ?? view.text}`;
  const artifact = mainArtifact(artifacts);
  const facts: [string, Block][] = [
    [run ? 'Criteria' : 'About', listSome(subjects, 12)],
    ['Provenance', run && `${run.provenance}, ${run.strength}`],
    ['Command', run?.command && html`<code>${run.command}</code>`],
    ['Ending', run && explanation],
    ['Text', (run || explanation) && view.text],
    ['By', by],
    ['Artifact', artifact && html`${byteSize(artifact.size)}, SHA-256 <code>${artifact.sha256}</code>`],
    ['Integrity', describeIntegrity(view)],
  ];
  // The id is on the contents, so that following a link to it opens the row.
  return html`<details class="record"><summary><span class="id">${id}</span> <span>${what}</span> <span class="muted">${timeOf(view)}</span></summary>
    <div class="body" id="${id}"><dl>${facts.map(([label, value]) => value && html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>${text && output(text, `The output of ${id}`)}</div></details>`;
}

const warningsSection = ({ verdict }: PageInput): Block =>
  html`<div id="warnings">${section(
    'Warnings',
    verdict.warnings.map(({ message }) => withCode(message)),
  )}</div>`;

function verdictSections({ verdict }: PageInput): Block {
  const { checks, guards, findings, approvals, reviews, landed } = verdict;
  const controls = [...checks, ...guards.map((guard) => ({ ...guard, type: 'guard' }))];
  const held = verdict.landed_green;
  return [
    controls.length > 0 &&
      html`<section><h2>Checks and guards</h2><ul class="controls">${controls.map(
        ({ name, type, state, evidence }) =>
          html`<li><b>${name}</b> <span class="muted">${type}</span><br>${status(state, state === 'missing' ? 'not run' : state)} ${evidence && runLink(evidence)}</li>`,
      )}</ul></section>`,
    section(
      'Guard findings',
      findings.map(
        ({ id, rule, file, line, message, approval }) =>
          html`${approval ? status('approved') : status('failed', 'open')} <b>${rule}</b> <code>${file}:${line}</code> ${message} <span class="id">${id}</span>`,
      ),
    ),
    html`<div id="approvals">${section(
      'Approvals',
      approvals.map(
        ({ id, covers, reason, by, signed_by }) =>
          html`${status('approved')} ${covers}<p><q>${reason}</q> <span class="muted">${by && `${by}, `}${signed_by ? `signed by ${signed_by}` : 'self-attested'}</span> <span class="id">${id}</span></p>`,
      ),
      'The verdict relies on these exceptions.',
    )}</div>`,
    section(
      'Reviews of the whole change',
      reviews
        .filter(({ subject }) => isOneOf(ASPECTS, subject))
        .map(
          ({ subject, verdict: opinion, reviewer, notes: text }) =>
            html`${status(opinion)} <b>${subject}</b>, by ${reviewer}: ${text}`,
        ),
    ),
    section('Worth knowing', [
      ...verdict.notes,
      ...landed.flatMap(({ id, description, touched, state }) =>
        touched.length > 0
          ? [
              `The change touches ${listSome(touched)}, the code of the landed criterion ${id} ("${description}"): ${state === 'verified' ? 'its tests are green' : 'no test shows that it still holds'}.`,
            ]
          : [],
      ),
      ...(held > 0 ? [`${plural(held, 'landed criterion', 'landed criteria')} still green.`] : []),
    ]),
  ];
}

function obstacles({ verdict, reasons }: PageInput): Block {
  const { findings, blockers } = verdict;
  const open = findings.filter(({ approval }) => !approval).length;
  // Findings and blockers have rows of their own.
  const others = changeReasonsOf(reasons, verdict.criteria).filter(
    ({ code }) => code !== 'blocked' && (code !== 'guard' || open === 0),
  );
  return [
    section('What is in the way', [
      ...blockers.map(({ id, description }) => html`${status('blocked')} ${description} <span class="id">${id}</span>`),
      ...(open > 0
        ? [html`${status('failed', 'guard')} ${plural(open, 'finding is', 'findings are')} open: see below.`]
        : []),
      ...others.map(
        ({ code, message, step }) => html`${status('failed', code.replaceAll('-', ' '))} ${message} ${nextStep(step)}`,
      ),
    ]),
    section('Failed attempts', handOverLines(verdict)),
  ];
}

function records({ records: all, current, outputs, files }: PageInput): Block {
  const rows = (isCurrent: boolean): Markup[] =>
    all
      .filter(({ id }) => current.has(id) === isCurrent)
      .reverse()
      .map((view) => recordRow(view, outputs.get(view.id)));
  const listed = files
    .slice(0, MOST_FILES)
    .map(({ status: what, path }) => html`<li><span class="muted">${what}</span> <code>${path}</code></li>`);
  return [
    section('Runs on this code', rows(true)),
    files.length > 0 &&
      html`<section><details class="files"><summary><h2>${plural(files.length, 'file')} changed</h2></summary><ul>${listed}</ul>${files.length > MOST_FILES && html`<p>And ${files.length - MOST_FILES} more.</p>`}</details></section>`,
    html`<div id="history">${section('History', rows(false), 'Earlier runs, and the log of events. Every attempt is kept, and no run here proves anything now.')}</div>`,
  ];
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
    <title>${verdict.verdict} · ${tally(verdict)} · ${verdict.goal ?? 'git fable'}</title>
    <style>${new Markup(STYLES)}</style></head>
    <body><main>${header(input)}${obstacles(input)}${warningsSection(input)}${differencesSection(input)}${partsSection(input)}${lines(input)}${changedTestsSection(input)}${diffSection(input)}${challengesSection(input)}${verdictSections(input)}${records(input)}</main>
    <footer>Written by git fable from the stored evidence. This page is a copy: to judge for yourself, run
      <code>git fable fetch &amp;&amp; git fable check${verdict.commit && !verdict.uncommitted && ` --commit ${shortOid(verdict.commit)}`}</code></footer>
    </body></html>
  `.source;
}
