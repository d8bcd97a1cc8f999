import { isPresent, unique } from '../../util/collections.js';
import type { WantedTest } from '../toolchain.js';

/** A pattern that matches a title. Its signs become wildcards, so that it is safe inside any shell's double quotes. */
export function titlePattern(title: string): string {
  return title.replace(/[^\x20-\x7e]+|[^\w ,:=-]/g, (sign) => (/^[\x20-\x7e]$/.test(sign) ? '.' : '.+'));
}

export function anyOf(patterns: readonly string[]): string {
  return `(${unique(patterns).join('|')})`;
}

/** The files of some tests as arguments. Undefined unless all are known, and safe in double quotes. */
export function fileArguments(tests: readonly WantedTest[]): string[] | undefined {
  const files = unique(tests.map(({ file }) => file));
  const safe = files.filter(isPresent).filter((file) => !/["$`\\%!\p{Cc}]/u.test(file));
  return safe.length < files.length ? undefined : safe.map((file) => `"${file.startsWith('-') ? './' : ''}${file}"`);
}

export function hasOption(args: readonly string[], ...names: string[]): boolean {
  return args.some((arg) => names.includes(arg.split('=')[0] ?? ''));
}

/** The names as they are, if all can stand in a command without quotes. */
export function plainNames(names: readonly string[]): string[] | undefined {
  return names.every((name) => /^[\p{L}\p{N}_:./][\p{L}\p{N}_:./~+-]*$/u.test(name)) ? unique(names) : undefined;
}
