import type { TestResult, TestStatus } from './report.js';

const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|php|feature|vue|svelte)$/;

/** Some runners name a group, or a test that stands for a whole file, after the file. */
export function isFileName(name: string): boolean {
  if (!SOURCE_FILE.test(name)) return false;
  return !/\s/.test(name) || /^(?:\/|[A-Za-z]:\\)/.test(name) || /^[^\s/\\]+[/\\].*[._-](?:test|spec)\.\w+$/.test(name);
}

/** At the base, the target's doctests stand in their module's `__test__`, which is no part of their names. */
export const doctestName = (name: string): string => name.replace(/\.__test__(?:\.__doc__$|(?=\.))/, '');

/** Sorts a path of names into file, groups and name. Runners that flatten a path join it with " > " or " › ". */
export function testAt(path: readonly string[], status: TestStatus, message?: string, file?: string): TestResult {
  const parts = path
    .join(' > ')
    .split(/ [>›] /)
    .map((part) => part.trim());
  const name = parts.pop() ?? '';
  const groups: string[] = [];
  let named: string | undefined;
  for (const part of parts) {
    if (isFileName(part)) named ??= part;
    else if (part !== '' && part !== groups.at(-1)) groups.push(part);
  }
  return {
    name,
    groups,
    status,
    message,
    file: file || named || (groups.length === 0 && isFileName(name) ? name : undefined),
  };
}

/** A failure that has a file's name, and no test's, means that the file did not load. */
export function isLoadFailure({ name, groups, status }: TestResult): boolean {
  return status === 'failed' && groups.length === 0 && isFileName(name);
}

/** Whether a test is in a file, given from the repository's root. Undefined where the report does not say. */
export function isInFile(test: TestResult, file: string): boolean | undefined {
  if (test.file !== undefined) {
    const reported = `/${test.file.replaceAll('\\', '/').replace(/^\.\//, '')}`;
    return reported.endsWith(`/${file}`) || `/${file}`.endsWith(reported);
  }
  // Python, Java and similar languages report a dotted module or class in place of a file.
  const stem = /([^/]+)\.(?:py|java|kt|scala|groovy)$/.exec(file)?.[1];
  const dotted = [...test.groups, ...(test.loadFailure ? [test.name] : [])].filter((name) => /^[\w.$]+$/.test(name));
  return stem && dotted.some((name) => name.split(/[.$]/).includes(stem))
    ? true
    : file.endsWith('.py') && dotted.length > 0
      ? false
      : undefined;
}

/** Every name that a map entry can call a test by: its own, a group's, or their whole path. */
export function namesOf({ name, groups, hasFlatGroups, aliases = [] }: TestResult): string[] {
  const path = [...groups, name];
  const names = path.flatMap((part, index) => {
    const tail = path.slice(index);
    const lastSegment = /^[\w$]+(?:(?:\.|::|\\)([\w$]+))+$/.exec(part)?.[1];
    return [
      part,
      tail.join(' '),
      tail.join(' > '),
      tail.join('/'),
      tail.join('::'),
      ...(lastSegment ? [lastSegment] : []),
    ];
  });
  const words = hasFlatGroups ? (groups[0]?.split(' ', 40) ?? []) : [];
  names.push(
    ...aliases,
    ...words.flatMap((_, from) => words.slice(from).map((__, count) => words.slice(from, from + count + 1).join(' '))),
  );
  // `test_add[1-2]` and `adds(int)` are cases of one function.
  const bare = /^([\w$]+)[[(]/.exec(name)?.[1];
  return bare ? [...names, bare] : names;
}

/** `go test` reports a subtest with underscores for its spaces. */
export function asGoName(name: string): string {
  return name.replace(/\s/g, '_');
}
