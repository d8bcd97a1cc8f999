import type { Node } from 'web-tree-sitter';
import { unique } from '../../util/collections.js';
import { sha256 } from '../../util/digest.js';
import { squeezed } from '../../util/source-text.js';
import type { Comparing, PathStep, TestFile } from '../syntax/comparing.js';
import { Edits } from '../syntax/edits.js';
import { codeIn, fieldsOf, fieldText, insertion, namesIn, nodesOf, withReplaced, wrapped } from '../syntax/nodes.js';
import type { Value } from '../syntax/values.js';
import { ITERATED, quotedText, withRuns } from '../syntax/values.js';
import { statementsAfterDocs } from './probes.js';

const TEST_TOOLS =
  /^(?:pytest|unittest|mock|patch|Mock|MagicMock|hypothesis|freezegun|freeze_time|os|sys|io|tempfile|subprocess|warnings|logging|doctest|self|cls|super|monkeypatch|mocker|capsys|caplog)$/;

const quoted = (text: string): string => quotedText(text, (code) => `\\U${code.toString(16).padStart(8, '0')}`);
const FLOATS: Record<string, string> = { NaN: "float('nan')", Infinity: "float('inf')", '-Infinity': "float('-inf')" };

function source(value: Value): string {
  const { type, text, keys } = value;
  const items = value.items.map(source);
  const listed = items.join(', ');
  const named = (): string[] => items.map((item, at) => (keys[at]?.text ? `${keys[at].text}=${item}` : item));
  switch (type) {
    case 'null':
    case 'undefined':
      return 'None';
    case 'boolean':
      return text === 'true' ? 'True' : 'False';
    case 'float':
      return FLOATS[text] ?? (/[.e]/.test(text) ? text : `${text}.0`);
    case 'string':
      return withRuns(text, quoted, (one, times) => `${one} * ${times}`);
    case 'bytes':
      return `b${quoted(text).replace(/[^ -~]/gu, (sign) => `\\x${(sign.charCodeAt(0) % 256).toString(16).padStart(2, '0')}`)}`;
    case 'list':
      return items.length > 20 && new Set(items).size === 1 ? `[${items[0]}] * ${items.length}` : `[${listed}]`;
    case 'iterator':
      return `iter([${listed}])`;
    case 'tuple':
      return `(${listed}${items.length === 1 ? ',' : ''})`;
    case 'set':
      return items.length > 0 ? `{${listed}}` : 'set()';
    case 'object':
    case 'map':
    case 'record':
      return `{${keys.map((key, at) => `${source(key)}: ${items[at]}`).join(', ')}}`;
    case 'call':
    case 'instance':
      return `${text}(${named().join(', ')})`;
    case 'method':
      return `${items[0]}.${text}(${named().slice(1).join(', ')})`;
    default:
      return text;
  }
}

function access(call: string, path: readonly PathStep[], end: Value, isAsync: boolean): string {
  const opened = (code: string, { type, items }: Value): string =>
    type !== 'iterator'
      ? code
      : items.length < ITERATED
        ? `list(${code})`
        : `list(itertools.islice(${code}, ${ITERATED}))`;
  let code = isAsync ? `asyncio.run(${call})` : call;
  for (const { of, key } of path)
    code = opened(code, of) + (of.type === 'instance' ? `.${key.text}` : `[${source(key)}]`);
  return end.type === 'shown' ? `repr(${code})` : opened(code, end);
}

/** Each name that the file imports, with a statement for it alone. `isLocal`: that is not at the top level. */
function importsOf(root: Node): Map<string, { statement: string; isLocal: boolean }> {
  const found = nodesOf(root, 'import_statement', 'import_from_statement').flatMap((node) =>
    node.childrenForFieldName('name').flatMap((each) => {
      const [from, name] = [
        fieldText(node, 'module_name'),
        each && (fieldText(each, 'alias') || each.text.split('.')[0]),
      ];
      const statement = `${from && `from ${from} `}import ${each?.text}`;
      return name ? [[name, { statement, isLocal: node.parent?.type !== 'module' }] as const] : [];
    }),
  );
  return new Map(found.sort(([, a], [, b]) => Number(b.isLocal) - Number(a.isLocal)));
}

const loaderOf = (folder: string, script: string): string =>
  `__import__('sys').__dict__.get('fable_loaded') or __import__('sys').__dict__.setdefault('fable_loaded', __import__('runpy').run_path(${JSON.stringify(`${folder}/${script}`)}))`;

function recording({ root, text, path }: TestFile, folder: string): string {
  const assigned = codeIn(root).map(({ firstNamedChild: node }) =>
    node?.type === 'assignment' ? fieldText(node, 'left') : '',
  );
  const known = new Set([...importsOf(root).keys(), ...assigned]);
  const own = new Set(nodesOf(root, 'function_definition', 'class_definition').map((node) => fieldText(node, 'name')));
  const importsAll = nodesOf(root, 'wildcard_import').length > 0;
  const variables = new Set(
    nodesOf(root, 'function_definition', 'for_statement')
      .flatMap((node) => fieldsOf(node, 'parameters', 'left'))
      .flatMap(({ text: code }) => namesIn(code)),
  );
  const edits = new Edits();
  for (const call of nodesOf(root, 'call')) {
    const [callee, list] = fieldsOf(call, 'function', 'arguments');
    const first = /^\w*/.exec(callee?.text ?? '')?.[0] ?? '';
    // An object that a test keeps in `self` is as good as any other.
    const isTool = TEST_TOOLS.test(first) && !/^self\.\w+\./.test(callee?.text ?? '');
    if (!callee || !list || isTool || call.parent?.type === 'decorator') continue;
    const isNamed =
      /^[\w.]+$/.test(callee.text) &&
      (known.has(first) || (importsAll && !own.has(first) && !/^(?:locals|globals|vars|eval|exec|self)$/.test(first)));
    const isPassed = !isNamed && variables.has(callee.text);
    if (!isNamed && !isPassed && callee.type !== 'attribute') continue;
    const args = list.type === 'argument_list' ? codeIn(list) : [list];
    const sources = args.some(({ type }) => type.endsWith('splat'))
      ? []
      : args
          .map((each) => fieldText(each, each.type === 'keyword_argument' ? 'value' : '') || each.text)
          .map((code) => (code.length < 300 ? squeezed(code) : ''));
    // In hexadecimal it can stand inside any string.
    const site = Buffer.from(JSON.stringify([path, isNamed ? callee.text : isPassed ? null : '', sources])).toString(
      'hex',
    );
    edits.add(wrapped(callee, `_fable_called(0x${site}, `, ')'));
  }
  const start = statementsAfterDocs(root)[0]?.startIndex ?? text.length;
  return withReplaced(text, [
    insertion(start, `_fable_called = (${loaderOf(folder, 'record.py')})['called']\n`),
    ...edits.all,
  ]);
}

/** The calls are made when it is loaded, since the check's own filter may leave out its test. The script runs the file's other statements. */
function harness({ root, text }: TestFile, folder: string): { text: string; test: string } {
  const local = [...importsOf(root).values()].flatMap(({ statement, isLocal }) => (isLocal ? `${statement}\n` : []));
  const hex = Buffer.from(
    `${local.join('')}${text.replace(/^\uFEFF/, '').replace(/^from __future__ .*/gm, '')}`,
  ).toString('hex');
  const replay = `(${loaderOf(folder, 'replay.py')})['replay'](bytes.fromhex('${hex}').decode(), globals())`;
  return {
    test: 'test_fable_compare',
    text: `${replay}\nimport unittest\n\nclass FableCompare(unittest.TestCase):\n    def test_fable_compare(self):\n        pass\n`,
  };
}

export const comparing: Comparing = {
  takesIterators: true,
  traps: ['%s', '{}', 'None', '\\1', '\u00b2'],
  environmentFor: (seed) => `PYTHONHASHSEED=${seed}`,
  unordered: /\b(?:frozen)?set\(|\{[^:{}]+\bfor\b|\{\*|\.keys\(\) *[-&|^]/,
  recording,
  harness,
  source,
  access,
  lengthOf: (code) => `len(${code})`,
  test({ root }, runner, title, code, expectation) {
    const name = `${title
      .replace(/[^a-z\d]+/gi, '_')
      .slice(0, 50)
      .replace(/^_|_$/g, '')}_${sha256(code).slice(0, 4)}`;
    const [imports, isPytest] = [importsOf(root), runner === 'pytest'];
    const asValue = (value: Value): string =>
      value.type === 'shown'
        ? quoted(value.text)
        : source(value.type === 'iterator' ? { ...value, type: 'list' } : value);
    const assertion =
      expectation.does === 'equal'
        ? [
            `assert ${code} ${/^(?:null|boolean)$/.test(expectation.value.type) ? 'is' : '=='} ${asValue(expectation.value)}`,
          ]
        : [`with ${isPytest ? 'pytest.raises' : 'self.assertRaises'}(${expectation.error}):`, `    ${code}`];
    const needed = unique(namesIn(assertion.join(' '))).flatMap((used) => {
      const { statement, isLocal } = imports.get(used) ?? {
        statement: `import ${used}`,
        isLocal: /^(?:pytest|asyncio|itertools)$/.test(used),
      };
      return isLocal ? [statement] : [];
    });
    const indented = (lines: string[]): string[] => lines.map((line) => `    ${line}`);
    const test = [`def test_${name}(${isPytest ? '' : 'self'}):`, ...indented([...needed, ...assertion])];
    return (
      isPytest
        ? test
        : [
            ...(imports.has('unittest') ? [] : ['import unittest', '']),
            `class Test_${name}(unittest.TestCase):`,
            ...indented(test),
          ]
    ).join('\n');
  },
};
