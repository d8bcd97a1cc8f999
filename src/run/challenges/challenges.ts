import { readerFor } from '../../change/source-files.js';
import { asksFor, checksToChallenge, currentChallenges, linesToChallenge } from '../../core/gate/index.js';
import type { ChallengeName } from '../../core/model/challenges.js';
import type { ChallengeRecord, Stored } from '../../core/model/records.js';
import { withChangedCode } from '../../core/toolchains/syntax/changed-code.js';
import type { TouchedTests } from '../../core/toolchains/touched-tests.js';
import { memo } from '../../core/util/collections.js';
import { type Challenger, nothingFound } from './challenger.js';
import { type HollowFinding, tryHollow } from './hollow.js';
import { LineTrial } from './line-trial.js';
import { tryMutants } from './mutants.js';
import { OldTests } from './old-tests.js';
import { tryReach } from './reach.js';
import { changedSources } from './trees.js';

/** What the survey knows of the change. */
export interface ChangeInQuestion {
  touched: TouchedTests;
  /** The files whose edit may change what the program does. */
  paths: readonly string[];
}

/** The names of the functions that a change adds, and that its files did not hold before. */
async function addedNames({ journal: { current } }: Challenger, paths: readonly string[]): Promise<Set<string>> {
  const [reader, files] = [await readerFor(paths), await changedSources(current, current.change.target.tree, paths)];
  const had = new Set(files.flatMap(({ before }) => wordsIn(before)));
  const names = files.flatMap(
    (file) => withChangedCode(reader, file, ({ added }) => added.map(({ name }) => wordsIn(name).at(-1) ?? '')) ?? [],
  );
  return new Set(names.filter((name) => !had.has(name) && name !== 'default'));
}

const DOCSTRING = /(?<=: )"""[\s\S]*?"""/;

const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

function executedRows(records: readonly Stored<ChallengeRecord>[]): Map<string, Set<number>> {
  const byPath = new Map<string, Set<number>>();
  for (const { record, details } of records)
    for (const { key, kind, ran, rows } of record.probes)
      for (const row of kind === 'statement' && ran ? rows : [])
        memo(byPath, details.files?.[key] ?? '', () => new Set()).add(row);
  return byPath;
}

function currentOf({ journal: { facts }, check }: Challenger, name: ChallengeName): readonly Stored<ChallengeRecord>[] {
  const now = facts.checks.find(({ digest }) => digest === check.digest);
  return now ? currentChallenges(facts, name, now) : [];
}

export async function challengeOldTests(challenger: Challenger, { touched, paths }: ChangeInQuestion): Promise<void> {
  if (challenger.isSettledBy(currentOf(challenger, 'old-tests'))) return;
  await challenger.attempt('old-tests', async () =>
    paths.length === 0
      ? nothingFound('idle', 'the change leaves the program as it is')
      : new OldTests(challenger, touched, paths).find(),
  );
}

/** Tries to make the proof of the open lines fail. */
export async function challengeLines(challenger: Challenger, { touched, paths }: ChangeInQuestion): Promise<void> {
  const { facts } = challenger.journal;
  const check = checksToChallenge(facts, 'reach').find(({ digest }) => digest === challenger.check.digest);
  if (!check) return;
  const trial = new LineTrial(challenger, linesToChallenge(facts, check), paths);
  const attempt = async (
    name: ChallengeName,
    find: () => Promise<HollowFinding>,
    isEnough = (_: Stored<ChallengeRecord>): boolean => true,
  ): Promise<void> => {
    if (challenger.isSettledBy(currentOf(challenger, name).filter(isEnough))) return;
    await challenger.attempt(name, async () => {
      const finding = await find();
      const added = finding.fields.outcome === 'passed' ? await addedNames(challenger, paths) : new Set<string>();
      const lines = trial.lines.map(({ subject }, at) => ({
        subject,
        namesAdded:
          trial.tests[at]?.some((test) =>
            wordsIn(touched.of(test)?.body?.replace(DOCSTRING, '') ?? '').some((word) => added.has(word)),
          ) ?? false,
        ...finding.reactions?.[at],
      }));
      return { ...finding, fields: { ...finding.fields, lines } };
    });
  };
  const wantsMutants = asksFor(facts, 'mutants') || challenger.options.mutants === true;
  const inDetail = asksFor(facts, 'reach') || wantsMutants;
  const hasDetail = ({ record }: Stored<ChallengeRecord>): boolean =>
    asksFor(facts, 'reach') || !wantsMutants || record.probes.some(({ kind }) => kind === 'statement');
  if (inDetail || (facts.kind === 'tested' && paths.length > 0))
    await attempt('reach', () => tryReach(trial, inDetail), hasDetail);
  if (asksFor(facts, 'hollow')) await attempt('hollow', () => tryHollow(trial));
  if (!wantsMutants) return;
  const reach = currentOf(challenger, 'reach');
  const blind = reach.find(({ record }) => record.outcome === 'void' || record.outcome === 'unsupported');
  await attempt('mutants', async () =>
    blind
      ? nothingFound(blind.record.outcome === 'void' ? 'void' : 'unsupported', blind.details.explanation ?? '')
      : tryMutants(trial, executedRows(reach)),
  );
}
