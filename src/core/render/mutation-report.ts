// The mutation-testing-report JSON of Stryker, which its viewers and its dashboard read.

import type { MutantKind, MutantResult } from '../model/challenges.js';
import { filledIn } from '../model/challenges.js';
import type { ChallengeRecord, Details, Stored } from '../model/records.js';
import { groupBy } from '../util/collections.js';
import { lineFinder } from '../util/source-text.js';

const STATUSES = { killed: 'Killed', survived: 'Survived', unviable: 'CompileError' };

/** Stryker's own names, where it has the kind. */
const MUTATORS: Record<MutantKind, string> = {
  boundary: 'EqualityOperator',
  logic: 'LogicalOperator',
  equality: 'EqualityOperator',
  arithmetic: 'ArithmeticOperator',
  condition: 'ConditionalExpression',
  pattern: 'Regex',
  call: 'MethodExpression',
  boolean: 'BooleanLiteral',
  number: 'NumberLiteral',
  string: 'StringLiteral',
  statement: 'StatementRemoval',
};

const LANGUAGES: [RegExp, string][] = [
  [/\.[cm]?tsx?$/, 'typescript'],
  [/\.[cm]?jsx?$/, 'javascript'],
  [/\.py$/, 'python'],
  [/\.rs$/, 'rust'],
];

interface MutatedFile {
  language: string;
  source: string;
  mutants: object[];
}

interface MutationReport {
  schemaVersion: string;
  thresholds: Record<'high' | 'low', number>;
  framework: { name: string };
  files: Record<string, MutatedFile>;
}

type Tried = MutantResult & { details: Details };

function fileOf(path: string, source: string, tried: readonly Tried[]): MutatedFile {
  const lineOf = lineFinder(source);
  const placeOf = (offset: number): object => ({
    line: lineOf(offset),
    column: offset - (offset > 0 ? source.lastIndexOf('\n', offset - 1) : -1),
  });
  const mutants = Array.from(groupBy(tried, ({ key }) => key).values(), (same) => {
    // One that the tests of any check kill has not survived.
    const [mutant] = ['killed', 'survived', 'unviable'].flatMap((wanted) =>
      same.filter(({ state }) => state === wanted),
    );
    const { key, row, span, kind, state, details } = mutant as Tried;
    const [start, end] = span?.map(placeOf) ?? [
      { line: row, column: 1 },
      { line: row + 1, column: 1 },
    ];
    return {
      id: key.slice(0, 12),
      mutatorName: kind ? MUTATORS[kind] : 'Unknown',
      description: details.messages?.[key],
      replacement: span && filledIn(details.now?.[key] ?? '', source.slice(...span)),
      location: { start, end },
      status: STATUSES[state],
    };
  });
  return { language: LANGUAGES.find(([files]) => files.test(path))?.[1] ?? path.replace(/.*\./, ''), source, mutants };
}

/** `sources` has the text of the files that the mutants are in. */
export function mutationReportOf(
  records: readonly Stored<ChallengeRecord>[],
  sources: ReadonlyMap<string, string>,
): MutationReport {
  const tried = records.flatMap(({ record: { mutants = [] }, details }) =>
    mutants.map((mutant) => ({ ...mutant, details })),
  );
  const byFile = groupBy(tried, ({ key, details }) => details.files?.[key]);
  return {
    schemaVersion: '2',
    thresholds: { high: 80, low: 60 },
    framework: { name: 'git fable' },
    files: Object.fromEntries(
      Array.from(sources, ([path, source]) => [path, fileOf(path, source, byFile.get(path) ?? [])]),
    ),
  };
}
