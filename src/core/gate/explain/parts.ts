import { allowsKind } from '../../model/change-kinds.js';
import type { ComparedPart, JudgedPart, PartState } from '../../model/parts.js';
import { describePart, isNewFunction } from '../../model/parts.js';
import type { DifferenceView, PartView } from '../../model/verdict.js';
import { clip, listSome, plural } from '../../util/phrases.js';
import type { Facts } from '../facts/facts.js';
import { claimsRefactor } from '../rules/challenged-criteria.js';
import { judgedPartsOf } from '../rules/part-states.js';
import { refusalsOf } from '../rules/parts.js';
import type { ChangeProblem, Result } from '../rules/result.js';
import { holds } from '../rules/result.js';
import type { Wording } from './wording.js';

type PartProblem = Extract<ChangeProblem, { kind: 'part' }>;

function stateInWords({ part, state, limit, missed, isExcused }: JudgedPart): string {
  if (isExcused) return 'Tests execute it. It has no work but logging, or else a refactor adds it';
  if (missed)
    return `Tests execute it, and still pass when it ${missed === 'emptied' ? 'is emptied' : 'returns a wrong value'}`;
  const whys: Record<PartState, string> = {
    proven: `A test that is red before fails when it alone is ${isNewFunction(part) ? 'emptied or made wrong' : 'undone'}`,
    covered:
      part.change === 'moved'
        ? 'It only moved or follows a new name, and tests execute it'
        : 'Tests execute it, and none proves its edit',
    harmless: 'Its edit changes no behaviour',
    removed: `${part.kind === 'outside' ? 'Code outside functions' : 'It'} is gone, and the checks pass`,
    unmeasured: limit ?? '',
    unreached: isNewFunction(part) ? 'No test executes it' : 'No test executes its changed lines',
    hollow: 'The tests still pass when it is emptied, or returns a wrong value',
    differs: 'It behaves differently, and no test shows it',
  };
  return whys[state];
}

function comparisonInWords({ inputs, isAlike, limit, differences }: ComparedPart): string {
  if (differences.some(({ isPlausible }) => isPlausible))
    return 'It behaves differently, and no run could tell whether a test shows that';
  if (differences.length > 0)
    return 'It behaves differently only where it threw before, or for other types than the tests use';
  if (inputs === 0) return `It could not be compared with the old code: ${limit ?? 'no input got to it'}`;
  const why = limit ?? 'they leave some of its code or its effects unseen';
  return `No difference was found in ${plural(inputs, 'input')}${isAlike ? '' : `, but ${why}`}`;
}

/** What the runs show of a part, with no full stop at the end. */
function whyOf(judged: JudgedPart): string {
  const { state, compared } = judged;
  return compared && state === 'covered'
    ? `${stateInWords(judged)}. ${comparisonInWords(compared)}`
    : stateInWords(judged);
}

export function differenceViews(facts: Facts): DifferenceView[] {
  const all = (judgedPartsOf(facts) ?? []).flatMap(({ part, state, compared }) =>
    (compared?.differences ?? []).map(({ call, before, after, test, testFile, isPlausible }) => ({
      file: part.path,
      name: part.name ?? null,
      line: part.rows[0] ?? 1,
      call,
      before,
      after,
      test,
      test_file: testFile,
      untested: state === 'differs' && isPlausible,
    })),
  );
  return all.sort((a, b) => Number(b.untested) - Number(a.untested));
}

function testFor({ code, judged: { state } }: PartProblem): string {
  if (state === 'hollow') return 'Assert what it returns or does';
  if (state === 'unreached') return 'Add a test that gets there, and assert what it returns or does';
  return `${code === 'unproven' ? 'Policy requires proof at this path, so add' : 'Add'} a test that fails without it`;
}

const mayClaim = (facts: Facts): boolean => allowsKind(facts.policy, 'refactor') && !claimsRefactor(facts);
const IF_REFACTOR = 'If no behaviour changes, run git fable verify --refactor';

export function partWording(facts: Facts, problem: PartProblem): Wording {
  const { judged, code } = problem;
  const first = judgedPartsOf(facts)?.find((each) => each.part.rule !== 'optional' && refusalsOf(facts)(each));
  const isFirst = first === judged;
  // What the change's own tests came to is said once.
  const ofTests =
    isFirst &&
    (facts.summary?.explanation ??
      (facts.testCriteria.length > 0 &&
        code === 'no-plan' &&
        "the change's tests are red before, but not for its code"));
  const why = whyOf(judged);
  const [example] = judged.compared?.differences.filter(({ isPlausible }) => isPlausible) ?? [];
  if (code === 'differs' && example) {
    const [call, before, now, file] = [example.call, example.before, example.after, example.testFile].map((text) =>
      clip(text, 120),
    );
    return {
      summary: `${describePart(judged.part)} behaves differently, and no test shows it`,
      detail: `${call}   before: ${before}   now: ${now}`,
      approves: 'untested',
      step: { do: 'verify', advice: `if that is meant, add its test to ${file}. If not, put the behaviour back. Then` },
    };
  }
  return {
    summary: `${describePart(judged.part)}: ${why.replace(/^[A-Z]/, (letter) => letter.toLowerCase())}`,
    detail: [
      testFor(problem),
      ofTests && `So far, ${ofTests}`,
      isFirst && code === 'no-plan' && mayClaim(facts) && IF_REFACTOR,
    ]
      .filter(Boolean)
      .join('. '),
    approves: 'untested',
    step: { do: 'verify', advice: 'add the missing tests, then' },
  };
}

export function untestedEdits(facts: Facts, paths: readonly string[]): Wording {
  const { explanation } = facts.summary ?? {};
  return {
    summary: `No test shows what the edit of ${listSome(paths, 5)} does${explanation ? `: ${explanation}` : ''}`,
    detail: ['Add a test that fails without the change', mayClaim(facts) && IF_REFACTOR].filter(Boolean).join('. '),
    step: { do: 'verify', advice: 'add a test, then' },
  };
}

export function partViews(facts: Facts, results: readonly Result[]): PartView[] {
  const refused = new Set(
    results.flatMap((result) => (result.problem?.kind === 'part' && !holds(result) ? [result.problem.judged] : [])),
  );
  return (judgedPartsOf(facts) ?? []).map((judged) => {
    const { part, state, tests } = judged;
    const isLifted = !refused.has(judged) && refusalsOf(facts)(judged) !== undefined;
    const lifted = isLifted
      ? part.rule === 'optional'
        ? ' Policy makes proof optional at this path.'
        : ' A person approved that.'
      : '';
    return {
      file: part.path,
      name: part.name ?? null,
      lines: part.rows,
      state,
      outcome: refused.has(judged) ? 'refused' : isLifted || state === 'unmeasured' ? 'not-verified' : 'passed',
      tests,
      why: `${whyOf(judged)}.${lifted}`,
    };
  });
}
