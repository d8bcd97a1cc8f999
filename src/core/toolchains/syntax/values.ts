// Arguments and results of calls, in one form for every language. The scripts in hooks/compare write it as JSON.
import { isOneOf } from '../../util/collections.js';

const VALUE_TYPES = [
  // `text` spells these.
  ...(['null', 'undefined', 'boolean', 'integer', 'float', 'bigint', 'string', 'bytes'] as const),
  // These have `items`, and the last three have `keys` too. A `record` is an object with no class and no prototype.
  ...(['list', 'tuple', 'set', 'iterator', 'object', 'map', 'record'] as const),
  // Only in results: an object by its public fields, one by the `text` that it is shown as, and one that cannot be seen.
  ...(['instance', 'shown', 'opaque'] as const),
  // Only in arguments: source text, a call of `text`, and a call of the method `text` of the first item.
  ...(['code', 'call', 'method'] as const),
] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

export interface Value {
  type: ValueType;
  text: string;
  items: readonly Value[];
  /** For a call, the name of each argument, which is empty for one that has none. */
  keys: readonly Value[];
}

export const valueOfType = (
  type: ValueType,
  text = '',
  items: readonly Value[] = [],
  keys: readonly Value[] = [],
): Value => ({
  type,
  text,
  items,
  keys,
});

/** The JSON is `[type, text, items, keys]`. A test's process has written it, so it may be anything. */
export function valueFrom(json: unknown): Value {
  const [type, text, items, keys]: unknown[] = Array.isArray(json) ? json : [];
  const listOf = (each: unknown): Value[] => (Array.isArray(each) ? each.map(valueFrom) : []);
  return valueOfType(
    isOneOf(VALUE_TYPES, String(type)) ? (type as ValueType) : 'opaque',
    String(text ?? ''),
    listOf(items),
    listOf(keys),
  );
}

export const isCall = ({ type }: Value): boolean => type === 'call' || type === 'method';
export const isSequence = ({ type }: Value): boolean => type === 'list' || type === 'tuple' || type === 'iterator';
export const hasKeys = ({ type }: Value): boolean => ['object', 'map', 'record', 'instance'].includes(type);

/** A result has no more of an iterator than this. */
export const ITERATED = 50;

export const sameValue = (a: Value, b: Value): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Every value in one, itself first. */
export const valuesIn = (value: Value): Value[] => [value, ...[...value.keys, ...value.items].flatMap(valuesIn)];

/** A text as source code, in which a long run of one character is a repetition. */
export function withRuns(
  text: string,
  quoted: (text: string) => string,
  repeated: (one: string, times: number) => string,
): string {
  const pieces = text.length < 20 ? [] : [...text.matchAll(/(.)\1{19,}|(?:(?!(.)\2{19}).)+/gsu)];
  if (!pieces.some(([, one]) => one)) return quoted(text);
  return pieces.map(([all, one]) => (one ? repeated(quoted(one), all.length / one.length) : quoted(all))).join(' + ');
}

/** A string in single quotes, for both languages. `wide` escapes what is neither printable nor a byte. */
export function quotedText(text: string, wide: (code: number) => string): string {
  const named: Record<string, string> = { '\\': '\\\\', "'": "\\'", '\n': '\\n', '\r': '\\r', '\t': '\\t' };
  const escaped = text.replace(/[\\']|(?! )[\p{C}\p{Z}\p{M}]/gu, (sign) => {
    const code = sign.codePointAt(0) ?? 0;
    return named[sign] ?? (code < 256 ? `\\x${code.toString(16).padStart(2, '0')}` : wide(code));
  });
  return `'${escaped}'`;
}
