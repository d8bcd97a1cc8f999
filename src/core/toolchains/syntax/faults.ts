// The ways in which a new function is made wrong, so that a test can notice it.

import type { Node } from 'web-tree-sitter';
import { unique } from '../../util/collections.js';
import { escapeRegExp } from '../../util/text.js';
import type { Alterations, Functions, Mark } from './functions.js';
import { holdsStatements, returnedBy, withSupport } from './functions.js';
import { editOfMutant, mutantsOf } from './mutants.js';
import type { TextEdit } from './nodes.js';
import { childrenOf, codeIn, fieldsOf, isWithin, nodesOf, spanOf } from './nodes.js';
import type { SourceReader } from './reader.js';
import type { ChangedCode } from './sites.js';
import { startOf, withSyntax } from './sites.js';

export interface Fault {
  edits: TextEdit[];
  /** It has taken effect only if its probe fires. */
  hasProbe: boolean;
}

export interface Faults {
  emptied: Fault | undefined;
  /** Emptied too, with results that callers can use without crashing. The first bears the most. */
  emptiedGently: Fault[];
  wrongValue: Fault | undefined;
  /** It does nothing that a test could notice, but for logging. */
  isIdle: boolean;
  /** It only returns a value, which may be the very one that it returns when it is emptied. */
  onlyReturns: boolean;
  /** It has no statement that is there for its effect, so a test can notice nothing but its result. */
  onlyComputes: boolean;
}

function firstParameterOf(node: Node): string | undefined {
  const list = node.childForFieldName('parameters');
  const names = (list ? codeIn(list) : fieldsOf(node, 'parameter')).map(({ text }) => /^[\w$]+/.exec(text)?.[0]);
  return names.find((name) => name !== 'self' && name !== 'cls');
}

/** The functions that a function returns, by themselves or by their names. */
function returnedFunctions(node: Node, functions: Functions): Node[] {
  const values = returnedBy(node, functions);
  return nodesOf(node, ...functions.types).filter(
    (inner) =>
      inner.isNamed &&
      inner.id !== node.id &&
      values.some(({ id, text }) => id === inner.id || text === functions.nameOf(inner)),
  );
}

/** What a decorator or a builder hands back. Without it, its callers would crash before any test had looked. */
function handedBack(node: Node, functions: Functions): string | undefined {
  const [parameter, values] = [firstParameterOf(node), unique(returnedBy(node, functions).map(({ text }) => text))];
  if (values.length === 1 && [parameter, 'self', 'this'].includes(values[0])) return values[0];
  const callsIt = new RegExp(String.raw`(?<![\w$.])${escapeRegExp(parameter ?? '')}(?:\(|\.(?:call|apply)\()`);
  return parameter && returnedFunctions(node, functions).some(({ text }) => callsIt.test(text)) ? parameter : undefined;
}

function statementsBelow(node: Node, functions: Functions): Node[] {
  return [
    ...(functions.probing.statementsIn?.(node) ?? []),
    ...childrenOf(node).flatMap((child) => statementsBelow(child, functions)),
  ];
}

function isIdle(body: Node, statements: readonly string[], { logging, declaration }: Alterations): boolean {
  if (!holdsStatements(body)) return logging.test(body.text);
  const others = statements.filter((text) => !logging.test(text));
  const onlyPrepares = (text: string): boolean => /^if\b/.test(text) || (declaration.test(text) && !text.includes('('));
  const doesNothing = (text: string): boolean =>
    /^(?:return(?: self| this)?|self|super\(\)\.__init__\(\));?$/.test(text);
  const logs = others.length < statements.length;
  return !/\bsuper\([^)]/.test(body.text) && others.every((text) => doesNothing(text) || (logs && onlyPrepares(text)));
}

/** Undefined in a language whose code cannot be altered. `first` numbers their probe, and differs between files. */
export function faultsOf(reader: SourceReader, code: ChangedCode, folder: string, first = 0): Faults | undefined {
  return withSyntax(reader, code, (root, functions) => {
    const { alterations } = functions;
    const node = startOf(root, functions, code);
    const body = node.childForFieldName('body');
    if (!alterations || !body) return undefined;
    const faultOf = (make: (mark: () => Mark) => TextEdit[]): Fault | undefined => {
      const mark = { folder, first, number: first };
      let hasProbe = false;
      const edits = make(() => {
        hasProbe = true;
        return mark;
      });
      if (edits.length === 0) return undefined;
      return { edits: hasProbe ? withSupport(functions, root, mark, code, edits) : edits, hasProbe };
    };
    const emptied = (value: string | undefined): Fault | undefined =>
      faultOf((mark) => alterations.empty(node, value, mark, code));
    const { values } = alterations;
    const makesDecorator = returnedFunctions(node, functions).some((inner) => handedBack(inner, functions));
    const value = values && (handedBack(node, functions) ?? (makesDecorator ? values.identity(code.path) : undefined));
    const statements = statementsBelow(body, functions).map(({ text }) => text);
    const returned = returnedBy(node, functions);
    return {
      emptied: emptied(value),
      emptiedGently:
        value || returned.length === 0
          ? []
          : (alterations.standIns?.(node, returned, code.path) ?? []).flatMap((each) => emptied(each) ?? []),
      wrongValue: faultOf((mark) => alterations.falsify(node, returned, mark(), code)),
      isIdle: isIdle(body, statements, alterations),
      onlyComputes: statements.every((text) => /^(?:if|for|return)\b/.test(text) || alterations.declaration.test(text)),
      onlyReturns: /^\{?\s*(?:return )?(?:[\w.]+|["']{2}|\[\]|\{\}|\w+::new\(\))[;\s]*\}?$/.test(
        statements.length === 1 ? (statements[0] ?? '') : body.text,
      ),
    };
  });
}

/** Each makes one changed condition say the opposite. A test of what must not happen notices nothing else. */
export function negationsOf(reader: SourceReader, code: ChangedCode): TextEdit[] {
  const found = withSyntax(reader, code, (root, functions) =>
    nodesOf(startOf(root, functions, code), 'if_statement', 'if_expression', 'elif_clause', 'ternary_expression')
      .flatMap((node) => fieldsOf(node, 'condition'))
      .filter((node) => !node.type.startsWith('let_') && code.offsets.some((offset) => isWithin(offset, spanOf(node))))
      .flatMap((node): TextEdit[] =>
        functions.alterations ? [[spanOf(node), functions.alterations.negated(node.text)]] : [],
      ),
  );
  return found ?? [];
}

/** Faults in the code of a function, the plainest first. */
export function smallFaultsOf(reader: SourceReader, code: ChangedCode): Fault[] {
  const mutants = mutantsOf(reader, code).flatMap((mutant) =>
    mutant.kind === 'condition' ? [] : [editOfMutant(mutant, code.text)],
  );
  return [...negationsOf(reader, code), ...mutants].map((edit) => ({ edits: [edit], hasProbe: false }));
}
