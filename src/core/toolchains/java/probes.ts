import type { Node } from 'web-tree-sitter';
import type { Mark, Probing } from '../syntax/functions.js';
import { SAMPLING } from '../syntax/functions.js';
import type { TextEdit } from '../syntax/nodes.js';
import { atStartOfBody, codeIn, insertion, shortCircuited, statementsOf, wrapped } from '../syntax/nodes.js';

export const helperOf = ({ first }: Mark): string => `FableProbe${first}`;
const callOfProbe = (mark: Mark): string => `${helperOf(mark)}.hit(${mark.number})`;

/** Each value's wrong one has its very class, so that it fits whatever type was declared. */
const WRONG_VALUES = [
  ['Integer', '(Integer) v + 1'],
  ['Long', '(Long) v + 1'],
  ['Short', '(short) ((Short) v + 1)'],
  ['Byte', '(byte) ((Byte) v + 1)'],
  ['Character', '(char) ((Character) v + 1)'],
  ['Double', '(Double) v + 1 == (Double) v || ((Double) v).isNaN() ? 0 : (Double) v + 1'],
  ['Float', '(Float) v + 1 == (Float) v || ((Float) v).isNaN() ? 0 : (Float) v + 1'],
  ['Boolean', '!(Boolean) v'],
  ['String', 'v + "?"'],
  ['java.math.BigDecimal', '((java.math.BigDecimal) v).add(java.math.BigDecimal.ONE)'],
  ['java.math.BigInteger', '((java.math.BigInteger) v).add(java.math.BigInteger.ONE)'],
  ['java.util.Optional', '((java.util.Optional<?>) v).isPresent() ? java.util.Optional.empty() : v'],
  ['Enum', 'next(((Enum<?>) v).getDeclaringClass().getEnumConstants(), ((Enum<?>) v).ordinal())'],
];

/** It keeps to Java 8. `kind` is the declared type, where that allows another class than the value's own. */
const helperFor = (last: Mark): string => String.raw`
@SuppressWarnings({"all", "unchecked", "rawtypes"})
final class ${helperOf(last)} {
  private static final int[] COUNTS = new int[${last.number + 1}];
  static boolean hit(int number) {
    int count = ++COUNTS[number];
    if (count > ${SAMPLING.first} && count % ${SAMPLING.every} != 0) return true;
    String test = "";
    for (StackTraceElement frame : new Throwable().getStackTrace())
      if (frame.getClassName().matches("(?!org\\.(junit|testng|gradle|apache\\.maven)\\.).*(Tests?|IT|\\.Test\\w+)(\\$.*)?")) test = frame.getMethodName();
    try (java.io.OutputStream file = new java.io.FileOutputStream(${JSON.stringify(`${last.folder}/`)} + number, true)) {
      file.write((test + "\n").getBytes("UTF-8"));
    } catch (java.io.IOException error) {
      throw new IllegalStateException(error);
    }
    return true;
  }
  static Object next(Object[] all, int at) { return all[(at + 1) % all.length]; }
  static <T> T wrong(int number, String kind, T value) {
    Object v = value, w = value;
    if (v == null) w = kind.equals("String") ? "?" : null;
${WRONG_VALUES.map(([type, wrong]) => `    else if (v instanceof ${type}) w = ${wrong};`).join('\n')}
    else if (v.getClass().isArray()) {
      int length = java.lang.reflect.Array.getLength(v);
      w = java.lang.reflect.Array.newInstance(v.getClass().getComponentType(), length == 0 ? 1 : length - 1);
      if (length > 0) System.arraycopy(v, 1, w, 0, length - 1);
    } else if (kind.equals("Map")) {
      java.util.Map map = new java.util.LinkedHashMap((java.util.Map) v);
      if (map.isEmpty()) map.put(null, null); else map.remove(map.keySet().iterator().next());
      w = map;
    } else if (kind.matches("List|Set|Collection")) {
      java.util.List list = new java.util.ArrayList((java.util.Collection) v);
      if (list.isEmpty()) list.add(null); else list.remove(0);
      w = kind.equals("Set") ? new java.util.LinkedHashSet(list) : list;
    }
    if (w != v) hit(number);
    return (T) w;
  }
}
`;

/** Puts a statement first in a method, or after a constructor's call of another. */
export function startingWith(node: Node, statement: string): TextEdit[] {
  const call = codeIn(node.childForFieldName('body')).find(({ type }) => type === 'explicit_constructor_invocation');
  return call ? [insertion(call.endIndex, statement)] : atStartOfBody(node, statement);
}

const HOLDS_LIST = /^(?:block|constructor_body|switch_block_statement_group)$/;
const HOLDS_ONE = /^(?:if|while|for|enhanced_for)_statement$/;
const STATEMENT = /^(?!labeled_)\w+_statement$/;

export const probing: Probing = {
  entry: (node, mark) => startingWith(node, `${callOfProbe(mark)};`),
  statementsIn: (node) => [
    ...statementsOf(node, HOLDS_LIST, /^(?:local_variable_declaration|switch_expression)$/),
    ...statementsOf(node, HOLDS_LIST, STATEMENT),
    ...statementsOf(node, HOLDS_ONE, STATEMENT),
  ],
  // The compiler follows what a condition binds or assigns, and would lose track of it behind a probe.
  armsOf: (node) => shortCircuited(node).filter(({ text }) => !/\binstanceof\b|[^=!<>]=[^=]/.test(text)),
  statement: (node, mark) =>
    HOLDS_LIST.test(node.parent?.type ?? '')
      ? [insertion(node.startIndex, `${callOfProbe(mark)};`)]
      : wrapped(node, `{${callOfProbe(mark)};`, '}'),
  arm: (node, mark) => wrapped(node, `(${callOfProbe(mark)} && (`, '))'),
  compiled: /^(?:modifiers|switch_label)$/,
  support: (_, last) => ({ end: helperFor(last) }),
};
