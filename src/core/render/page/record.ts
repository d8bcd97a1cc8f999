// The end of the page: the checks and guards, and the runs behind the verdict, folded.

import { mainArtifact, type RecordView } from '../../model/record-view.js';
import { ASPECTS } from '../../model/records.js';
import type { Verdict } from '../../model/verdict.js';
import { isOneOf } from '../../util/collections.js';
import { byteSize, listSome, plural } from '../../util/phrases.js';
import { describeIntegrity, outcomeLabel, whereItRan } from '../records.js';
import { foldedSection, output, runLink, runName, section, status, timeOf } from './blocks.js';
import { type Block, html, type Markup } from './html.js';
import type { PageInput } from './input.js';

const MOST_FILES = 500;
const CHALLENGE_LIGHTS: Record<string, string> = { held: 'verified', found: 'flaky' };

function checksAndGuards({ checks, guards, findings }: Verdict): Block[] {
  const quiet = guards.filter(({ name, state }) => state === 'passed' && !findings.some(({ guard }) => guard === name));
  const unrun = guards.filter(({ state }) => state === 'missing');
  const names = (some: typeof guards): string => some.map(({ name }) => name).join(', ');
  return [
    ...checks.map(
      ({ name, type, state, evidence }) =>
        html`${status(state, state === 'missing' ? 'not run' : state)} <b>${name}</b> ${name !== type && html`<span class="muted">${type}</span>`} ${evidence && runLink(evidence)}`,
    ),
    quiet.length > 0 && html`${status('passed')} The guards found nothing: ${names(quiet)}.`,
    unrun.length > 0 && html`${status('open', 'not run')} These guards have not examined this head: ${names(unrun)}.`,
    ...findings.map(
      ({ id, rule, file, line, message, approval }) =>
        html`${approval ? status('approved') : status('failed', 'open')} <b>${rule}</b> <code>${file}:${line}</code> ${message} <span class="id">${id}</span>`,
    ),
  ].filter(Boolean);
}

function challengeRows({ challenges }: Verdict): Block[] {
  const hasSeveralChecks = new Set(challenges.map(({ check }) => check)).size > 1;
  return challenges.map(
    ({ name, check, state, summary }) =>
      html`${status(CHALLENGE_LIGHTS[state] ?? 'open', name)} ${hasSeveralChecks && html`<span class="muted">${check}:</span>`} ${state === 'could-not-run' && 'could not run: '}${summary}.`,
  );
}

function noteRows({ notes, landed, landed_green: green }: Verdict): string[] {
  return [
    ...notes,
    ...landed
      .filter(({ touched }) => touched.length > 0)
      .map(
        ({ id, description, touched, state }) =>
          `The change touches ${listSome(touched)}, the code of the landed criterion ${id} ("${description}"): ${state === 'verified' ? 'its tests are green' : 'no test shows that it still holds'}.`,
      ),
    ...(green > 0 ? [`${plural(green, 'landed criterion is', 'landed criteria are')} still green.`] : []),
  ];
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

export function recordSections({ verdict, records, current, outputs, files }: PageInput): Block {
  const rows = (isCurrent: boolean): Markup[] =>
    records
      .filter(({ id }) => current.has(id) === isCurrent)
      .reverse()
      .map((view) => recordRow(view, outputs.get(view.id)));
  const reviews = verdict.reviews
    .filter(({ subject }) => isOneOf(ASPECTS, subject))
    .map(
      ({ subject, verdict: opinion, reviewer, notes }) =>
        html`${status(opinion)} <b>${subject}</b>, by ${reviewer}: ${notes}`,
    );
  const listed = files
    .slice(0, MOST_FILES)
    .map(({ status: what, path }) => html`<code>${path}</code> <span class="muted">${what}</span>`);
  return [
    section('Checks and guards', checksAndGuards(verdict)),
    section('Reviews of the whole change', reviews),
    foldedSection('Challenges', challengeRows(verdict), 'These are further runs that tried to make the proof fail.'),
    foldedSection('Notes', noteRows(verdict)),
    foldedSection('Runs on this code', rows(true)),
    foldedSection(
      'Changed files',
      listed,
      files.length > MOST_FILES ? `These are the first of ${files.length}.` : undefined,
    ),
    foldedSection('History', rows(false), 'Every attempt and event is kept. No run here proves anything now.'),
  ];
}
