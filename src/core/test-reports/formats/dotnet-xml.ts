import type { Report, TestResult, TestStatus } from '../report.js';
import { type Attributes, walkXml } from '../xml.js';

/** Gives the test that an element stands for, if it stands for one. */
type TestOf = (element: string, attributes: Attributes) => TestResult | undefined;

function testsIn(source: string, testOf: TestOf): TestResult[] {
  const tests: TestResult[] = [];
  const open: (TestResult | undefined)[] = [];
  let element = '';
  walkXml(source, {
    open(name, attributes) {
      const test = testOf(name, attributes);
      if (test) tests.push(test);
      open.push(test);
      element = name;
    },
    text(text) {
      const test = element === 'message' ? open.findLast(Boolean) : undefined;
      if (test?.status === 'failed') test.message ??= text;
    },
    close() {
      open.pop();
      element = '';
    },
  });
  return tests;
}

/** A result that is not known is no pass. */
const statusOf = (result = ''): TestStatus =>
  /^Pass(?:ed)?$/.test(result)
    ? 'passed'
    : /^(?:Skip|Skipped|NotRun|Inconclusive|Warning)$/.test(result)
      ? 'skipped'
      : 'failed';

const outsideTests = (name: string): TestResult => ({ name, groups: [], status: 'failed', loadFailure: true });

export function readNunit(source: string): Report {
  const tests = testsIn(source, (element, { name = '', fullname = name, classname, result, site, runstate }) => {
    if (element === 'test-case') return { name, groups: classname ? [classname] : [], status: statusOf(result) };
    // No test shows a fixture's failed teardown, or an assembly that did not load.
    const failsByItself =
      element === 'test-suite' && result === 'Failed' && (site === 'TearDown' || runstate === 'NotRunnable');
    return failsByItself ? outsideTests(fullname) : undefined;
  });
  return { format: 'nunit', tests, showsRetries: false };
}

export function readXunit(source: string): Report {
  const tests = testsIn(source, (element, { name = '', type = '', result }) => {
    if (element === 'error') return outsideTests(name || type);
    const own = name.startsWith(`${type}.`) ? name.slice(type.length + 1) : name;
    return element === 'test' ? { name: own, groups: type ? [type] : [], status: statusOf(result) } : undefined;
  });
  return { format: 'xunit', tests, showsRetries: false };
}
