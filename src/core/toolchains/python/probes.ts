import type { Node } from 'web-tree-sitter';
import type { Mark, Probing } from '../syntax/functions.js';
import { SAMPLING } from '../syntax/functions.js';
import type { TextEdit } from '../syntax/nodes.js';
import { codeIn, fieldsOf, insertion, shortCircuited, wrapped } from '../syntax/nodes.js';
import { isDocstring } from './code.js';
export const callOfProbe = ({ first, number }: Mark): string => `_fable_probe${first}(${number})`;

/** It keeps to calls that tests seldom mock, and to no name that the file may have taken for something else. */
const helperFor = ({ first, folder }: Mark): string => String.raw`def _fable_probe${first}(number, seen={}):
    count = seen[number] = seen.get(number, 0) + 1
    if count <= ${SAMPLING.first} or count % ${SAMPLING.every} == 0:
        import _io, sys
        frame, line = sys._getframe(), '\n'
        while frame:
            if frame.f_code.co_name.startswith('test'):
                line = frame.f_code.co_name + '\t' + frame.f_code.co_filename + '\n'
            frame = frame.f_back
        if (number, line) not in seen:
            seen[number, line] = True
            with _io.FileIO(${JSON.stringify(`${folder}/%d`)} % number, 'a') as file:
                file.write(line.encode('utf-8', 'replace'))
`;

const inMemory = ({ first }: Mark): string =>
  `def _fable_probe${first}(number, shared=__import__('sys').__dict__):\n    if 'fable_hit' in shared:\n        shared['fable_hit'](number)\n`;

export function before(node: Node, statement: string, text: string): TextEdit[] {
  const indent = text.slice(text.lastIndexOf('\n', node.startIndex) + 1, node.startIndex).replace('\uFEFF', '');
  return [insertion(node.startIndex, statement + (indent.trim() === '' ? `\n${indent}` : '; '))];
}

/** A docstring and an import from `__future__` must stay first. */
export const statementsAfterDocs = (node: Node | null): Node[] =>
  codeIn(node).filter((child) => !isDocstring(child) && child.type !== 'future_import_statement');

const atTop = (root: Node, code: string, text: string): TextEdit[] => {
  const [first] = statementsAfterDocs(root);
  return [first ? insertion(first.startIndex, `${code}\n`) : insertion(text.length, `\n${code}\n`)];
};

const arm = (node: Node, mark: Mark): TextEdit[] => wrapped(node, `(${callOfProbe(mark)} or (`, '))');

export const probing: Probing = {
  entry(node, mark, { text }) {
    const body = node.childForFieldName('body');
    if (body && node.type === 'lambda') return arm(body, mark);
    const [first] = statementsAfterDocs(body);
    const docs = codeIn(body).at(-1);
    return first
      ? before(first, callOfProbe(mark), text)
      : docs
        ? [insertion(docs.endIndex, `; ${callOfProbe(mark)}`)]
        : [];
  },
  statementsIn: (node) =>
    node.type === 'block' && node.parent?.type !== 'class_definition' && node.parent?.type !== 'match_statement'
      ? statementsAfterDocs(node).filter(
          (each) =>
            /^(?!global_|nonlocal_|pass_)\w+_statement$/.test(each.type) && each.firstNamedChild?.type !== 'ellipsis',
        )
      : [],
  armsOf(node) {
    if (node.type === 'conditional_expression') return codeIn(node).filter((_, at) => at !== 1);
    if (node.type === 'elif_clause') return fieldsOf(node, 'condition');
    return node.type === 'lambda' ? fieldsOf(node, 'body') : shortCircuited(node);
  },
  statement: (node, mark, { text }) => before(node, callOfProbe(mark), text),
  arm,
  load: (root, mark, { text }) => atTop(root, callOfProbe(mark), text),
  support: (root, last, { text }) => ({ top: atTop(root, last.isInMemory ? inMemory(last) : helperFor(last), text) }),
};
