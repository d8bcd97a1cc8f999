// What a call gave, and where two such outcomes differ.

import type { PathStep } from '../../toolchains/syntax/comparing.js';
import type { Value } from '../../toolchains/syntax/values.js';
import { hasKeys, isSequence, sameValue, valueFrom, valueOfType } from '../../toolchains/syntax/values.js';
import { jsonIfAny } from '../../util/text.js';

const ENDS = ['returned', 'threw', 'slow', 'skipped', 'unsteady', 'invalid'] as const;

/** One line of a reply. Most are the same on both sides, so `json` is read only when it is needed. */
export interface Answer {
  /** The numbers of the probes that fired, with commas. */
  hits: string;
  /** A digest of what the call left in its arguments, and of what it printed. */
  state: string;
  json: string;
}

export interface CallOutcome {
  /** `skipped`: its function has been too slow before. `invalid`: it names something that is not there. */
  end: (typeof ENDS)[number];
  value: Value;
  isAsync: boolean;
  /** The class by which a test can catch what it threw. */
  error: string;
}

/** Undefined if the calls never began. */
export function answersIn(reply = ''): Answer[] | undefined {
  const [start, ...lines] = reply.split('\n').slice(0, -1);
  if (start !== 'start') return undefined;
  return lines.map((line) => {
    const [hits = '', state = '', json = ''] = line.split('\t');
    return { hits, state, json };
  });
}

export const endOf = ({ json }: Answer): CallOutcome['end'] =>
  ENDS.find((end) => json.slice(0, 20).includes(end)) ?? 'invalid';

export function outcomeOf(answer: Answer): CallOutcome {
  const { value, isAsync, error } = Object(jsonIfAny(answer.json));
  return {
    end: endOf(answer),
    value: valueFrom(value),
    isAsync: isAsync === true,
    error: /^\w+$/.test(error) ? error : 'Exception',
  };
}

/** A text without what is no part of the behaviour: addresses, the places of this run, and a long number's last digits. */
const steady = (text: string): string =>
  text
    .replace(/\b0x[\da-f]{6,}|[^\s'"]*\/(?:(?:target|base)-[\w-]+\/tree|git-fable-\d+-\w+)\//g, '#')
    .replace(/\d+\.\d{11,}/g, (digits) => String(Number(Number(digits).toPrecision(10))));

const isNumber = ({ type }: Value): boolean => type === 'integer' || type === 'float';

function areClose(a: Value, b: Value): boolean {
  if (a.type === 'integer' && b.type === 'integer' && Math.abs(Number(a.text)) < 2 ** 53) return a.text === b.text;
  const [x, y] = [Number(a.text), Number(b.text)];
  return (
    Object.is(x, y) || (Number.isFinite(x - y) && Math.abs(x - y) <= 1e-9 * Math.max(1e-3, Math.abs(x), Math.abs(y)))
  );
}

/** `unclear`: they may differ, but no assertion would show it. Otherwise the way to the first value that differs. */
export type Comparison = 'same' | 'unclear' | PathStep[];

export function compareValues(before: Value, after: Value, ignoresOrder: boolean): Comparison {
  if (isNumber(before) && isNumber(after)) return areClose(before, after) ? 'same' : [];
  if (before.type === 'opaque' || after.type === 'opaque') return sameValue(before, after) ? 'same' : 'unclear';
  const areSequences =
    isSequence(before) &&
    isSequence(after) &&
    (before.type === after.type || [before.type, after.type].includes('iterator'));
  if (!areSequences && !(hasKeys(before) && hasKeys(after))) {
    if (before.type !== after.type) return [];
    if (after.type !== 'set') return steady(before.text) === steady(after.text) ? 'same' : [];
  }
  const indexed = ({ items, keys }: Value): Map<string, [Value, Value]> =>
    new Map(
      items.map((item, at) => [JSON.stringify(keys[at] ?? at), [keys[at] ?? valueOfType('integer', String(at)), item]]),
    );
  const [old, now] = [indexed(before), indexed(after)];
  let isUnclear = before.type !== after.type || before.text !== after.text;
  if (!hasKeys(after) && old.size !== now.size) return [];
  const sorted = ({ items }: Value): string =>
    items
      .map((item) => JSON.stringify(item))
      .sort()
      .join();
  if (ignoresOrder && areSequences && sorted(before) === sorted(after))
    return sameValue(before, after) ? 'same' : 'unclear';
  for (const name of new Set([...now.keys(), ...old.keys()])) {
    const [[oldKey, was] = [], [key = oldKey as Value, is] = []] = [old.get(name), now.get(name)];
    // A class may gain or lose a field of its own.
    const inner = was && is ? compareValues(was, is, ignoresOrder) : after.type === 'instance' ? 'unclear' : [];
    if (typeof inner !== 'string') return after.type === 'set' ? [] : [{ of: after, key }, ...inner];
    isUnclear ||= inner === 'unclear';
  }
  return isUnclear ? 'unclear' : 'same';
}

export function compareOutcomes(before: CallOutcome, after: CallOutcome, ignoresOrder: boolean): Comparison {
  const hasResult = ({ end }: CallOutcome): boolean => end === 'returned' || end === 'threw';
  if (!hasResult(before) || !hasResult(after) || before.isAsync !== after.isAsync)
    return before.end === after.end && !hasResult(after) ? 'same' : 'unclear';
  if (before.end !== after.end) return [];
  if (after.end === 'returned') return compareValues(before.value, after.value, ignoresOrder);
  return steady(before.value.text) === steady(after.value.text) ? 'same' : 'unclear';
}
