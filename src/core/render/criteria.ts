import type { CriteriaResult, CriterionStatus } from '../test-reports/criteria.js';
import { clip, listSome, plural } from '../util/phrases.js';
import { oneLine } from './plain-text.js';
import type { Style } from './style.js';

export function renderCriteria(
  { criteria, totals, unmapped_tests: unmapped, warnings }: CriteriaResult,
  style: Style,
): string {
  const paint = (status: CriterionStatus): Style['red'] =>
    status === 'PASS' ? style.green : status === 'FAIL' ? style.red : style.yellow;
  const idWidth = criteria.reduce((most, { id }) => Math.max(most, id.length), 'Criterion'.length);
  const statusWidth = criteria.reduce((most, { status }) => Math.max(most, status.length), 'Status'.length);
  const names = (tests: readonly { name: string }[]): string =>
    oneLine(listSome(tests.map(({ name }, index) => (index < 3 ? clip(name, 80) : ''))));
  const lines = criteria.flatMap(({ id, status, reason, tests }) => [
    `${oneLine(id.padEnd(idWidth))}  ${paint(status)(status.padEnd(statusWidth))}  ${names(tests) || '-'}`,
    ...(reason ? [style.dim(`${' '.repeat(idWidth + statusWidth + 4)}${oneLine(clip(reason, 400))}`)] : []),
  ]);
  const passing = criteria.filter(({ status }) => status === 'PASS').length;
  return [
    ...(lines.length > 0
      ? [style.bold(`${'Criterion'.padEnd(idWidth)}  ${'Status'.padEnd(statusWidth)}  Tests`), ...lines]
      : ['No criterion was found: no test carries an id such as AC-1, and no plan asks for a test.']),
    `${passing}/${criteria.length} criteria pass. ${plural(totals.tests, 'test')}: ${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped, ${totals.flaky} flaky.`,
    ...(unmapped.length > 0 ? [style.dim(`Unmapped tests (${unmapped.length}): ${names(unmapped)}`)] : []),
    ...warnings.map((warning) => style.yellow(`Note: ${oneLine(clip(warning, 600))}`)),
  ].join('\n');
}
