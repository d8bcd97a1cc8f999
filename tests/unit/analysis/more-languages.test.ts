import { describe, expect, test } from 'vitest';
import { lostExampleHits } from '../../../src/core/guards/examples.js';
import { withReplaced } from '../../../src/core/toolchains/syntax/nodes.js';
import { withProbes } from '../../../src/core/toolchains/syntax/probes.js';
import { analysisOf, sourcesOf } from '../../support/sources.js';

const partsOf = async (path, before, after) => (await analysisOf({ [path]: before }, { [path]: after })).parts;
const described = (parts) =>
  parts.map(({ change, name, kind, isCode }) => `${change} ${name ?? (isCode ? kind : 'template')}`);

describe("Java's overloads", () => {
  const file = (...methods) => `class A {\n${methods.join('\n')}\n}\n`;
  const [ofInt, ofText] = ['int f(int a) { return a; }', 'int f(java.util.List<String> a, String... b) { return 1; }'];

  test('are told apart when a new one comes before an edited one', async () => {
    const parts = await partsOf('A.java', file(ofInt), file(ofText, ofInt.replace('a;', '-a;')));
    expect(described(parts)).toEqual(['added f(java.util.List, String...)', 'edited f(int)']);
  });

  test('are told apart when one goes', async () => {
    const parts = await partsOf('A.java', file(ofText, ofInt), file(ofInt.replace('a;', '-a;')));
    expect(described(parts).sort()).toEqual(['edited f(int)', 'removed f(java.util.List, String...)']);
  });

  test('leave a method that gains a parameter the same part', async () => {
    expect(described(await partsOf('A.java', file(ofInt), file(ofInt.replace('a)', 'a, int b)'))))).toEqual([
      'edited f',
    ]);
  });
});

describe.each(['A.vue', 'A.svelte'])('%s', (path) => {
  const file = (body = 'a + 1', markup = '<p>{{ next(1) }}</p>', more = '') =>
    `<!-- <script> -->\r\n<script lang="ts" generic="T extends Array<1>">\r\nfunction next(a: number) { return ${body}; }${more}\r\n</script>\r\n${markup}\r\n`;

  test.each([
    [file('a + 2'), ['edited next']],
    [file(undefined, '<b>{{ next(1) }}</b>'), ['edited template']],
    [file('a + 2', '<b />'), ['edited next', 'edited template']],
    [file('a /* one */ + 1', '<b />'), ['edited template']],
    [file('a /* one */ + 1'), ['harmless file']],
  ])('has its script and its template as parts: %#', async (after, expected) => {
    expect(described(await partsOf(path, file(), after))).toEqual(expected);
  });

  test('has its template undone without its script', async () => {
    const after = file('a + 2', '<b />');
    const [undo] = (await partsOf(path, file(), after)).at(-1).undos();
    expect(withReplaced(after, undo)).toBe(file('a + 2'));
  });

  test('gets its probes inside the block', async () => {
    const text = file('a + 2');
    const { parts, reader } = await analysisOf({ [path]: file() }, { [path]: text });
    const probed = withProbes(reader, { path, text }, [parts[0].code], { folder: 'marks', first: 0 }).text;
    expect(probed).toMatch(/function fableProbe0[\s\S]*<\/script>\r\n<p>.*\r\n$/);
  });

  test('does not lose a function that its template still calls', async () => {
    const calling = '<p>{{ last() }}</p>';
    const [part] = await partsOf(path, file(undefined, calling, '\nfunction last() {}'), file(undefined, calling));
    expect(part).toMatchObject({ change: 'removed', isStillNamed: true });
  });
});

test.each([
  [{ 'pytest.ini': '[pytest]\naddopts = --doctest-modules' }, ['calc.Cart.total']],
  [{}, []],
])('a doctest is a test only in a project that runs them: %#', async (others, names) => {
  const file = (result) =>
    `class Cart:\n    def total(self):\n        """\n        >>> Cart().total()\n        ${result}\n        """\n        return ${result}\n`;
  const analysis = await analysisOf({ ...others, 'calc.py': file(1) }, { ...others, 'calc.py': file(2) });
  expect(analysis.tests().written.map(({ name }) => name)).toEqual(names);
});

test.each([
  [{ 'pytest.ini': 'addopts = --doctest-modules' }, 'def f():\n    return 1\n', ['loses the doctest of calc.f']],
  [{ 'pytest.ini': 'addopts = --doctest-modules' }, '', []],
  [{}, 'def f():\n    return 1\n', []],
])('a doctest that is deleted without its function is a finding: %#', async (others, after, messages) => {
  const before = 'def f():\n    """\n    >>> f()\n    1\n    """\n    return 1\n';
  const hits = await lostExampleHits(sourcesOf({ ...others, 'calc.py': before }, { ...others, 'calc.py': after }), [
    { path: 'calc.py', before, after },
  ]);
  expect(hits.map(({ message }) => message)).toEqual(messages);
});
