import { unique } from '../util/collections.js';
import { clip, listSome } from '../util/phrases.js';

/** A percentage follows from other numbers, and `#12` or `AC-3` is no value at all. */
const VALUE =
  /(?<![\p{L}\p{N}])(?:'([^']+)'|"([^"]+)"|“([^”]+)”|‘([^’]+)’)(?![\p{L}\p{N}])|(?<![\p{L}\p{N}#_.,/]|\p{L}-)(\d+(?:[.,]\d+)*)(?![\p{L}\p{N}%]|[.,]\d| ?(?:%|per ?cent))/gu;

/** Letters and digits alone, so that escapes and separators make no difference. */
const plain = (text: string): string => text.toLowerCase().replace(/\\[nrt]|[^\p{L}\p{N}]/gu, '');

/** The numbers and quoted values of a criterion that some test code does not have. */
export function unmentionedValues(line: string, testCode: string): string[] {
  const [words, numbers] = [plain(testCode), testCode.replace(/(?<=\d)[_,.](?=\d)/g, '')];
  return unique(
    [...line.matchAll(VALUE)].flatMap(([whole, ...groups]) => {
      const number = groups.at(-1);
      const isMentioned = number ? numbers.includes(plain(number.replace(/\.0+$/, ''))) : words.includes(plain(whole));
      return isMentioned ? [] : [whole];
    }),
  );
}

const valuesOf = (line: string): string[] => Array.from(line.matchAll(VALUE), ([whole]) => whole);

/** Some values of a criterion by their places, as in `#0 #2`. A record is published with the code, and the criterion may never be. */
export const placesOfValues = (line: string, values: readonly string[]): string =>
  values.map((value) => `#${valuesOf(line).indexOf(value)}`).join(' ');

/** The values for some places, as a list. Stores of format 1 may have that list itself. */
export function valuesAt(line: string, places: string): string {
  if (!places.startsWith('#')) return places;
  return listSome(places.split(' ').map((place) => clip(valuesOf(line)[Number(place.slice(1))] ?? '', 60)));
}
