import type { PartResult } from '../../model/challenges.js';
import { CHALLENGES, type ChallengeName, filledIn, type ProbeResult } from '../../model/challenges.js';
import type { JudgedPart } from '../../model/parts.js';
import { idOf } from '../../model/record-ids.js';
import { type ChallengeRecord, newest, type Stored } from '../../model/records.js';
import type { ChallengeView, ChangedStatement, ChangedTest, Gap, Verdict } from '../../model/verdict.js';
import { groupBy, unique } from '../../util/collections.js';
import { clip } from '../../util/phrases.js';
import type { Facts } from '../facts/facts.js';
import { asksFor, checksToChallenge, criteriaToChallenge, currentChallenges } from '../rules/challenged-criteria.js';
import { changedOldTests, survivingMutants } from '../rules/challenges.js';
import { judgedPartsOf } from '../rules/part-states.js';
import { voidChallenges } from './challenge-warnings.js';

function hasFound({
  record: { lines = [], mutants = [], parts = [], probes, challenge, outcome, differences = [] },
}: Stored<ChallengeRecord>): boolean {
  const missesFault = ({ undone, wrongValue, ran }: PartResult): boolean =>
    ran !== false && wrongValue !== undefined && [undone, wrongValue].includes('missed');
  return (
    outcome === 'failed' ||
    differences.length > 0 ||
    mutants.some(({ state }) => state === 'survived') ||
    lines.some(({ emptied }) => emptied === 'green') ||
    parts.some((part) => (challenge === 'reach' ? part.ran === false : missesFault(part))) ||
    (challenge === 'reach' && probes.some(({ ran, ranInSuite }) => !ran && !ranInSuite))
  );
}

function viewOf(
  facts: Facts,
  name: ChallengeName,
  check: string,
  records: readonly Stored<ChallengeRecord>[],
): ChallengeView {
  const stored = records.find(hasFound) ?? newest(records);
  if (!stored) return { name, check, state: 'missing', summary: 'It has not run at this head', evidence: null };
  const { outcome, mutants, untried = 0 } = stored.record;
  const count = (wanted: string): number => mutants?.filter(({ state }) => state === wanted).length ?? 0;
  const hasNoResult = outcome === 'void' || outcome === 'unsupported';
  const warned =
    hasNoResult && voidChallenges(facts).some(({ details }) => details.explanation === stored.details.explanation);
  return {
    name,
    check,
    state: hasNoResult ? 'could-not-run' : outcome === 'idle' ? 'nothing-to-try' : hasFound(stored) ? 'found' : 'held',
    summary: stored.details.explanation ?? '',
    evidence: idOf(stored),
    ...(warned && { warned }),
    ...(mutants && {
      mutants: { killed: count('killed'), survived: count('survived'), unviable: count('unviable'), untried },
    }),
  };
}

function challengeViews(facts: Facts): ChallengeView[] {
  return CHALLENGES.flatMap((name) =>
    checksToChallenge(facts, name).flatMap((check) => {
      const isAsked = asksFor(facts, name);
      const records = isAsked || name === 'mutants' ? currentChallenges(facts, name, check) : [];
      return isAsked || records.length > 0 ? [viewOf(facts, name, check.name, records)] : [];
    }),
  );
}

function changedTests(facts: Facts): ChangedTest[] {
  return changedOldTests(facts).map(({ stored: { details }, key, claimedBy, test }) => ({
    test: details.tests?.[key] ?? '?',
    file: details.files?.[key] ?? null,
    line: test.row ?? null,
    scenario: claimedBy?.ref ?? null,
    before: details.before?.[key] ?? '',
    now: details.now?.[key] ?? (test.successors.length > 0 ? '' : null),
    ...(details.messages?.[key] && { quoted_from: details.messages[key] }),
  }));
}

function changedStatements(facts: Facts): ChangedStatement[] {
  const paths = new Map(facts.summary?.parts?.map(({ key, path }) => [key, path]));
  const open = new Set(facts.openCriteria);
  const probes = checksToChallenge(facts, 'reach').flatMap((check) => {
    const refs = new Map(
      criteriaToChallenge(facts, check).flatMap(({ subject, about }) =>
        open.has(about) ? [[subject, about.ref]] : [],
      ),
    );
    return currentChallenges(facts, 'reach', check).flatMap(({ record, details }) => {
      // Several probes can have the same lines.
      const counts = new Map<string, number>();
      return record.probes
        .filter(({ kind }) => kind === 'statement')
        .map((probe) => {
          const place = `${probe.key} ${probe.rows}`;
          counts.set(place, (counts.get(place) ?? 0) + 1);
          return {
            ...probe,
            place: `${place} ${counts.get(place)}`,
            file: paths.get(probe.key) ?? details.files?.[probe.key] ?? '?',
            refs: probe.by?.flatMap((at) => refs.get(record.lines?.[at]?.subject ?? '') ?? []) ?? [],
          };
        });
    });
  });
  return Array.from(groupBy(probes, ({ place }) => place).values(), (same) => {
    const [{ file, rows }] = same as [(typeof same)[number]];
    const any = (field: keyof ProbeResult): boolean => same.some((probe) => probe[field]);
    const state =
      any('ran') || (any('ranInSuite') && open.size === 0)
        ? 'executed'
        : any('ranInSuite')
          ? 'other-tests'
          : 'not-executed';
    return { file, lines: rows, state, executed_by: unique(same.flatMap(({ refs }) => refs)) };
  });
}

/** Statements that follow each other are one gap. */
function unexecutedGaps(statements: readonly ChangedStatement[]): Gap[] {
  const runs: { file: string; first: number; last: number }[] = [];
  for (const [at, { file, lines, state }] of statements.entries()) {
    if (state !== 'not-executed') continue;
    const [first = 1, last = first, open] = [lines[0], lines.at(-1), runs.at(-1)];
    if (open?.file === file && statements[at - 1]?.state === state && first <= open.last + 3)
      open.last = Math.max(last, open.last);
    else runs.push({ file, first, last });
  }
  const executed = new Set(
    statements.flatMap(({ file, lines, state }) => (state === 'not-executed' ? [] : [`${file}:${lines[0]}`])),
  );
  const oneLine = (file: string, line: number): string =>
    executed.has(`${file}:${line}`) ? 'One branch or callback in this line' : 'This statement';
  return runs.map(({ file, first, last }) => ({
    kind: 'not-executed',
    file,
    line: first,
    message:
      first === last ? `${oneLine(file, first)} never runs in a test` : `Lines ${first} to ${last} never run in a test`,
    fix: 'Add a test that gets here, and assert what it leads to',
  }));
}

function hollowGaps(parts: readonly JudgedPart[]): Gap[] {
  return parts.flatMap(({ part, state, missed = state === 'hollow' ? 'emptied' : undefined }) =>
    missed
      ? {
          kind: 'hollow',
          file: part.path,
          line: part.rows[0] ?? 1,
          message: `The tests still pass when ${clip(part.name ?? '?', 80)} ${missed === 'emptied' ? 'is emptied' : 'returns a wrong value'}`,
          fix: missed === 'emptied' ? 'Assert what it returns or does' : 'Assert the exact value that it returns',
        }
      : [],
  );
}

/** So much of a long line is shown on each side of a fault. */
const CONTEXT = 80;

/** A mutant's line as it is, and with the fault. */
function linesOf(
  text: string,
  [start, end]: readonly [number, number],
  template: string,
): Pick<Gap, 'before' | 'after'> {
  const left = text.slice(text.lastIndexOf('\n', start - 1) + 1, start).trimStart();
  const right = /^.*/.exec(text.slice(end, end + 2 * CONTEXT))?.[0] ?? '';
  const around = (code: string): string =>
    `${left.length > CONTEXT ? `…${left.slice(-CONTEXT)}` : left}${clip(code.replace(/\s*\n\s*/g, ' '), 300)}${clip(right.trimEnd(), CONTEXT)}`;
  return { before: around(text.slice(start, end)), after: around(filledIn(template, text.slice(start, end))) };
}

function mutantGaps(facts: Facts): Gap[] {
  return survivingMutants(facts).map(({ stored: { details }, key, line, span }) => {
    const [file = '?', template] = [details.files?.[key], details.now?.[key]];
    const text = facts.evidence.mutatedFiles?.get(file);
    return {
      kind: 'mutant-survived',
      file,
      line,
      message: `The tests still pass when ${details.messages?.[key]}`,
      fix: `Assert ${details.fixes?.[key]}`,
      ...(span && text !== undefined && template !== undefined && linesOf(text, span, template)),
    };
  });
}

export type ChallengeFields = Pick<Verdict, 'challenges' | 'changed_tests' | 'changed_statements' | 'gaps'>;

export function challengeFields(facts: Facts): ChallengeFields {
  const statements = changedStatements(facts);
  return {
    challenges: challengeViews(facts),
    changed_tests: changedTests(facts),
    changed_statements: statements,
    gaps: [...hollowGaps(judgedPartsOf(facts) ?? []), ...mutantGaps(facts), ...unexecutedGaps(statements)].sort(
      (a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1),
    ),
  };
}
