import { bindsTo, isOnTopOf } from '../model/binding.js';
import type { Change } from '../model/change.js';
import type { NamedCheck } from '../model/checks.js';
import { isDecided } from '../model/line-tests.js';
import type { Line } from '../model/plan.js';
import { linesOf } from '../model/plan.js';
import { oldestFirst, type Stored } from '../model/records.js';
import { mappingDigest } from '../model/test-map.js';
import { CAPTURED_TYPES, type NamedCapture } from '../plan/captures.js';
import type { Context, Run } from './context.js';
import { findPass } from './line.js';
import { currentResults, testsSeen } from './named-tests.js';
import { type AtBase, needsRed, resultsAtBase } from './red-before.js';

/** A pass of a check at this head that speaks to every line as it now stands, so that running it again would add nothing. */
export function standingPass(context: Context, check: NamedCheck): Run | undefined {
  const open = new Set(context.change.openLines);
  const lines = linesOf(context.change.plans).filter(({ types }) => types.includes(check.type));
  const speaksTo = (run: Run, line: Line): boolean => {
    const mapping = check.type === 'test' ? mappingDigest(context.mappingOf(line)) : undefined;
    if (open.has(line))
      return context
        .mentionsOf(line)
        .some(({ run: other, entry }) => other === run && entry.hash === line.hash && entry.tests?.mapping === mapping);
    const seen = testsSeen(context, line).find((result) => result.run === run);
    return mapping === undefined || (seen?.tests.mapping ?? '') === mapping;
  };
  return context
    .resultsOf(check)
    .find((run) => run.record.outcome === 'passed' && lines.every((line) => speaksTo(run, line)));
}

/** The lines that a check shows green and that need red before; and whether each has had its run at this base. */
export function redWork(context: Context, check: NamedCheck): { lines: Line[]; done: boolean } {
  const work = context.change.openLines
    .filter((line) => needsRed(context, line))
    .flatMap((line) => {
      const green = currentResults(context, line).find(
        (result) => result.check === check && result.tests.passed.length > 0,
      );
      if (!green) return [];
      const isConclusive = ({ exact, tests }: AtBase): boolean => exact && isDecided(tests);
      return [{ line, done: resultsAtBase(context, line, green).some(isConclusive) }];
    });
  return { lines: work.map(({ line }) => line), done: work.every(({ done }) => done) };
}

/** One capture, for all the lines that ask it for one type. */
export interface CaptureWork {
  capture: NamedCapture;
  type: (typeof CAPTURED_TYPES)[number];
  lines: Line[];
  isTaken: boolean;
  hasBefore: boolean;
}

/** What a line's capture showed at this base. */
export function captureAtBase(context: Context, line: Line, type: CaptureWork['type']): Run | undefined {
  const digest = context.captureOf(line)?.digest;
  const runs = context.redMentionsOf(line).map(({ run }) => run);
  const isShown = ({ record, artifactProblems }: Run): boolean =>
    record.capture === digest && record.type === type && record.outcome === 'passed' && artifactProblems.length === 0;
  return digest === undefined
    ? undefined
    : oldestFirst(runs.filter((run) => isShown(run) && !context.isHearsay(run))).at(-1);
}

export function captureWork(context: Context): CaptureWork[] {
  const work = new Map<string, CaptureWork>();
  for (const line of context.change.openLines) {
    const capture = context.captureOf(line);
    for (const type of CAPTURED_TYPES) {
      if (!capture || !line.types.includes(type)) continue;
      const item = work.get(type + capture.digest) ?? { capture, type, lines: [], isTaken: true, hasBefore: true };
      item.lines.push(line);
      item.isTaken &&= findPass(context, line, type) !== undefined;
      item.hasBefore &&= captureAtBase(context, line, type) !== undefined;
      work.set(type + capture.digest, item);
    }
  }
  return [...work.values()];
}

/** Proof of a commit holds while only `.fable/` is edited, but would not hold for the commit of that edit. */
export function wouldGoStale({ record }: Stored, { target }: Change): boolean {
  const isOurs =
    record.kind === 'guard' || (record.kind === 'run' && record.provenance === 'configured' && !record.red);
  return isOurs && target.uncommitted && bindsTo(record.head, target) && !isOnTopOf(record.head, target);
}
