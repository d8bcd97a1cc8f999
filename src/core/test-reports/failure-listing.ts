// What is stored of an experiment whose tests fail: each test's title and message, and nothing else that it printed.
import { clip } from '../util/phrases.js';
import { failureText, type TestResult, titleOf } from './report.js';

const MOST_TESTS = 200;
const MOST_CHARACTERS = 4000;

export function listFailures(tests: readonly TestResult[]): string {
  const entry = (test: TestResult): string => {
    const message = clip(failureText(test).trim(), MOST_CHARACTERS);
    return `✗ ${titleOf(test).replace(/[\r\n]+/g, ' ')}\n${message && `    ${message.replaceAll('\n', '\n    ')}\n`}`;
  };
  return tests.slice(0, MOST_TESTS).map(entry).join('');
}

/** The messages of such a listing, by title. */
export function failuresListedIn(listing: string): Map<string, string> {
  const entries = listing.startsWith('✗ ') ? `\n${listing}`.split('\n✗ ').slice(1) : [];
  return new Map(
    entries.flatMap((entry) => {
      const [title = '', ...lines] = entry.trimEnd().split('\n');
      return lines.length > 0 ? [[title, lines.map((line) => line.slice(4)).join('\n')]] : [];
    }),
  );
}
