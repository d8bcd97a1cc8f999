// Makes a test file record its calls, or make the calls of a request in place of its tests.

import type { Node } from 'web-tree-sitter';
import { unique } from '../../util/collections.js';
import type { TestFile } from '../syntax/comparing.js';
import { Edits } from '../syntax/edits.js';
import type { TextEdit } from '../syntax/nodes.js';
import {
  codeIn,
  fieldsOf,
  fieldText,
  insertion,
  namesIn,
  nodesOf,
  spanOf,
  withReplaced,
  wrapped,
} from '../syntax/nodes.js';
import { FUNCTION_TYPES, isTyped } from './probes.js';

/** What tests are made with is no part of the project. */
const TEST_LIBRARY =
  /(?:from|require\(|import\()\s*['"](?:node:|(?:vitest|@jest\/|chai|sinon|tape|tap|ava|assert|should|expect|mocha|supertest|@testing-library\/|fs|path|os|util|child_process)\b[\w/]*['"])/;
const TEST_TOOLS =
  /^(?:expect|assert|jest|vi|t|st|s\dt|tt|it|test|describe|console|process|JSON|Object|Array|Math|Promise|String|Date|Buffer|this|super|import)$/;
const DECLARES_TESTS =
  /(?<![\w$.])(?:it|test|describe|suite|context|specify|tape|(?:before|after)(?:Each|All)?)\b[\s\w.]*[(`]|\.test\(['"`][^\n]*,/;
const LOADS = /^(?:await )?(?:require|import)\(['"][^'"]+['"]\)(?:\.[\w$]+)*$/;

function namesBoundBy(statement: Node): string[] {
  if (statement.type === 'export_statement') return fieldsOf(statement, 'declaration').flatMap(namesBoundBy);
  if (statement.type === 'import_statement')
    return nodesOf(statement, 'identifier').flatMap((name) =>
      name.nextNamedSibling && name.parent?.type === 'import_specifier' ? [] : name.text,
    );
  const patterns =
    statement.type.endsWith('_declaration') && /^(?:lexical|variable)/.test(statement.type)
      ? codeIn(statement)
      : [statement];
  return patterns
    .flatMap((each) => fieldsOf(each, 'name'))
    .flatMap((name) =>
      nodesOf(name, 'identifier', 'shorthand_property_identifier_pattern', 'type_identifier').map(({ text }) => text),
    );
}

/** The statements that load something inside a test or a group, by the names that they bind. */
export function localLoads(root: Node): Map<string, string> {
  const top = new Set(codeIn(root).flatMap(namesBoundBy));
  return new Map(
    nodesOf(root, 'lexical_declaration', 'variable_declaration')
      .filter((each) => codeIn(each).every((declarator) => LOADS.test(fieldText(declarator, 'value'))))
      .flatMap((each) =>
        namesBoundBy(each).flatMap((name): [string, string][] =>
          top.has(name) ? [] : [[name, each.text.replace(/;?$/, ';')]],
        ),
      ),
  );
}

/** The names that may stand for something of the project. A function of the file itself is a helper of its tests. */
function projectNames(root: Node): Set<string> {
  const isHelper = (node: Node): boolean =>
    /^(?:function|class|generator|export)/.test(node.type) ||
    codeIn(node).some((each) => FUNCTION_TYPES.includes(each.childForFieldName('value')?.type ?? ''));
  const top = codeIn(root).flatMap((node) =>
    TEST_LIBRARY.test(node.text) || isHelper(node) ? [] : namesBoundBy(node),
  );
  const local = [...localLoads(root)].flatMap(([name, statement]) => (TEST_LIBRARY.test(statement) ? [] : name));
  return new Set([...top, ...local].filter((name) => !TEST_TOOLS.test(name)));
}

/** The script runs in the file's own realm, so that a list that it makes is a list to the project under Jest too. */
const loaderOf = (folder: string, script: string): string => `
function fableScript() {
  var host = globalThis.process;
  if (!host || !host.getBuiltinModule) host = globalThis.constructor.constructor('return process')();
  var load = function (name) {
    var loaded = {};
    Function('host', 'folder', 'load', 'module', host.getBuiltinModule('fs').readFileSync(${JSON.stringify(`${folder}/`)} + name, 'utf8'))(host, ${JSON.stringify(folder)}, load, loaded);
    return loaded.exports;
  };
  return globalThis.fableLoaded || (globalThis.fableLoaded = load('${script}'));
}
`;

const unchecked = (text: string): string => `// @ts-nocheck\n${text.replace(/^\uFEFF|^#!.*/, '')}`;
/** Jest reads a file's settings only from a comment at its very start. */
const withoutTypeCheck = (text: string, path: string): string =>
  isTyped(path)
    ? text.replace(
        /^(\s*\/\*\*[\s\S]*?\*\/)?([\s\S]*)/,
        (_, docs = '', rest) => `${docs && `${docs}\n`}${unchecked(rest)}`,
      )
    : text;

/** A table or a helper can pass the function that a test calls. Its name is then found by its value, through this. */
function namesFinder(root: Node, known: ReadonlySet<string>): string {
  // A name that is only a type must not become a value.
  const used = codeIn(root).flatMap((node) =>
    node.type === 'import_statement' ? [] : nodesOf(node, 'identifier', 'shorthand_property_identifier'),
  );
  const names = unique(used.map(({ text }) => text)).filter((name) => known.has(name));
  return `function fableNames() { var all = {}; ${names.map((name) => `try { all['${name}'] = ${name}; } catch (error) {} `).join('')}return all; }\n`;
}

export function recording({ root, text, path }: TestFile, folder: string): string {
  const [known, edits] = [projectNames(root), new Edits()];
  const variables = new Set(
    nodesOf(root, ...FUNCTION_TYPES, 'for_in_statement')
      .flatMap((node) => fieldsOf(node, 'parameters', 'parameter', 'left'))
      .flatMap(({ text: code }) => namesIn(code)),
  );
  let mockEnd = 0;
  for (const call of nodesOf(root, 'call_expression', 'new_expression')) {
    const [callee, list] = [fieldsOf(call, 'function', 'constructor')[0], call.childForFieldName('arguments')];
    // A mock's factory is moved above all that the file declares.
    if (/^(?:jest|vi)\./.test(callee?.text ?? '')) mockEnd = Math.max(mockEnd, call.endIndex);
    if (
      !callee ||
      list?.type !== 'arguments' ||
      call.startIndex < mockEnd ||
      text.slice(callee.startIndex, list.startIndex).includes('?.')
    )
      continue;
    const first = /^(?:new |await |\()*([\w$]+)/.exec(callee.text)?.[1] ?? '';
    const isNamed =
      (/^[\w$.]+$/.test(callee.text) && known.has(first)) ||
      (LOADS.test(callee.text) && !TEST_LIBRARY.test(callee.text));
    const [owner, member] = callee.type === 'member_expression' ? fieldsOf(callee, 'object', 'property') : [];
    const isNew = call.type === 'new_expression';
    const isPassed = !isNamed && variables.has(callee.text);
    if (!isNamed && (isNew || (!isPassed && member?.type !== 'property_identifier') || TEST_TOOLS.test(first)))
      continue;
    const args = codeIn(list);
    const sources = args.some(({ type }) => type === 'spread_element')
      ? []
      : args.map((each) => (each.text.length < 300 ? each.text : ''));
    const site = JSON.stringify([path, isNamed ? `${isNew ? 'new ' : ''}${callee.text}` : '', sources]);
    if (isNew)
      edits.add([
        [[call.startIndex, callee.startIndex], `fableScript().made(${site}, `],
        insertion(callee.endIndex, ')'),
      ]);
    else if (owner && member)
      edits.add([
        insertion(callee.startIndex, `fableScript().called(${site}, `),
        [[text.lastIndexOf('.', member.startIndex), callee.endIndex], `, '${member.text}')`],
      ]);
    else if (isPassed) edits.add(wrapped(callee, `fableScript().passed(${site}, fableNames, `, ')'));
    else edits.add(wrapped(callee, `fableScript().called(${site}, `, ')'));
  }
  return withoutTypeCheck(
    withReplaced(text, edits.all) + loaderOf(folder, 'record.js') + namesFinder(root, known),
    path,
  );
}

/** How the file declares a test at its top level. */
export function declarerOf(root: Node): string {
  const callees = nodesOf(root, 'call_expression')
    .filter((call) => FUNCTION_TYPES.includes(codeIn(call.childForFieldName('arguments')).at(-1)?.type ?? ''))
    .map((call) => fieldText(call, 'function'));
  const names = callees.map(
    (callee) =>
      /^(?:(?:it|test|tape|specify)\b|require\(['"](?:node:test|tape)['"]\)(?:\.(?:test|it)\b)?)/.exec(callee)?.[0],
  );
  return names.find(Boolean) ?? callees.find((callee) => /^\w+\.test$/.test(callee)) ?? 'test';
}

/** An import without the names that nothing uses, since the base may lack one. */
function prunedImport(statement: Node, used: ReadonlySet<string>): TextEdit[] {
  const [list] = nodesOf(statement, 'named_imports');
  const kept = codeIn(list).filter((each) => used.has(codeIn(each).at(-1)?.text ?? ''));
  return list ? [[spanOf(list), `{ ${kept.map(({ text }) => text).join(', ')} }`]] : [];
}

export function harness(
  { root, text, path }: TestFile,
  folder: string,
  names: ReadonlySet<string>,
  runner: string | undefined,
): { text: string; test: string } {
  const declarer = declarerOf(root);
  const statements = codeIn(root).map((node) => ({ node, binds: namesBoundBy(node) }));
  const helpers = new Set(statements.flatMap(({ node, binds }) => (DECLARES_TESTS.test(node.text) ? binds : [])));
  const declaresTests = ({ text: code }: Node): boolean =>
    DECLARES_TESTS.test(code) || code.startsWith(declarer) || namesIn(code).some((name) => helpers.has(name));
  const kept = new Set(statements.filter(({ node, binds }) => binds.length === 0 && !declaresTests(node)));
  const used = new Set([...names, ...namesIn(declarer), ...[...kept].flatMap(({ node }) => namesIn(node.text))]);
  for (const name of used)
    for (const each of statements.filter((other) => other.binds.includes(name) && !kept.has(other))) {
      kept.add(each);
      if (each.node.type !== 'import_statement') for (const more of namesIn(each.node.text)) used.add(more);
    }
  const edits = statements.flatMap((each): TextEdit[] =>
    kept.has(each)
      ? each.node.type === 'import_statement'
        ? prunedImport(each.node, used)
        : []
      : [[spanOf(each.node), ';']],
  );
  const [top, local] = [new Set([...statements.flatMap(({ binds }) => binds), 'require']), localLoads(root)];
  const getters = [...names].flatMap((name) =>
    top.has(name) || local.has(name)
      ? `${JSON.stringify(name)}: async function () { ${local.get(name) ?? ''} return ${name}; }`
      : [],
  );
  // Mocha takes its limit on time from `this`, and Jest and Vitest from the last argument.
  const body = `function () { if (this && typeof this.timeout === 'function') this.timeout(0); return fableScript()({ ${getters.join(', ')} }); }`;
  const test = `\n;${declarer}('fableCompare', ${body}${runner === 'jest' || runner === 'vitest' ? ', 600000' : ''});\n`;
  return {
    test: 'fableCompare',
    text: withoutTypeCheck(withReplaced(text, edits) + test + loaderOf(folder, 'replay.js'), path),
  };
}
