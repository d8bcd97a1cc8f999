import { unique } from '../../util/collections.js';
import type { Comparing, Expectation, PathStep, TestFile } from '../syntax/comparing.js';
import { namesIn } from '../syntax/nodes.js';
import type { Value } from '../syntax/values.js';
import { quotedText, withRuns } from '../syntax/values.js';
import { declarerOf, harness, localLoads, recording } from './harness.js';

const quoted = (text: string): string => quotedText(text, (code) => `\\u{${code.toString(16)}}`);
const ASSERT = quoted('node:assert');
const isName = (text: string): boolean => /^[A-Za-z_$][\w$]*$/.test(text);

function source(value: Value): string {
  const { type, text, keys } = value;
  const items = value.items.map(source);
  const listed = items.join(', ');
  // Written plainly, this key would set the prototype.
  const keyOf = ({ text: key }: Value): string =>
    key === '__proto__' ? "['__proto__']" : isName(key) ? key : quoted(key);
  switch (type) {
    case 'string':
      return withRuns(text, quoted, (one, times) => `${one}.repeat(${times})`);
    case 'bytes':
      return `Buffer.from(${quoted(text)}, 'latin1')`;
    case 'bigint':
      return `${text}n`;
    case 'null':
    case 'undefined':
      return type;
    case 'list':
    case 'tuple':
    case 'iterator':
      return items.length > 20 && new Set(items).size === 1
        ? `Array(${items.length}).fill(${items[0]})`
        : `[${listed}]`;
    case 'set':
      return `new Set([${listed}])`;
    case 'map':
      return `new Map([${keys.map((key, at) => `[${source(key)}, ${items[at]}]`).join(', ')}])`;
    case 'object':
    case 'record':
    case 'instance':
      return `${text && `${text} `}${items.length > 0 ? `{ ${keys.map((key, at) => `${keyOf(key)}: ${items[at]}`).join(', ')} }` : '{}'}`;
    case 'call':
      return `${text}(${listed})`;
    case 'method':
      return `${items[0]}.${text}(${items.slice(1).join(', ')})`;
    default:
      return text;
  }
}

function access(call: string, path: readonly PathStep[], end: Value, isAsync: boolean): string {
  const opened = (code: string, { type }: Value): string => (type === 'iterator' ? `[...${code}]` : code);
  let code = isAsync ? `(await ${call})` : call;
  for (const { of, key } of path)
    code =
      opened(code, of) +
      (of.type === 'map'
        ? `.get(${source(key)})`
        : key.type === 'string' && isName(key.text)
          ? `.${key.text}`
          : `[${source(key)}]`);
  return end.type === 'shown' ? `(${code}).toJSON()` : opened(code, end);
}

function assertionOf(
  { text, path }: TestFile,
  runner: string | undefined,
  code: string,
  expectation: Expectation,
): string {
  const isAsync = code.includes('(await ');
  const bare = isAsync ? code.replace(/^\(await (.*)\)$/s, '$1') : code;
  const { type = 'opaque', text: shown = '' } = expectation.does === 'equal' ? expectation.value : {};
  const expected = expectation.does === 'throw' ? '' : type === 'shown' ? quoted(shown) : source(expectation.value);
  const ofContext =
    runner === 'tape' || runner === 'ava' ? 'deepEqual' : /['"]tap['"]/.test(text) ? 'strictSame' : undefined;
  if (expectation.does === 'throw' && ofContext)
    return isAsync ? `t.is(await ${bare}.then(() => false, () => true), true)` : `t.throws(() => ${code})`;
  if (ofContext) return `t.${ofContext}(${code}, ${expected})`;
  if ((runner === 'vitest' || runner === 'jest') && /\bexpect\(/.test(text)) {
    if (expectation.does === 'equal') return `expect(${code}).toStrictEqual(${expected})`;
    return isAsync ? `await expect(${bare}).rejects.toThrow()` : `expect(() => ${code}).toThrow()`;
  }
  const hasAssert = /^(?:import|const|var|let)(?: \* as)? assert\b.*['"](?:node:)?assert(?:\/strict)?['"]/m.test(text);
  const isModule = /^import\b.*['"]/m.test(text) || /\.m[jt]s$/.test(path);
  const assert = hasAssert ? 'assert' : isModule ? `(await import(${ASSERT}))` : `require(${ASSERT})`;
  if (expectation.does === 'throw')
    return isAsync ? `await ${assert}.rejects(${bare})` : `${assert}.throws(() => ${code})`;
  const isPlainlyOther = (type === 'string' || type === 'integer') && expectation.unlike?.type === type;
  return `${assert}.${isPlainlyOther ? 'equal' : 'deepStrictEqual'}(${code}, ${expected})`;
}

export const comparing: Comparing = {
  traps: ['__proto__', 'constructor', 'toString', 'hasOwnProperty', 'length', '$&', 'undefined', 'null', '\ud83d'],
  program: 'node',
  recording,
  harness,
  source,
  access,
  lengthOf: (code) => `${code}.length`,
  test(file, runner, title, code, expectation) {
    const assertion = assertionOf(file, runner, code, expectation);
    const loads = unique(namesIn(code).flatMap((name) => localLoads(file.root).get(name) ?? []));
    const [waits, hasContext] = [/\bawait\b/.test([...loads, assertion].join()), assertion.startsWith('t.')];
    const end = hasContext && runner !== 'ava' && !waits ? ['t.end();'] : [];
    const body = loads.length + end.length > 0 ? `{ ${[...loads, `${assertion};`, ...end].join(' ')} }` : assertion;
    return `${declarerOf(file.root)}(${quoted(title)}, ${waits ? 'async ' : ''}(${hasContext ? 't' : ''}) => ${body});`;
  },
};
