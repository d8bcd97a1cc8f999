import type { Node } from 'web-tree-sitter';
import type { Mark, Probing } from '../syntax/functions.js';
import { SAMPLING } from '../syntax/functions.js';
import type { TextEdit } from '../syntax/nodes.js';
import { codeIn, fieldsOf, insertion, shortCircuited, statementsOf, wrapped } from '../syntax/nodes.js';
export const isTyped = (path: string): boolean => /\.[cm]?tsx?$/.test(path);

export const callOfProbe = ({ first, number }: Mark): string => `fableProbe${first}(${number})`;

/**
 * A function that all the probes of a file call. It keeps to old syntax, and to calls that tests seldom mock. It throws
 * where it cannot report, as in a browser, so that a probe never runs unnoticed.
 */
function helperFor({ first, folder, isInMemory }: Mark, path: string): string {
  const any = isTyped(path) ? ': any' : '';
  if (isInMemory)
    return `\nfunction fableProbe${first}(number${any})${any} { var all${any} = globalThis; if (all.fableHit) all.fableHit(number); }\n`;
  return String.raw`
function fableProbe${first}(number${any})${any} {
  var all${any} = globalThis, errors${any} = Error, own${any} = fableProbe${first};
  var worker = all.__vitest_worker__, state = !worker && all.expect && all.expect.getState && all.expect.getState();
  var running = worker ? worker.current : state && state.currentTestName, count = (own[number] = (own[number] || 0) + 1);
  var last = own.last || (own.last = []);
  if (running ? last[number] === running : count > ${SAMPLING.first} && count % ${SAMPLING.every}) return;
  var config = (worker && worker.config) || {}, pool = (config.poolOptions || {})[config.pool] || {};
  var sharesModules = config.isolate === false || pool.isolate === false;
  var test = worker ? [worker.current && worker.current.name, sharesModules ? '' : worker.filepath] : state && [state.currentTestName, state.testPath];
  if (!test) {
    var limit = errors.stackTraceLimit;
    errors.stackTraceLimit = 100;
    test = ('\t' + (String(new errors().stack).match(/[^\s(]+:\d+(?=:\d+\)?$)/gm) || ['']).join('\t')).split('\t');
    errors.stackTraceLimit = limit;
  }
  var line = test.join('\t') + '\n';
  if (own[number + line]) return void (last[number] = running);
  var host = all.process;
  if (!host || !host.getBuiltinModule) host = all.constructor.constructor('return process')();
  var files = host.getBuiltinModule('fs'), file = files.openSync(${JSON.stringify(`${folder}/`)} + number, 'a');
  files.writeSync(file, line);
  files.closeSync(file);
  own[number + line] = true;
}
`;
}

const isDirective = ({ text }: Node): boolean => /^["']use /.test(text);
export const callsSuper = ({ text }: Node): boolean => /^super\(/.test(text);

/** Puts a statement first in a function, or after `after` if that is one of its statements. */
export function startingWith(node: Node, statement: string, after?: Node): TextEdit[] {
  const body = node.childForFieldName('body');
  if (!body) return [];
  if (body.type !== 'statement_block') return wrapped(body, `{ ${statement} return (`, '); }');
  // A directive and a call of `super` must stay first.
  const [first] = codeIn(body);
  const last = after ?? (first && (isDirective(first) || callsSuper(first)) ? first : undefined);
  return [insertion(last?.endIndex ?? body.startIndex + 1, statement)];
}

const HOLDS_STATEMENTS =
  /^(?:statement_block|switch_case|switch_default|if_statement|else_clause|while_statement|for_in_statement)$/;
const STATEMENT = /^(?!empty_|labeled_)\w+_statement$|^(?:lexical|variable)_declaration$/;

export const probing: Probing = {
  entry: (node, mark) => startingWith(node, `;${callOfProbe(mark)};`),
  statementsIn: (node) =>
    statementsOf(node, HOLDS_STATEMENTS, STATEMENT).filter((each) => !isDirective(each) && !callsSuper(each)),
  armsOf(node) {
    if (node.type === 'ternary_expression') return fieldsOf(node, 'consequence', 'alternative');
    if (node.type !== 'arrow_function') return shortCircuited(node);
    return fieldsOf(node, 'body').filter(({ type }) => type !== 'statement_block');
  },
  statement: (node, mark) =>
    /^(?:statement_block|switch_)/.test(node.parent?.type ?? '')
      ? [insertion(node.startIndex, `;${callOfProbe(mark)};`)]
      : wrapped(node, `{${callOfProbe(mark)};`, '}'),
  arm: (node, mark) => wrapped(node, `(${callOfProbe(mark)}, `, ')'),
  load(root, mark) {
    const first = codeIn(root).find((node) => node.type !== 'hash_bang_line' && !isDirective(node));
    return [insertion(first?.startIndex ?? root.endIndex, `${first ? '' : '\n'};${callOfProbe(mark)};`)];
  },
  compiled: /^(?:enum_declaration|ambient_declaration)$/,
  support: (_, last, { path }) => ({ end: helperFor(last, path) }),
};

export const FUNCTION_TYPES = [
  'function_declaration',
  'generator_function_declaration',
  'function_expression',
  'generator_function',
  'arrow_function',
  'method_definition',
];
