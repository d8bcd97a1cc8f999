import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import type { Comparing } from '../../toolchains/syntax/comparing.js';
import type { Value } from '../../toolchains/syntax/values.js';
import { hasKeys, isCall, isSequence, valueOfType } from '../../toolchains/syntax/values.js';
import { unique } from '../../util/collections.js';
import type { Hints } from './hints.js';
import { entryOf, placeOfItem, type Usage } from './usage.js';

const SIGNS = [
  ' ',
  '  ',
  '\n',
  '\t',
  '-',
  '.',
  ',',
  ':',
  '/',
  '=',
  '&',
  '%',
  '+',
  '_',
  '"',
  '\\',
  '0',
  'a',
  'A',
  'é',
  'ß',
  '😀',
  '%41',
  '-1',
  '00',
];
const NUMBERS = [0, 1, 2, 3, -1, 9, 10, 11, 99, 100, 101, 255, 256, 999, 1000, 1001];
const TOKENS = /\p{L}+|\d+|./gsu;
const [LONGEST_TEXT, LONGEST_LIST] = [5000, 1100];

const string = (text: string): Value => valueOfType('string', text);

/** Makes inputs like the tests' own. The same seed gives the same ones. */
export class Variations {
  private readonly random: ReturnType<typeof xoroshiro128plus>;

  constructor(
    seed: number,
    private readonly usage: Usage,
    private readonly hints: Hints,
    private readonly language: Pick<Comparing, 'traps' | 'takesIterators'>,
  ) {
    this.random = xoroshiro128plus(seed);
  }

  below(count: number): number {
    return uniformInt(this.random, 0, Math.max(0, count - 1));
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }

  /** A call with one to four small changes. */
  of(call: Value): Value {
    let varied = call;
    for (let changes = this.pick([1, 1, 1, 2, 2, 3, 4]) ?? 1; changes > 0; changes--) varied = this.ofCall(varied);
    return varied;
  }

  private oneOf<T>(...ways: (() => T)[]): T {
    return (this.pick(ways) as () => T)();
  }

  private ofValue(value: Value, place: string): Value {
    const chance = this.below(100);
    if (chance < 12) return this.pick(this.usage.at(place)) ?? value;
    if (isCall(value)) return this.ofCall(value);
    if (chance < 15)
      return (
        this.pick([valueOfType('null'), string(''), valueOfType('integer', '0'), valueOfType('list', '', [value])]) ??
        value
      );
    if (value.type === 'boolean') return { ...value, text: String(value.text !== 'true') };
    if (value.type === 'string' && chance < 18 && this.language.takesIterators)
      return valueOfType('iterator', '', [...value.text].slice(0, 20).map(string));
    if (value.type === 'string' || value.type === 'bytes') return { ...value, text: this.ofText(value.text, place) };
    if (['integer', 'float', 'bigint'].includes(value.type)) return this.ofNumber(value);
    if (value.items.length > 0 && chance < 65) return this.inside(value, place);
    if (hasKeys(value)) return this.ofObject(value, place);
    return isSequence(value) || value.type === 'set'
      ? this.ofList(value, place)
      : (this.pick(this.usage.at(place)) ?? value);
  }

  private inside(value: Value, place: string): Value {
    const at = this.below(value.items.length);
    return {
      ...value,
      items: value.items.map((item, other) =>
        other === at ? this.ofValue(item, placeOfItem(value, place, at)) : item,
      ),
    };
  }

  private ofCall(call: Value): Value {
    const other = this.below(8) === 0 ? this.pick(this.usage.at(entryOf(call))) : undefined;
    if (!other) return this.inside(call, '');
    // Another test's options, for this one's subject.
    const kept = Math.min(1 + this.below(call.items.length), other.items.length);
    const isJoinable = [...call.keys.slice(0, kept), ...other.keys.slice(0, kept)].every(({ text }) => text === '');
    return isJoinable && kept <= call.items.length
      ? { ...other, items: [...call.items.slice(0, kept), ...other.items.slice(kept)] }
      : call;
  }

  private number(): number {
    const near = this.pick(this.below(3) > 0 && this.hints.numbers.length > 0 ? this.hints.numbers : NUMBERS) ?? 0;
    return near + (this.pick([0, 0, -1, 1]) ?? 0);
  }

  private word(place: string): string {
    return (
      this.oneOf(
        () => this.pick(this.hints.words),
        () => this.pick(this.hints.words),
        () => this.pick(SIGNS),
        () => this.pick(this.below(2) > 0 ? this.language.traps : SIGNS),
        () => this.pick(this.pick(this.usage.at(place))?.text.match(TOKENS) ?? []),
      ) ?? 'a'
    );
  }

  private ofText(text: string, place: string): string {
    const tokens = text.match(TOKENS) ?? [];
    const [at, between, cut] = [this.below(tokens.length), this.below(tokens.length + 1), this.below(text.length + 1)];
    const spliced = (from: number, count: number, ...put: string[]): string =>
      tokens.toSpliced(from, count, ...put).join('');
    const placeOf = (pattern: RegExp): number =>
      this.pick([...tokens.keys()].filter((each) => pattern.test(tokens[each] ?? ''))) ?? at;
    const otherDigits = (): string =>
      spliced(placeOf(/\d/), 1, String(this.below(2) > 0 ? this.below(10) : Math.abs(this.number())));
    const varied = this.oneOf(
      () => spliced(at, 1, this.word(place)),
      () => spliced(placeOf(/[\p{L}\d]/u), 1, this.word(place)),
      () => spliced(between, 0, this.word(place)),
      () => [...text].toSpliced(cut, 0, this.word(place)).join(''),
      () => (this.below(2) > 0 ? text + this.word(place) : this.word(place) + text),
      () => spliced(at, 1 + this.below(2)),
      () => spliced(between, 0, ...tokens.slice(at, at + 1 + this.below(3))),
      () =>
        tokens.slice(0, between).join('') +
        (this.pick(this.usage.at(place))?.text.match(TOKENS) ?? []).slice(between).join(''),
      () => (this.below(2) > 0 ? tokens.slice(0, between) : tokens.slice(between)).join(''),
      () => (/\d/.test(text) ? otherDigits() : spliced(at, 1, (tokens[at] ?? '').toUpperCase())),
      () => (/\d/.test(text) ? otherDigits() : this.word(place)),
      // A number in the code may be a limit on length.
      () =>
        'a'.repeat(Math.max(0, Math.min(LONGEST_TEXT, Math.round(this.number())))) +
        (this.pick(['', '😀', 'é', text]) ?? ''),
    );
    return varied.length > 2 * LONGEST_TEXT ? text : varied;
  }

  private ofNumber(value: Value): Value {
    const old = Number(value.text);
    const number = this.oneOf(
      () => this.number(),
      () => this.number(),
      () => old + (this.pick([-1, 1]) ?? 0),
      () => old * (this.pick([2, 10, 0.5, 0.1, -1, 1000]) ?? 1),
      () => this.below(10 ** (1 + this.below(4))),
      () => this.number() * (this.pick(this.hints.numbers) ?? 2) + (this.pick([0, -1, 1]) ?? 0),
    );
    const fraction =
      value.type === 'float' || (value.type === 'integer' && this.below(12) === 0)
        ? this.pick([0, 0.5, 0.25, 0.001, -0.001, 0.123456789])
        : undefined;
    if (!Number.isFinite(number) || Math.abs(number) > 1e15) return value;
    return fraction === undefined || (!this.language.takesIterators && Number.isInteger(number + fraction))
      ? { ...value, type: value.type === 'float' ? 'integer' : value.type, text: String(Math.round(number) + 0) }
      : valueOfType('float', String(Number((number + fraction).toPrecision(12))));
  }

  private ofList(value: Value, place: string): Value {
    const { items } = value;
    const [at, some] = [
      this.below(items.length),
      (): Value => this.pick([...this.usage.at(`${place}*`), ...items]) ?? string('a'),
    ];
    const mayIterate = this.language.takesIterators && value.type !== 'set';
    if (mayIterate && this.below(4) === 0) return { ...value, type: 'iterator' };
    const varied = this.oneOf(
      () => items.toSpliced(at, 1),
      () => items.slice(0, at),
      () => items.toSpliced(this.below(items.length + 1), 0, some()),
      () => items.toSpliced(this.below(items.length + 1), 0, this.ofValue(some(), `${place}*`)),
      () => items.toSpliced(this.below(items.length + 1), 0, this.pick(items) ?? some()),
      () => items.toSpliced(this.below(items.length + 1), this.below(2), valueOfType('null')),
      () => items.toReversed(),
      () =>
        Array<Value>(Math.max(0, Math.min(LONGEST_LIST, Math.round(this.number())))).fill(
          some().items.length > 0 ? string('a') : some(),
        ),
    );
    return { ...value, items: varied };
  }

  private ofObject(value: Value, place: string): Value {
    const { keys, items } = value;
    const [at, other] = [this.below(keys.length), this.pick(this.usage.at(place).filter(hasKeys)) ?? value];
    const from = this.below(other.keys.length);
    const withField = (key: Value | undefined, item: Value | undefined, without?: number): Value => {
      const kept = [...keys.keys()].filter((each) => each !== without && keys[each]?.text !== key?.text);
      const added = <T>(all: readonly T[], one: T | undefined): T[] => [
        ...kept.map((each) => all[each] as T),
        ...(key && item && one ? [one] : []),
      ];
      return { ...value, keys: added(keys, key), items: added(items, item) };
    };
    const otherKey = (): Value => (keys[at] ? this.ofValue(keys[at], '') : string(this.word(place)));
    const asKey = (key: Value): Value =>
      key.type === 'string' || key.type === 'integer' ? key : string(this.word(place));
    return this.oneOf(
      () => withField(other.keys[from], other.items[from]),
      () => withField(other.keys[from], other.items[from]),
      () => withField(undefined, undefined, at),
      () => withField(asKey(otherKey()), items[at], at),
      () => withField(string(this.word(place)), this.pick(items) ?? string('a')),
    );
  }
}

/** Smaller inputs near one. None is empty where it was not, because that would hide the point. */
export function shrunk(value: Value): Value[] {
  const { type, text, items, keys } = value;
  const cuts = <T>(all: readonly T[]): T[][] => {
    const sizes = unique([all.length >> 1, all.length >> 2, 2, 1]).filter((size) => size > 0 && size < all.length);
    return sizes.flatMap((size) =>
      Array.from({ length: Math.min(12, Math.ceil(all.length / size)) }, (_, at) => all.toSpliced(at * size, size)),
    );
  };
  if (type === 'string') return cuts(text.match(TOKENS) ?? []).map((tokens) => string(tokens.join('')));
  if (type === 'integer')
    return unique([1, 2, 10, Math.trunc(Number(text) / 2)]).flatMap((n) =>
      Math.abs(n) < Math.abs(Number(text)) && n !== 0 ? [valueOfType(type, String(n))] : [],
    );
  const places = [...items.keys()];
  const fewer = isCall(value)
    ? items.length > 1
      ? [places.slice(0, -1)]
      : []
    : [...cuts(places), ...(places.length > 2 ? places.slice(0, 12).map((at) => [at]) : [])];
  const only = <T>(all: readonly T[], kept: readonly number[]): T[] => kept.flatMap((at) => all[at] ?? []);
  return [
    ...fewer.map((kept) => ({ ...value, items: only(items, kept), keys: only(keys, kept) })),
    ...items
      .slice(0, 12)
      .flatMap((item, at) => shrunk(item).map((smaller) => ({ ...value, items: items.with(at, smaller) }))),
  ];
}
