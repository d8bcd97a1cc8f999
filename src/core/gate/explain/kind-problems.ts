import { allowsKind } from '../../model/change-kinds.js';
import { idOf } from '../../model/record-ids.js';
import { unexemptPaths } from '../../plan/exemptions.js';
import { listSome } from '../../util/phrases.js';
import type { Facts } from '../facts/facts.js';
import { reachOf } from '../rules/refactor.js';
import type { RefactorProblem } from '../rules/result.js';
import { showStep, VERIFY, type Wording } from './wording.js';

/** The claim of a refactor needs changed code in which a test can be seen to run. */
const CAN_BE_PROBED = /\.(?:[cm]?[jt]sx?|py|go|rs|java)$/;

export function untestedEdits({ summary, policy, change }: Facts): Wording {
  const paths = summary?.behaviour.length ? summary.behaviour : unexemptPaths(change, policy);
  if (!summary || summary.reverts || summary.behaviour.length === 0 || !allowsKind(policy, 'tested'))
    return {
      summary: `Policy asks for a plan for a change of this kind, which edits ${listSome(paths)}`,
      step: { do: 'plan' },
    };
  const present = new Set(change.changedFiles.flatMap(({ path, now }) => (now ? [path] : [])));
  const hasCode = paths.some((path) => present.has(path) && CAN_BE_PROBED.test(path));
  const ways = [
    'Add a test that fails without the change',
    ...(allowsKind(policy, 'refactor') && hasCode
      ? ['or, if it changes no behaviour, run git fable verify --refactor']
      : []),
    'or say what it does with git fable plan',
  ];
  return {
    summary: `No test shows what the edit of ${listSome(paths, 5)} does${summary.explanation ? `: ${summary.explanation}` : ''}`,
    detail: ways.join(', '),
    step: { do: 'verify', advice: 'add a test, then' },
  };
}

export function notARefactor({ why, challenge }: RefactorProblem): Wording {
  const start = "the base's tests";
  if (why === 'not-run') return { summary: `${start} have not been run on the changed code`, step: VERIFY };
  const step = challenge ? showStep(challenge) : VERIFY;
  const detail = 'Add a test of the change, or say what it does with git fable plan';
  const { explanation = '', tests = {} } = challenge?.details ?? {};
  if (why === 'void')
    return {
      summary: `nothing shows what ${start} execute (${challenge && idOf(challenge)}): the check ${explanation}`,
      detail,
      step,
    };
  if (why === 'old-tests-fail') {
    const names = Object.values(tests).map((name) => `"${name}"`);
    return {
      summary: `${start} fail on the changed code: ${names.length > 0 ? listSome(names) : `the check ${explanation}`}`,
      detail,
      step,
    };
  }
  const { missed } = reachOf(challenge ? [challenge] : []);
  return {
    summary:
      missed.length > 0
        ? `${start} execute none of the changed code (${listSome(missed)})`
        : 'it changes no code in which git fable can see a test run',
    detail,
    step: { do: 'plan' },
  };
}
