import { isIntact, ofKind } from '../../core/model/records.js';
import type { TestResult } from '../../core/test-reports/report.js';
import { unique } from '../../core/util/collections.js';
import { FOLDERS } from '../../store/layout.js';
import { keyOf } from '../checks/line-tests.js';
import { type Challenger, failedIn, namesByKey } from './challenger.js';

async function recordedAtBase({ journal, check, options: { rerun } }: Challenger): Promise<string[] | undefined> {
  const { current, made, recorder } = journal;
  const { store, change, options } = current;
  const stored =
    rerun || recorder.signs || options.ciRunNames
      ? []
      : (await store.load([FOLDERS.content(change.baseContent ?? '')])).records;
  const own = ofKind([...made, ...stored], 'challenge').filter(
    ({ record }) => record.challenge === 'base' && record.check === check.digest && record.outcome !== 'void',
  );
  return own.length > 0 ? unique(own.filter(isIntact).flatMap(({ record }) => record.failed)) : undefined;
}

/** The keys of the tests that fail on the base as it is. The whole suite runs there only if one of `tests` fails alone. */
export async function failuresAtBase(challenger: Challenger, tests: readonly TestResult[]): Promise<string[]> {
  const { baseTree: tree } = challenger.journal.current.position;
  const recorded = await recordedAtBase(challenger);
  if (recorded || !tree) return recorded ?? [];
  const finding = await challenger.attempt('base', async () => {
    const command = await (await challenger.narrower()).commandFor(tests);
    const failedAlone = new Set(
      (command ? failedIn(await challenger.execute({ where: 'base', tree, command })) : tests).map(keyOf),
    );
    if (!tests.some((test) => failedAlone.has(keyOf(test)))) return undefined;
    const execution = await challenger.execute({ where: 'base', tree, command: challenger.check.command });
    const failed = failedIn(execution);
    const outcome = !execution.tests ? 'void' : failed.length > 0 ? 'failed' : 'passed';
    return {
      fields: { outcome, failed: unique(failed.map(keyOf)) },
      details: { tests: namesByKey(failed) },
      execution,
    };
  });
  return finding?.fields.failed ?? [];
}
