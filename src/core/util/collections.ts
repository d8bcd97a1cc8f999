export function unique<T>(items: Iterable<T>): T[] {
  // Most lists of the gate are this short, and it makes several for each criterion.
  return Array.isArray(items) && items.length < 2 ? items.slice() : [...new Set(items)];
}

/** Groups items by a key. One that has none is left out. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string | undefined): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) addTo(groups, key, item);
  }
  return groups;
}

/** Groups items under each of the keys that `keysOf` gives them. */
export function indexBy<T>(items: Iterable<T>, keysOf: (item: T) => Iterable<string>): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items)
    for (const key of keysOf(item)) if (index.get(key)?.at(-1) !== item) addTo(index, key, item);
  return index;
}

function addTo<T>(groups: Map<string, T[]>, key: string, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

export function isPresent<T>(value: T | undefined | null): value is T {
  return value !== undefined && value !== null;
}

export function memo<K, T>(cache: Map<K, T>, key: K, make: (key: K) => T): T {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as T;
  const made = make(key);
  cache.set(key, made);
  return made;
}

/** Callers share each answer, and must not change it. */
export function memoised<K, T>(make: (key: K) => T): (key: K) => T {
  const cache = new Map<K, T>();
  return (key) => memo(cache, key, make);
}

/** The same, where an answer goes when its key does. */
export function weaklyMemoised<K extends object, T>(make: (key: K) => T): (key: K) => T {
  const cache = new WeakMap<K, T>();
  return (key) => {
    if (!cache.has(key)) cache.set(key, make(key));
    return cache.get(key) as T;
  };
}

export function isOneOf<T extends string>(values: readonly T[], value: string): value is T {
  return (values as readonly string[]).includes(value);
}

/** Of items with the same name, the last one is kept. */
export function uniqueByName<T extends { name: string }>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [item.name, item])).values()];
}

/** The same as `items.flatMap`, which in V8 is several times slower. The gate calls this for every criterion. */
export function flatMap<T, U>(items: readonly T[], make: (item: T) => readonly U[]): U[] {
  const all: U[] = [];
  for (const item of items) for (const made of make(item)) all.push(made);
  return all;
}

/** Makes a value when it is first asked for. */
export function once<T>(make: () => T): () => T {
  const made = memoised(make);
  return () => made(undefined);
}

/** From 0 for no common word to 1 for the same words. */
export function likeness(left: readonly string[], right: readonly string[]): number {
  const [a, b] = [new Set(left), new Set(right)];
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size || 1);
}

/** The first of each list, then the second of each, so that a short budget is spread over them all. */
export function interleaved<T>(lists: readonly T[][]): T[] {
  return lists
    .flatMap((list) => list.map((item, at) => ({ item, at })))
    .sort((a, b) => a.at - b.at)
    .map(({ item }) => item);
}
