// The challenge `compare`: it looks for an input on which an edited function gives another result than before.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import { judgedPartsOf } from '../../gate/index.js';
import { isNewFunction } from '../../model/parts.js';
import { isInFile } from '../../test-reports/naming.js';
import type { Comparing, TestFile } from '../../toolchains/syntax/comparing.js';
import type { Language } from '../../toolchains/syntax/language.js';
import type { Span } from '../../toolchains/syntax/nodes.js';
import { namesIn } from '../../toolchains/syntax/nodes.js';
import type { Value } from '../../toolchains/syntax/values.js';
import { valuesIn } from '../../toolchains/syntax/values.js';
import { comparingOf, languageOf, runnerOf, toolchainsOf } from '../../toolchains/table.js';
import { groupBy, memo, unique } from '../../util/collections.js';
import { digestOf } from '../../util/digest.js';
import { clip, plural } from '../../util/phrases.js';
import { Coverage } from '../challenges/coverage.js';
import type { FoundOfCriteria, Proof } from '../challenges/proof.js';
import { commandsFor } from '../commands.js';
import type { Planning, Situation, Suite } from '../experiment.js';
import { run } from '../experiment.js';
import { Bench, commandFor, LEFT_OUT } from './bench.js';
import type { Difference } from './findings.js';
import { differencesOf, MOST_OF_PART, partsHitBy } from './findings.js';
import { hintsOf } from './hints.js';
import { endOf } from './outcomes.js';
import type { Tried } from './search.js';
import { Search } from './search.js';
import type { Probed, RecordedCalls } from './subjects.js';
import { isComparable, onlyAddsNames, probedInMemory, readersOf, recordedIn } from './subjects.js';
import { filesToRecord, type TestCode } from './test-files.js';
import { Usage } from './usage.js';
import { Variations } from './variations.js';

/** Each test file costs several runs. */
const MOST_COMPARED_FILES = 3;
/** Fewer inputs say too little to stand in for a claim. */
const LEAST_INPUTS = 10;

type Code = NonNullable<AnalysedPart['code']>;

/** All that the comparisons of one check have found. */
class Findings {
  readonly differences: (Difference & { file: string; test: string })[] = [];
  /** By part: the inputs that got to it, and why some of its calls say nothing. */
  readonly tried = new Map<AnalysedPart, Tried[]>();
  readonly limits = new Map<AnalysedPart, string>();
  readonly alike = new Set<AnalysedPart>();

  limit(parts: Iterable<AnalysedPart>, why: string): void {
    for (const part of parts) if (!this.limits.has(part)) this.limits.set(part, why);
  }
}

function withTestFile<T>({ reader, files }: TestCode, path: string, use: (file: TestFile) => T): T | undefined {
  const file = files.get(path);
  return file && reader.withTree(path, file.text, (root) => use({ ...file, root }));
}

/** Whether the inputs have shown as much of a part as they can, so that it needs no claim. */
function isAlike(suite: Suite, part: AnalysedPart, tried: readonly Tried[], owners: readonly AnalysedPart[]): boolean {
  const fired = new Set(tried.flatMap(({ hits }) => hits));
  // Other files may use a value outside functions, unless it is new.
  const isReached = part.code?.node
    ? owners.every((owner, hit) => owner !== part || fired.has(hit))
    : onlyAddsNames(suite, part);
  const results = new Set(tried.flatMap(({ after }) => (endOf(after) === 'returned' ? after.json : [])));
  return (
    isReached &&
    tried.length >= LEAST_INPUTS &&
    // Where the result never varies, the function's work is somewhere that no comparison sees.
    results.size > 1 &&
    tried.every(({ comparison, before, after }) => comparison === 'same' && before.state === after.state)
  );
}

function* compareIn(
  proof: Proof,
  testCode: TestCode,
  recorded: RecordedCalls,
  probed: Probed,
  findings: Findings,
): Planning {
  const [{ suite, facts }, { path, calls }, { owners }] = [proof, recorded, probed];
  const [language, file] = [comparingOf(path) as Comparing, testCode.files.get(path)];
  const parts = unique([...recorded.hits].flatMap((hit) => owners[hit] ?? []));
  const names = new Set(
    calls.flatMap(valuesIn).flatMap(({ type, text }) => (type === 'call' || type === 'code' ? namesIn(text) : [])),
  );
  const harness = withTestFile(testCode, path, (tests) =>
    language.harness(tests, suite.marks(), names, runnerOf(suite.check)?.name),
  );
  if (!file || !harness) return;
  const [bench, usage] = [
    new Bench(suite, language, file, harness),
    new Usage(calls, language.takesIterators === true),
  ];
  const seed = Number.parseInt(digestOf([path, parts.map(({ key }) => key).sort()]).slice(0, 7), 16);
  const sides = parts.flatMap(({ code, undoingEdits }) => [
    code?.node && code.text.slice(...code.node),
    ...(undoingEdits?.()
      .flat()
      .map(([, text]) => text) ?? []),
  ]);
  const search = new Search(
    bench,
    language,
    new Variations(seed, usage, hintsOf(parts), language),
    language.unordered?.test(sides.join('\n')) === true,
  );
  yield* search.run(calls, { code: 'target', label: 'new results', edits: probed.edits });
  const proven = new Set(judgedPartsOf(facts)?.flatMap(({ part, state }) => (state === 'proven' ? part.key : [])));
  for (const difference of yield* differencesOf({ suite, language, bench, search, usage, owners, proven })) {
    const title = clip(difference.tried.code, 80);
    const test = withTestFile(testCode, path, (tests) =>
      language.test(tests, runnerOf(suite.check)?.name, title, difference.call, difference.expectation),
    );
    findings.differences.push({ ...difference, file: path, test: test ?? '' });
  }
  if (bench.failure) findings.limit(parts, bench.failure);
  for (const [entry, why] of [...bench.leftOut, ...Array.from(bench.slow, (each) => [each, 'slow'] as const)])
    findings.limit(
      recorded.hitsOf.get(entry)?.flatMap((hit) => owners[hit] ?? []) ?? [],
      `${clip(entry, 60)} ${LEFT_OUT[why]}`,
    );
  // Which error an input of the wrong type gives is no part of the behaviour.
  const isRejected = ({ before, after, call, entry }: Tried): boolean =>
    endOf(before) === 'threw' && endOf(after) === 'threw' && !usage.isTypical(call, entry);
  for (const each of search.counting.filter((other) => !isRejected(other)))
    for (const part of partsHitBy(probed, each)) memo(findings.tried, part, () => []).push(each);
}

function* compareLanguage(
  proof: Proof,
  coverage: Coverage,
  testCode: TestCode,
  parts: readonly AnalysedPart[],
  findings: Findings,
): Planning {
  const { suite } = proof;
  const language = comparingOf(parts[0]?.path ?? '') as Comparing;
  const probed = probedInMemory(suite, parts);
  const isOld = ({ code }: AnalysedPart, span: Span | undefined): boolean =>
    !parts.some(
      (other) => isNewFunction(other) && other.path === code?.path && String(other.code?.node) === String(span),
    );
  const edited = parts.filter(
    (part) =>
      isComparable(part) &&
      (part.code?.node || readersOf(suite, part.code as Code).some(({ node }) => isOld(part, node))),
  );
  if (!runnerOf(suite.check) && !language.program)
    return findings.limit(edited, 'git fable does not know how to make this runner run one test');
  // Every test file loads a new constant, and only the edited code uses it.
  const telling = edited.filter((part) => !onlyAddsNames(suite, part));
  const paths = filesToRecord(suite, coverage, telling.length > 0 ? telling : edited, testCode, language);
  if (edited.length === 0 || paths.length === 0) return;
  const recording = paths.flatMap((path) => {
    const [file, text] = [
      testCode.files.get(path),
      withTestFile(testCode, path, (tests) => language.recording(tests, suite.marks())),
    ];
    return file && text ? [{ ...file, text }] : [];
  });
  const tests = proof.passing.filter((test) => paths.some((path) => isInFile(test, path) !== false));
  const command = runnerOf(suite.check)?.needsAllFiles
    ? commandsFor(suite, tests)[0]
    : commandFor(suite, language, paths);
  const how = { code: 'target', tests: 'target', command, label: 'recording its calls', request: '' } as const;
  const { reply = '' } = yield* run(suite, { ...how, edits: [...probed.edits, ...recording] });
  const added = new Set(parts.filter(isNewFunction).map(({ name }) => name?.replace(/.*\./, '')));
  const isWanted = (call: Value, hits: readonly number[]): boolean =>
    !added.has(call.text.replace(/.*[. ]/, '')) &&
    hits.some((hit) => edited.includes(probed.owners[hit] as AnalysedPart));
  const [open, reached] = [recordedIn(reply, isWanted), new Set<number>()];
  const gainOf = ({ hits }: RecordedCalls): number => [...hits].filter((hit) => !reached.has(hit)).length;
  for (let count = 0; count < MOST_COMPARED_FILES; count++) {
    const [best] = open.sort(
      (a, b) => gainOf(b) - gainOf(a) || b.calls.length - a.calls.length || (a.path < b.path ? -1 : 1),
    );
    if (!best || gainOf(best) === 0) break;
    yield* compareIn(proof, testCode, best, probed, findings);
    for (const hit of [...best.hits, ...[...findings.tried.values()].flat().flatMap(({ hits }) => hits)])
      reached.add(hit);
  }
  findings.limit(
    edited.filter((part) => !findings.tried.has(part)),
    'no test gets to it by a call of an imported name, with arguments that can be made again',
  );
  for (const [part, tried] of findings.tried)
    if (parts.includes(part) && !findings.limits.has(part) && isAlike(suite, part, tried, probed.owners))
      findings.alike.add(part);
}

function foundOf({ differences, tried, limits, alike }: Findings): FoundOfCriteria {
  const shown = Array.from(groupBy(differences, ({ part }) => part.key).values(), (same) =>
    // Several test files can each have found some, and one that refuses must not be cut.
    unique([...same.slice(0, MOST_OF_PART - 1), ...same.filter(({ isPlausible }) => isPlausible), ...same]).slice(
      0,
      MOST_OF_PART,
    ),
  ).flat();
  const keyed = shown.map((each) => ({ ...each, key: digestOf([each.part.key, each.call]) }));
  const byKey = (read: (each: (typeof keyed)[number]) => string): Record<string, string> =>
    Object.fromEntries(keyed.map((each) => [each.key, read(each)]));
  const parts = unique([...tried.keys(), ...limits.keys()]).map((part) => ({
    key: part.key,
    tests: [],
    inputs: tried.get(part)?.length,
    isAlike: alike.has(part) || undefined,
  }));
  const inputs = new Set([...tried.values()].flat()).size;
  const explanation =
    inputs > 0
      ? `${shown.length > 0 ? 'it found a difference' : 'no difference'} in ${plural(inputs, 'input')}`
      : ([...limits.values()][0] ?? 'no edited function can be compared');
  return {
    fields: {
      outcome: inputs > 0 ? 'passed' : limits.size > 0 ? 'unsupported' : 'idle',
      parts,
      differences: keyed.map(({ key, part, isPlausible }) => ({ key, part: part.key, isPlausible })),
    },
    details: {
      explanation,
      limits: Object.fromEntries(Array.from(limits, ([{ key }, why]) => [key, why])),
      messages: byKey(({ call }) => call),
      before: byKey(({ before }) => clip(before, 300)),
      now: byKey(({ after }) => clip(after, 300)),
      fixes: byKey(({ test }) => test),
      files: byKey(({ file }) => file),
    },
  };
}

export function* compare(proof: Proof, { testCode }: Situation): Planning<FoundOfCriteria> {
  const { suite, facts } = proof;
  const findings = new Findings();
  const languages = new Set(toolchainsOf(suite.check).flatMap(({ languages: own }) => own));
  const refused = new Set(judgedPartsOf(facts)?.flatMap(({ part, state }) => (state === 'unreached' ? part.key : [])));
  const parts = proof.parts.filter(
    ({ path, code, key }) =>
      code && comparingOf(path) && languages.has(languageOf(path) as Language) && suite.sees(path) && !refused.has(key),
  );
  const edited = parts.filter(isComparable);
  if (!testCode) findings.limit(edited, 'only Linux can keep made-up input from having effects');
  else if (edited.length > 0) {
    const coverage = yield* Coverage.of(proof);
    for (const own of groupBy(parts, ({ path }) => languageOf(path)?.files.source).values())
      yield* compareLanguage(proof, coverage, testCode, own, findings);
  }
  return foundOf(findings);
}
