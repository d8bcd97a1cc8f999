import { stripVTControlCharacters } from 'node:util';
import { indexBy } from '../util/collections.js';
import { LIMITS } from '../util/limits.js';
import { byteSize } from '../util/phrases.js';
import { decodeLoosely, jsonIfAny } from '../util/text.js';
import { readCtrf } from './formats/ctrf.js';
import { readCucumberJson } from './formats/cucumber.js';
import { readDartJson } from './formats/dart.js';
import { readNunit, readXunit } from './formats/dotnet-xml.js';
import { readGoJson } from './formats/go.js';
import { readJestJson } from './formats/jest.js';
import { readJunit } from './formats/junit.js';
import { readLibtest } from './formats/libtest.js';
import { readMochaJson } from './formats/mocha.js';
import { readPlaywrightJson } from './formats/playwright.js';
import { readRspecJson } from './formats/rspec.js';
import { readTap } from './formats/tap.js';
import { readTrx } from './formats/trx.js';
import { readUnittest } from './formats/unittest.js';
import { type Report, ReportProblem } from './report.js';

const UNKNOWN =
  'is not a test report of a known format (JUnit, TRX, NUnit 3, xUnit.net, TAP, CTRF, cargo test, unittest, or the JSON of Jest, Vitest, Mocha, RSpec, Playwright, Cucumber, Dart or go test)';
/** How many lines that start like JSON are tried, when a report is mixed with other output. */
const MOST_JSON_STARTS = 20;

function decode(bytes: Uint8Array): string {
  // XML states its own encoding, and older Java tools use this one.
  const declared = /^<\?xml[^>]*encoding=["'](iso-8859-1|windows-1252)["']/i.exec(
    decodeLoosely(bytes.subarray(0, 100)),
  );
  return stripVTControlCharacters(decodeLoosely(bytes, declared?.[1]));
}

function jsonReader(value: unknown): ((value: unknown) => Report) | undefined {
  const has = (object: unknown, ...keys: string[]): boolean =>
    typeof object === 'object' && object !== null && keys.every((key) => key in object);
  if (Array.isArray(value))
    return value.length === 0 || value.some((item) => has(item, 'elements') || has(item, 'uri', 'keyword'))
      ? readCucumberJson
      : undefined;
  if (has(value, 'testResults')) return readJestJson;
  if (has(value, 'passes', 'failures', 'stats')) return readMochaJson;
  if (has(value, 'examples', 'summary')) return readRspecJson;
  if (has(value, 'suites', 'config')) return readPlaywrightJson;
  return has(value, 'results') && has((value as { results: unknown }).results, 'tests') ? readCtrf : undefined;
}

/** On standard output, a report is mixed with a package manager's banner and whatever the tests print. */
function readEmbeddedJson(text: string): Report | undefined {
  const starts =
    /\{(?=\r?\n {2}"stats": \{)|^(?:\{|\[(?=\s*\{))(?=\s*\{?\s*"(?:num\w+|stats|config|results|reportFormat|testResults|description|elements|keyword|uri|line)")/gm;
  const found: unknown[] = [];
  let tries = 0;
  for (const { index } of text.matchAll(starts)) {
    if (tries++ >= MOST_JSON_STARTS) break;
    const rest = text.slice(index);
    // The report is on one line, or it closes at the left margin.
    const value = jsonIfAny(rest.split('\n', 1)[0] ?? '') ?? jsonIfAny(rest.slice(0, rest.search(/^[\]}]/m) + 1));
    if (jsonReader(value)) found.push(value);
  }
  if (found.length > 1) throw new ReportProblem('contains more than one JSON report: write each to a file of its own');
  return jsonReader(found[0])?.(found[0]);
}

const XML_READERS: Record<string, (source: string) => Report> = {
  TestRun: readTrx,
  'test-run': readNunit,
  assemblies: readXunit,
};

function readXml(text: string): Report | undefined {
  const root = /<(testsuites|testsuite|TestRun|test-run|assemblies)[\s>/]/.exec(text);
  if (!root) return undefined;
  const before = text.slice(0, root.index);
  // Inside another XML document it is not a report. After a banner it is.
  if (/^\s*</.test(text) && /<[A-Za-z]/.test(before.replace(/<!--.*?-->|<!DOCTYPE.*>/gs, ''))) return undefined;
  const closer = `</${root[1]}>`;
  const end = text.lastIndexOf(closer);
  const after = end < 0 ? '' : text.slice(end + closer.length);
  const source =
    end < 0 || /<(?:\?xml|test|assemblies)/i.test(after)
      ? text.slice(root.index)
      : text.slice(root.index, end + closer.length);
  return (XML_READERS[root[1] ?? ''] ?? readJunit)(source);
}

function recognise(text: string): Report {
  const start = text.trimStart()[0];
  const whole = start === '{' || start === '[' ? jsonIfAny(text) : undefined;
  const reader = jsonReader(whole);
  if (reader) return reader(whole);
  if (start !== '<') {
    if (/^\{.*"Action": ?"/m.test(text.slice(0, 1_000_000))) return readGoJson(text);
    if (/^\{.*"protocolVersion":.*"type": ?"start"/m.test(text.slice(0, 100_000))) return readDartJson(text);
    if (/^TAP version \d+\r?$/m.test(text)) return readTap(text);
    if (/^running \d+ tests?\r?$/m.test(text)) return readLibtest(text);
    if (/^-{70}\r?\nRan \d+ tests? in /m.test(text)) return readUnittest(text);
    const embedded = whole === undefined ? readEmbeddedJson(text) : undefined;
    if (embedded) return embedded;
    if (/^(?:1\.\.\d+(?:\s|$)|(?:not )?ok \d|Bail out!)/m.test(text)) return readTap(text);
    // It may be a whole file that has a value in each line.
    const isWhole = (): boolean =>
      whole !== undefined || jsonIfAny(text.trimStart().split('\n', 1)[0] ?? '') !== undefined;
    if (start === '{' || start === '[')
      throw new ReportProblem(!isWhole() ? 'is cut off, or is not valid JSON' : UNKNOWN);
  }
  const xml = readXml(text);
  if (xml) return xml;
  throw new ReportProblem(UNKNOWN);
}

export const TOO_LARGE = `is larger than the limit of ${byteSize(LIMITS.reportBytes)}`;

/** Recognises a report by its content. A string says why it cannot be read, in words that follow its name. */
export function readReport(bytes: Uint8Array): Report | string {
  if (bytes.length > LIMITS.reportBytes) return TOO_LARGE;
  const text = decode(bytes);
  if (text.trim() === '') return 'is empty';
  try {
    return recognise(text);
  } catch (error) {
    if (error instanceof ReportProblem) return error.message;
    if (error instanceof RangeError) return 'is nested too deeply';
    throw error;
  }
}

export interface ReportFile {
  name: string;
  bytes: Buffer;
  /** The glob that found it, if one did. */
  glob?: string | undefined;
}

export interface ReportSet {
  reports: (Report & { name: string })[];
  /** Each names its file. */
  problems: string[];
}

/** Reads the reports of one run. Some of a glob's may hold no test, as Maven's do for a class with none, but not all. */
export function readReports(files: readonly ReportFile[]): ReportSet {
  const set: ReportSet = { reports: [], problems: [] };
  for (const group of indexBy(files, ({ name, glob }) => [glob ?? name]).values()) {
    const readable = group.flatMap(({ name, bytes }) => {
      const report = readReport(bytes);
      if (typeof report === 'string') set.problems.push(`${name} ${report}`);
      return typeof report === 'string' ? [] : [{ ...report, name }];
    });
    if (readable.every(({ tests }) => tests.length === 0))
      set.problems.push(...readable.map(({ name }) => `${name} contains no test`));
    set.reports.push(...readable);
  }
  return set;
}
