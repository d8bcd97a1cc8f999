import { denialsIn } from '../../core/experiments/stopped-tests.js';
import type { TestResult } from '../../core/test-reports/report.js';
import { isInside, realPath } from '../../process/paths.js';

const ABSOLUTE_PATH = /(?<=^|[\s'"`(:=])\/[^\s'"`:,)\\]+/g;
/** A test that wanted one error and got another has failed by its own assertion. */
const EXPECTS_AN_ERROR = /\b(?:throws|rejects|raises|assertRaises\w*|assertThrows|to throw)\b|(?<!not\.)toThrow/;

/** The path that a test failed for being denied, if only the sandbox keeps a run from changing it. */
export function deniedPathOf({ status, message = '' }: TestResult, writable: readonly string[]): string | undefined {
  if (status !== 'failed' || EXPECTS_AN_ERROR.test(message)) return undefined;
  return denialsIn(message)
    .flatMap((line) => line.match(ABSOLUTE_PATH) ?? [])
    .find((path) => !writable.some((folder) => isInside(folder, realPath(path))));
}
