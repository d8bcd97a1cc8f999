import { unique } from '../util/collections.js';

/** A percentage follows from other numbers, and `#12` or `AC-3` is no value at all. */
const VALUE =
  /(?<![\p{L}\p{N}])(?:'([^']+)'|"([^"]+)"|“([^”]+)”|‘([^’]+)’)(?![\p{L}\p{N}])|(?<![\p{L}\p{N}#_.,/]|\p{L}-)(\d+(?:[.,]\d+)*)(?![\p{L}\p{N}%]|[.,]\d| ?(?:%|per ?cent))/gu;

/** Letters and digits alone, so that escapes and separators make no difference. */
const plain = (text: string): string => text.toLowerCase().replace(/\\[nrt]|[^\p{L}\p{N}]/gu, '');

/** The numbers and quoted values of a line that some test code does not have. */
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
