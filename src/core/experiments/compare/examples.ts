// Turns a difference into what a reader is shown, and into a test.
import type { Comparing, Expectation, PathStep } from '../../toolchains/syntax/comparing.js';
import type { Value } from '../../toolchains/syntax/values.js';
import { hasKeys, isSequence, sameValue, valueOfType, valuesIn } from '../../toolchains/syntax/values.js';
import type { CallOutcome } from './outcomes.js';

const LONGEST_LITERAL = 160;
const LONGEST_LEAF = 4000;

/** A call with its two results. `call` may go on into the result, where only a part of that is shown. */
export interface Example {
  call: string;
  before: string;
  after: string;
  expectation: Expectation;
}

function itemAt(value: Value | undefined, key: Value): Value | undefined {
  return (
    value &&
    (hasKeys(value) ? value.items[value.keys.findIndex((each) => sameValue(each, key))] : value.items[Number(key.text)])
  );
}

/** Whether source code can make an equal value. */
const isLiteral = (value: Value): boolean =>
  valuesIn(value).every(
    (each) =>
      !['instance', 'record', 'opaque'].includes(each.type) &&
      each.text !== 'NaN' &&
      (each === value || !['shown', 'iterator'].includes(each.type)),
  );

/** Undefined if no assertion can tell the two apart. */
export function exampleOf(
  language: Comparing,
  call: string,
  before: CallOutcome,
  after: CallOutcome,
  path: readonly PathStep[],
): Example | undefined {
  const { source, access } = language;
  const shown = (outcome: CallOutcome, value: Value | undefined): string =>
    outcome.end === 'threw'
      ? `throws ${outcome.value.text}`
      : value
        ? source(value.type === 'iterator' ? { ...value, type: 'list' } : value)
        : 'nothing';
  if (after.end === 'threw')
    return {
      // An iterator throws only when it is used.
      call: access(call, [], before.value.type === 'iterator' ? before.value : valueOfType('null'), after.isAsync),
      before: shown(before, before.value),
      after: shown(after, undefined),
      expectation: { does: 'throw', error: after.error },
    };
  const steps = [...path];
  let [was, is]: [Value | undefined, Value | undefined] = [
    before.end === 'threw' ? undefined : before.value,
    after.value,
  ];
  for (let depth = 0; is; depth++) {
    const expression = access(call, steps.slice(0, depth), is, after.isAsync);
    const isLast = depth >= path.length;
    if (isLiteral(is) && source(is).length <= (isLast && is.items.length === 0 ? LONGEST_LEAF : LONGEST_LITERAL))
      return {
        call: expression,
        before: shown(before, was),
        after: shown(after, is),
        expectation: { does: 'equal', value: is, unlike: was },
      };
    if (isLast && isSequence(is) && is.items.length !== was?.items.length) {
      const [old, now] = [was && isSequence(was) ? was : undefined, is].map(
        (each) => each && valueOfType('integer', String(each.items.length)),
      );
      return {
        call: language.lengthOf(expression),
        before: shown(before, old ?? was),
        after: shown(after, now),
        expectation: { does: 'equal', value: now as Value, unlike: old },
      };
    }
    // Past the difference, the two are unlike throughout, so any value inside shows it.
    if (isLast && is.items.length > 0 && is.type !== 'set')
      steps.push({ of: is, key: is.keys[0] ?? valueOfType('integer', '0') });
    const key: Value | undefined = steps[depth]?.key;
    if (!key) return undefined;
    const isGone: boolean = !itemAt(is, key) && is.type === 'record';
    [was, is] = [itemAt(was, key), isGone ? valueOfType('undefined') : itemAt(is, key)];
    if (was && is && sameValue(was, is)) return undefined;
  }
  return undefined;
}
