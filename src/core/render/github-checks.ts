import { describeFinding } from '../model/guards.js';
import { repositoryLabel, type Verdict } from '../model/verdict.js';
import { groupBy } from '../util/collections.js';
import { listSome, plural } from '../util/phrases.js';
import { GAP_TITLES } from './challenges.js';
import { concernsOf, gapsOutsideRefusedParts, quotedLines, sentenceOf } from './concerns.js';
import { describeResults, testLines } from './differences.js';
import { blocks, bullets, escapeMarkdown, table } from './markdown.js';
import { markdownSummary, markOf } from './markdown-summary.js';
import { describePartView } from './parts.js';
import { oneLine } from './plain-text.js';
import { changeReasonsOf, headlineOf, repositoriesOf, stateLabel, unprovenFirst } from './summary.js';

export interface Annotation {
  path: string;
  line: number;
  title: string;
  message: string;
  /** Default: a failure. */
  level?: 'notice' | 'warning';
}

/** One result for a forge to show. There is no third conclusion: a neutral one would satisfy a required check. */
export interface CheckRunView {
  name: 'fable/shape' | 'fable/evidence' | 'fable/set';
  conclusion: 'success' | 'failure';
  title: string;
  /** Markdown, with what matters most first, because its end may be cut. */
  summary: string;
  annotations: Annotation[];
}

const conclusionOf = (ok: boolean): CheckRunView['conclusion'] => (ok ? 'success' : 'failure');

function annotation(
  path: string,
  line: number,
  title: string,
  lines: string[],
  level?: Annotation['level'],
): Annotation {
  return { path, line, title, message: lines.map(oneLine).join('\n'), ...(level && { level }) };
}

function challengeAnnotations(verdict: Verdict): Annotation[] {
  const { changed_statements, parts, differences } = verdict;
  const executed = changed_statements.filter(({ state }) => state === 'executed');
  return [
    ...parts.flatMap((part) =>
      part.outcome === 'passed'
        ? []
        : [
            annotation(
              part.file,
              part.lines[0] ?? 1,
              part.outcome === 'refused' ? 'Refused' : 'Not verified',
              [describePartView(part)],
              part.outcome === 'refused' ? undefined : 'warning',
            ),
          ],
    ),
    ...differences.map((each) => {
      const made = annotation(
        each.file,
        each.line,
        each.untested ? 'It behaves differently' : 'It also changes',
        [describeResults(each), `A test for ${each.test_file}:`],
        'warning',
      );
      return { ...made, message: [made.message, ...testLines(each, '')].join('\n') };
    }),
    ...concernsOf(verdict).flatMap((concern) => {
      const { label, place } = concern;
      const lines = [sentenceOf(concern), ...quotedLines(concern)];
      return label === 'Changed test' && place
        ? [annotation(place.file, place.line ?? 1, 'An old test changed', lines, 'warning')]
        : [];
    }),
    ...gapsOutsideRefusedParts(verdict).map(({ file, line, kind, message, fix, before = '', after = '' }) =>
      annotation(
        file,
        line,
        GAP_TITLES[kind],
        [`${message}. ${fix}.`, ...quotedLines({ quote: { before, after } })],
        'warning',
      ),
    ),
    // One for each file, because one for each statement would bury the diff.
    ...Array.from(
      groupBy(executed, ({ file }) => file),
      ([path, own]): Annotation => {
        const byCriteria = groupBy(own, ({ executed_by }) => executed_by.join(', ') || "the change's tests");
        const rows = Array.from(
          byCriteria,
          ([who, same]) =>
            `By ${who}: lines ${listSome(
              same.map(({ lines }) => String(lines[0])),
              30,
            )}`,
        );
        return annotation(path, own[0]?.lines[0] ?? 1, 'Executed', rows, 'notice');
      },
    ),
  ];
}

/** `places` gives the plan file and line of each criterion, by its hash. */
export function evidenceCheckRun(
  verdict: Verdict,
  places: ReadonlyMap<string, { path: string; line: number }>,
): CheckRunView {
  const { criteria, reasons, findings } = verdict;
  const count = headlineOf(verdict);
  const others = changeReasonsOf(reasons, criteria);
  const hashOf = new Map(criteria.map(({ ref, line_hash }) => [ref, line_hash]));
  const ofCriteria = reasons.flatMap(({ scenario, code, message, next: step }) => {
    const place = places.get(hashOf.get(scenario ?? '') ?? '');
    return place ? [annotation(place.path, place.line, `${scenario}: ${code}`, [message, `Next: ${step}`])] : [];
  });
  const ofGuards = findings
    .filter(({ approval }) => !approval)
    .map((finding) =>
      annotation(finding.file, finding.line, `${finding.rule} (${finding.id})`, [describeFinding(finding)]),
    );
  return {
    name: 'fable/evidence',
    conclusion: conclusionOf(verdict.allowed),
    title: `${count}${others.length > 0 ? `; ${listSome([...new Set(others.map(({ code }) => code))])}` : ''}`,
    summary: markdownSummary(verdict),
    annotations: [...ofCriteria, ...ofGuards, ...challengeAnnotations(verdict)],
  };
}

export function shapeCheckRun(problems: readonly Annotation[]): CheckRunView {
  const title =
    problems.length === 0
      ? 'The plans and the map are well formed'
      : `${plural(problems.length, 'problem')} in the plans or the map`;
  const summary =
    problems.length === 0
      ? `${title}, and every map entry names a test that exists.`
      : blocks(`### ${title}`, bullets(problems.map(({ path, line, message }) => `${path}:${line}: ${message}`)));
  return {
    name: 'fable/shape',
    conclusion: conclusionOf(problems.length === 0),
    title,
    summary,
    annotations: [...problems],
  };
}

export function setCheckRun(
  { criteria }: Verdict,
  repositories: Parameters<typeof repositoryLabel>[0][],
): CheckRunView {
  const proven = criteria.filter(({ state }) => state === 'verified').length;
  const title = `${proven}/${criteria.length} verified across ${repositories.map(repositoryLabel).join(' · ')}`;
  const rows = unprovenFirst(criteria).map((criterion) => [
    `${markOf(criterion)} ${stateLabel(criterion)}`,
    criterion.ref,
    repositoriesOf(criterion),
  ]);
  const summary = blocks(
    `### ${escapeMarkdown(title)}`,
    rows.length > 0 && table(['State', 'Criterion', 'Repositories'], rows),
  );
  return { name: 'fable/set', conclusion: conclusionOf(proven === criteria.length), title, summary, annotations: [] };
}

/** What could not be judged has failed. */
export function errorCheckRun(
  name: CheckRunView['name'],
  { message, next }: { message: string; next: string },
): CheckRunView {
  const summary = blocks(
    `### ${name}: could not judge`,
    bullets(message.split('\n')),
    `**Next:** ${escapeMarkdown(next)}`,
  );
  return { name, conclusion: 'failure', title: `Could not judge: ${oneLine(message)}`, summary, annotations: [] };
}
