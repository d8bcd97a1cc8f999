import { FAILING_WORD, hasFailed, type Report, type TestResult, type TestStatus } from '../report.js';
import { walkXml } from '../xml.js';

interface Result {
  testId: string;
  test: TestResult;
  children: TestResult[];
}

function statusOf(outcome = ''): TestStatus {
  if (outcome === 'Passed') return 'passed';
  // An outcome of Error is the schema's default, and is left out.
  return outcome === '' || FAILING_WORD.test(outcome) ? 'failed' : 'skipped';
}

export function readTrx(source: string): Report {
  const results: Result[] = [];
  const open: Result[] = [];
  const classes = new Map<string, string>();
  let definition = '';
  let inMessage = false;

  walkXml(source, {
    open(name, attributes) {
      inMessage = name === 'Message';
      if (name === 'UnitTest') definition = attributes.id ?? '';
      else if (name === 'TestMethod') classes.set(definition, attributes.className?.split(',')[0] ?? '');
      else if (name === 'UnitTestResult') {
        const test = { name: attributes.testName ?? '', groups: [], status: statusOf(attributes.outcome) };
        open.at(-1)?.children.push(test);
        open.push({ testId: attributes.testId ?? '', test, children: [] });
      }
    },
    text(text) {
      const test = open.at(-1)?.test;
      if (inMessage && test) test.message ??= text;
    },
    close(name) {
      inMessage = false;
      const result = name === 'UnitTestResult' ? open.pop() : undefined;
      // A data-driven test wraps its cases, and counts itself only for a failure that none of them shows.
      if (result && (result.children.length === 0 || (hasFailed(result.test) && !result.children.some(hasFailed))))
        results.push(result);
    },
  });

  const tests = results.map(({ testId, test }) => {
    const className = classes.get(testId);
    if (!className) return test;
    return {
      ...test,
      groups: [className],
      name: test.name.startsWith(`${className}.`) ? test.name.slice(className.length + 1) : test.name,
    };
  });
  return { format: 'trx', tests, showsRetries: false };
}
