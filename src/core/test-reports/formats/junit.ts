import { goTest, mergeAttempts, withoutParents } from '../attempts.js';
import { doctestName, isFileName, testAt } from '../naming.js';
import type { Report, TestResult } from '../report.js';
import { FAILING_WORD } from '../report.js';
import { type Attributes, walkXml } from '../xml.js';

const MESSAGE_LENGTH = 2000;
const NOT_RUN = /^(?:not ?run|disabled|skip(?:ped)?|ignored|pending|todo|suppressed|untested)$/i;
const JEST_TODO = 'jest-junit writes it.todo as a pass, and its suite holds one: use jest --json';
const NODE_EMPTY_GROUP =
  "Node's JUnit writes an empty describe as a pass, and this report holds one: use --test-reporter=tap";

interface Suite {
  name: string;
  claimed: number;
  firstTest: number;
}

function startTest(suites: readonly Suite[], attributes: Attributes): TestResult {
  const { name = '', classname = '', file, status = '', result = '' } = attributes;
  const isGo = /^(?:Test|Example|Fuzz)\S*$/.test(name) && name.includes('/');
  // jest-junit repeats the name as the class, and Node calls every class "test".
  const isFiller = classname.trim() === name.trim() || classname === 'test';
  // For pytest it is the module, which may well have the name of its one test.
  const isModule = suites[0]?.name === 'pytest' || /^test_\w+$/.test(classname);
  const className = isFiller && !isModule ? [] : [classname];
  const said = (pattern: RegExp): boolean => pattern.test(status) || pattern.test(result);
  const stated = said(FAILING_WORD) ? 'failed' : said(NOT_RUN) ? 'skipped' : 'passed';
  const test = isGo
    ? goTest(classname, name, stated)
    : testAt([...suites.map((suite) => suite.name), ...className, doctestName(name)], stated, undefined, file);
  if (Number(attributes.time) >= 0) test.durationMs = 1000 * Number(attributes.time);
  return test;
}

function doubtPasses(tests: readonly TestResult[], doubt: string): void {
  for (const test of tests) if (test.status === 'passed') test.doubt = doubt;
}

/** Counts elements, never headers: those disagree with the contents in most runners' files. */
export function readJunit(source: string): Report {
  const tests: TestResult[] = [];
  const suites: Suite[] = [];
  let test: TestResult | undefined;
  let failure: TestResult | undefined;
  let [isJest, isTodo, showsRetries] = [false, false, false];

  const noteChild = (current: TestResult, name: string, { message = '', type }: Attributes): void => {
    if (name === 'failure' || name === 'error') {
      // Node writes a failing todo as both, and exits with 0.
      if (isTodo) return;
      current.status = 'failed';
      current.message ??= message.slice(0, MESSAGE_LENGTH);
      // In turn, these are the words of pytest and of Bun.
      const isUnloaded = message === 'collection failure' || current.name === '(unhandled error)';
      current.loadFailure ||= isUnloaded || isFileName(current.name) || undefined;
      failure = current;
    } else if (name === 'skipped' && (current.status !== 'failed' || type === 'todo')) {
      current.status = 'skipped';
      isTodo = type === 'todo';
    } else if (/^(?:flaky|rerun)(?:Failure|Error)$/.test(name)) {
      showsRetries = true;
      if (current.status === 'passed') current.status = 'flaky';
    }
  };

  walkXml(source, {
    open(name, attributes) {
      if (test) noteChild(test, name, attributes);
      else if (name === 'testcase') {
        test = startTest(suites, attributes);
        isJest ||= attributes.classname === attributes.name && attributes.name?.startsWith(' ') === true;
      } else if (name === 'testsuite') {
        // CTest calls its one suite "(empty)".
        suites.push({
          name: attributes.name?.replace(/^\(empty\)$/, '') ?? '',
          claimed: Number(attributes.tests),
          firstTest: tests.length,
        });
        showsRetries ||= /surefire/.test(attributes['xsi:noNamespaceSchemaLocation'] ?? '');
      } else if (name === 'testsuites') isJest = attributes.name === 'jest tests';
      else if ((name === 'error' || name === 'failure') && suites.length > 0) {
        // A suite that failed outside any of its tests.
        failure = {
          ...testAt(
            suites.map((suite) => suite.name),
            'failed',
            attributes.message ?? '',
          ),
          loadFailure: true,
        };
        tests.push(failure);
      }
    },
    text(text) {
      if (test && text.includes('[[ATTACHMENT|')) {
        const paths = Array.from(text.matchAll(/^\[\[ATTACHMENT\|(.+)\]\]\r?$/gm), ([, path = '']) => ({
          name: '',
          path,
        }));
        test.attachments = [...(test.attachments ?? []), ...paths];
      }
      if (failure && (failure.message?.length ?? 0) < MESSAGE_LENGTH)
        failure.message = `${failure.message}\n${text.slice(0, MESSAGE_LENGTH)}`;
    },
    comment(text) {
      const counted = /^ tests (\d+) $/.exec(text)?.[1];
      if (suites.length === 0 && !test && tests.length > Number(counted)) doubtPasses(tests, NODE_EMPTY_GROUP);
    },
    close(name) {
      failure = undefined;
      if (name === 'testcase' && test) {
        tests.push(test);
        test = undefined;
        isTodo = false;
      } else if (name === 'testsuite' && !test) {
        const suite = suites.pop();
        if (isJest && suite && tests.length - suite.firstTest > suite.claimed)
          doubtPasses(tests.slice(suite.firstTest), JEST_TODO);
      }
    },
  });
  return { format: 'junit', tests: withoutParents(mergeAttempts(tests)), showsRetries };
}
