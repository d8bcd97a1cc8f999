// The body of a function that a test file's realm runs. It gives values the form of src/core/toolchains/syntax/values.ts.
const [MOST_VALUES, MOST_DEPTH, LONGEST_TEXT, ITERATED] = [3000, 8, 20_000, 50];
const tagOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
const byJson = (a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);

function primitive(value) {
  if (value === null || value === undefined) return [String(value)];
  if (typeof value === 'number')
    return Number.isInteger(value) && !Object.is(value, -0)
      ? ['integer', String(value)]
      : ['float', Object.is(value, -0) ? '-0' : String(value)];
  const isShort = typeof value !== 'string' || value.length <= LONGEST_TEXT;
  return ['boolean', 'bigint', 'string'].includes(typeof value) && isShort ? [typeof value, String(value)] : undefined;
}

/** `object` for a plain one, of any realm, and `record` for one with no class. */
function kindOf(value) {
  const parent = Object.getPrototypeOf(value);
  if (typeof parent?.constructor !== 'function') return 'record';
  return parent.constructor.name === 'Object' && Object.getPrototypeOf(parent) === null ? 'object' : 'instance';
}

/** An argument, from which the same can be made again. It throws for any other. `made` has the calls that gave objects. */
function argument(whole, made) {
  let count = 0;
  return (function of(value, depth) {
    if (++count > MOST_VALUES / 10 || depth > MOST_DEPTH) throw new Error('It is too large');
    const each = (items) => Array.from(items, (item) => of(item, depth + 1));
    const [known, tag] = [primitive(value) ?? made.get(value), tagOf(value)];
    if (known) return known;
    if (tag === 'RegExp' || (typeof value === 'function' && !/\[native code\]|__vi|\bcov_|fable/.test(value)))
      return ['code', String(value)];
    if (tag === 'Date') return ['code', `new Date(${value.getTime()})`];
    if (Buffer.isBuffer(value)) return ['bytes', value.toString('latin1')];
    if (Array.isArray(value) && Object.keys(value).length === value.length) return ['list', '', each(value)];
    if (tag === 'Set') return ['set', '', each(value)];
    if (tag === 'Map') return ['map', '', each(value.values()), each(value.keys())];
    const fields =
      tag === 'Object' && kindOf(value) === 'object'
        ? Object.entries(Object.getOwnPropertyDescriptors(value))
        : undefined;
    if (!fields?.every(([, field]) => 'value' in field)) throw new Error('It cannot be made again');
    return ['object', '', each(fields.map(([, field]) => field.value)), each(fields.map(([key]) => key))];
  })(whole, 0);
}

/** A result. With `isWhole` it has private fields too, and uses up no iterator. */
function result(whole, isWhole) {
  let count = 0;
  return (function of(value, depth) {
    if (++count > MOST_VALUES || depth > MOST_DEPTH) return ['opaque', '…'];
    const [known, tag] = [primitive(value), tagOf(value)];
    if (known) return known;
    if (typeof value !== 'object') return ['opaque', typeof value];
    const each = (items) => Array.from(items, (item) => of(item, depth + 1));
    const keyed = (type, name, entries) => {
      const pairs = entries.map(each).sort((a, b) => byJson(a[0], b[0]));
      return [type, name, pairs.map(([, item]) => item), pairs.map(([key]) => key)];
    };
    if (value.length > MOST_VALUES || value.size > MOST_VALUES) return ['opaque', '…'];
    if (Buffer.isBuffer(value)) return ['bytes', value.toString('latin1')];
    if (Array.isArray(value)) return ['list', '', each(value)];
    if (tag === 'Set') return ['set', '', each(value).sort(byJson)];
    if (tag === 'Map') return keyed('map', '', [...value]);
    if (tag === 'Date' || tag === 'URL') return ['shown', String(value.toJSON())];
    if (tag === 'RegExp')
      return keyed('instance', tag, [
        ['source', value.source],
        ['flags', value.flags],
      ]);
    if (!isWhole && typeof value.next === 'function' && value[Symbol.iterator]) {
      const items = [];
      for (const item of value)
        if (items.push(of(item, depth + 1)) === ITERATED) return ['opaque', JSON.stringify(items)];
      return ['iterator', '', items];
    }
    const kind = kindOf(value);
    const fields = Object.entries(value).filter(([key]) => isWhole || kind !== 'instance' || !key.startsWith('_'));
    return keyed(kind, kind === 'instance' ? value.constructor.name : '', fields);
  })(whole, 0);
}

module.exports = { argument, result, kindOf };
