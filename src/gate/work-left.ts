import type { NamedCheck } from '../model/checks.js';
import type { Line } from '../model/plan.js';
import { mappingDigest } from '../model/test-map.js';
import { resultsOf } from './check-runs.js';
import type { Context, Run } from './context.js';
import { currentResults, testsSeen } from './named-tests.js';
import { type AtBase, needsRed, resultsAtBase } from './red-before.js';

/** A pass of a check at this head that speaks to every line as it now stands, so that running it again would add nothing. */
export function standingPass(context: Context, check: NamedCheck): Run | undefined {
  const open = new Set(context.change.openLines);
  const lines = context.change.plans.flatMap((plan) => plan.lines).filter(({ types }) => types.includes(check.type));
  const speaksTo = (run: Run, line: Line): boolean => {
    const { rows, sharedId } = context.mappingOf(line);
    const mapping = check.type === 'test' ? mappingDigest({ rows, sharedId }) : undefined;
    if (open.has(line))
      return context
        .mentionsOf(line)
        .some(({ run: other, entry }) => other === run && entry.hash === line.hash && entry.tests?.mapping === mapping);
    const seen = testsSeen(context, line).find((result) => result.run === run);
    return mapping === undefined || (seen?.tests.mapping ?? '') === mapping;
  };
  return resultsOf(context, check).find(
    (run) => run.record.outcome === 'passed' && lines.every((line) => speaksTo(run, line)),
  );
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
      const isConclusive = ({ exact, tests }: AtBase): boolean =>
        exact && (tests.loadFailure === true || tests.passed.length + tests.failed.length + tests.flaky.length > 0);
      return [{ line, done: resultsAtBase(context, line, green).some(isConclusive) }];
    });
  return { lines: work.map(({ line }) => line), done: work.every(({ done }) => done) };
}
