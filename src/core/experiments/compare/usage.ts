// What the tests pass at each place of a call's arguments.

import type { Value } from '../../toolchains/syntax/values.js';
import { hasKeys, isCall } from '../../toolchains/syntax/values.js';
import { memo, memoised } from '../../util/collections.js';

/** The function that a call is of. */
export const entryOf = (call: Value): string =>
  call.type === 'method' && call.items[0] ? `${entryOf(call.items[0])}.${call.text}` : call.text;

/** The place of one of a value's items. A call's arguments are the same places wherever that call is. */
export function placeOfItem(value: Value, place: string, at: number): string {
  const key = value.keys[at]?.text;
  if (isCall(value)) return `${entryOf(value)}(${key || at})`;
  return hasKeys(value) ? `${place}.${key}` : value.type === 'tuple' ? `${place}[${at}]` : `${place}[]`;
}

/** Stands for any key or position of the value at a place. */
const anyOf = (place: string): string => `${place}*`;

function kindOf({ type, text }: Value): string {
  return type === 'float' && !Number.isFinite(Number(text))
    ? text
    : type === 'call' || type === 'method'
      ? 'made'
      : type;
}

export class Usage {
  private readonly values = new Map<string, Map<string, Value>>();
  private readonly lists = memoised((place: string) => [...(this.values.get(place)?.values() ?? [])]);
  private readonly kinds = memoised((place: string) => new Set(this.at(place).map(kindOf)));

  constructor(
    calls: readonly Value[],
    private readonly takesIterators: boolean,
  ) {
    const note = (value: Value, ...places: string[]): void => {
      for (const place of isCall(value) ? [...places, entryOf(value)] : places)
        memo(this.values, place, () => new Map()).set(JSON.stringify(value), value);
      for (const [at, item] of value.items.entries())
        note(item, placeOfItem(value, places[0] ?? '', at), ...(isCall(value) ? [] : [anyOf(places[0] ?? '')]));
    };
    for (const call of calls) note(call);
  }

  /** The values that the tests have at a place. At an entry, those are its calls. */
  at(place: string): Value[] {
    return this.lists(place);
  }

  /** Whether a value has only types that the tests use in its places, and all that they always give. */
  isTypical(value: Value, place: string): boolean {
    const kinds = this.kinds(place);
    const standsIn =
      (value.type === 'iterator' && this.takesIterators && (kinds.has('list') || kinds.has('tuple'))) ||
      (value.type === 'integer' && kinds.has('float'));
    if (!kinds.has(kindOf(value)) && !standsIn) return false;
    const alike = this.at(isCall(value) ? entryOf(value) : place).filter(({ type }) => type === value.type);
    const keys = new Set(value.keys.map(({ text }) => text));
    const lacksKey = alike[0]?.keys.some(
      ({ text }) => !keys.has(text) && alike.every((each) => each.keys.some((key) => key.text === text)),
    );
    const lengths = isCall(value) || value.type === 'tuple' ? alike.map(({ items }) => items.length) : undefined;
    // A tuple that always has one length is a record.
    const hasOtherLength =
      lengths && (isCall(value) || new Set(lengths).size === 1) && !lengths.includes(value.items.length);
    return (
      !lacksKey &&
      !hasOtherLength &&
      value.items.every((item, at) => {
        const own = placeOfItem(value, place, at);
        return this.isTypical(item, this.at(own).length > 0 ? own : anyOf(place));
      })
    );
  }
}
