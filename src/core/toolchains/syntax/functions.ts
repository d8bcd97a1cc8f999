// What a language must tell, so that a change of its code can be split into parts, probed and altered.

import type { Node } from 'web-tree-sitter';
import type { Comparing } from './comparing.js';
import type { SourceFile, TextEdit } from './nodes.js';
import { codeIn, insertion, isWithin, nodesOf, spanOf } from './nodes.js';

/** One name that a statement imports or exports. */
export interface Link {
  /** Empty for an import that is there only for its effects. */
  name: string;
  /** A statement for this name alone. */
  statement: string;
  isExport?: boolean;
}

/**
 * When it runs, a probe adds a line to the file in `folder` that has its number. The line says which test is running:
 * its name and its file or, with no name, the places in the call stack, all separated by tabs.
 */
export interface Mark {
  folder: string;
  number: number;
  /** The number of the file's first probe, which makes the names of its helpers unique. */
  first: number;
  /** It writes nothing, and tells the script that compares behaviour. */
  isInMemory?: boolean | undefined;
}

/** The file, in the folder of the marks, that says which of the faults behind a switch is on. */
export const SWITCH_FILE = 'variant';

/** Looking at the call stack is slow, so a probe that runs very often looks only now and then. */
export const SAMPLING = { first: 300, every: 1024 };

/** Each gives no edit where it cannot put a probe. */
export interface Probing {
  entry(node: Node, mark: Mark, file: SourceFile): TextEdit[];
  /** The statements directly inside a node, and those of its expressions that may not run when it does. */
  statementsIn?(node: Node): Node[];
  armsOf?(node: Node): Node[];
  statement?(node: Node, mark: Mark, file: SourceFile): TextEdit[];
  arm?(node: Node, mark: Mark): TextEdit[];
  /** Absent where a file runs no code by itself. */
  load?(root: Node, mark: Mark, file: SourceFile): TextEdit[];
  /** The types of the nodes that the compiler evaluates or expands, in which no probe can run. */
  compiled?: RegExp;
  /** What a file needs once it has probes, at its top and at its end. `last` is the last of them. */
  support?(root: Node, last: Mark, file: SourceFile): { top?: TextEdit[]; end?: string };
}

export interface Alterations {
  /**
   * Makes a function return at once, with `value` or with nothing. Its text stays, so that nothing becomes unused. If only
   * the compiler knows whether its type has an empty value, it calls `mark` for a probe that fires when it has.
   */
  empty(node: Node, value: string | undefined, mark: () => Mark, file: SourceFile): TextEdit[];
  /** Where values need no declared type. */
  values?: Record<'nothing' | 'identity', (path: string) => string>;
  /** Results that mean nothing, and that a caller can look into without crashing. */
  standIns?(node: Node, returned: readonly Node[], path: string): string[];
  /** Makes a function give a wrong value of the right type, with a probe that fires whenever it does. */
  falsify(node: Node, returns: readonly Node[], mark: Mark, file: SourceFile): TextEdit[];
  /** The types of the nodes that hold an operator, that are a whole number, a string, that test a condition, and that only have an effect. */
  nodes: Record<'operations' | 'numbers' | 'strings' | 'choices' | 'effects', RegExp>;
  /** Matches the code up to a string that is a regular expression. */
  takesPattern: RegExp;
  /** Matches the start of code whose strings no test need pin down: messages of errors, and names of modules. */
  wording: RegExp;
  /** Pairs of functions that take the same arguments, and do the opposite. */
  opposites: [string, string][];
  /** Where one build with a switch is faster than a build for each fault. */
  switching?: Switching;
  /** Match the start of a statement that logs, and of one that gives a new variable its value. */
  logging: RegExp;
  declaration: RegExp;
  negated(condition: string): string;
  /** A statement that is there, and never runs. */
  disabled(statement: string): string;
}

/** How a function holds several faulty bodies, of which `SWITCH_FILE` chooses one. */
export interface Switching {
  /** Where the text of a function starts that a fault may alter. Undefined if this one can have no switch. */
  startOf(node: Node): number | undefined;
  /** What the function starts with, and the code that runs an altered text in its place. */
  prelude(mark: Mark): string;
  branch(variant: number, altered: string, node: Node, mark: Mark): string;
  support?(root: Node, mark: Mark, file: SourceFile): TextEdit[];
}

export interface Functions {
  types: string[];
  /** Undefined for a function that has none, which is then a part of the code around it. */
  nameOf(node: Node): string | undefined;
  /** What tells it from others of its name, in a language that has overloads. */
  signatureOf?(node: Node): string;
  /** Further nodes with `return` statements of their own. */
  closures?: string[];
  /** The node that holds a function and nothing else, such as the statement that assigns it. Default: the function. */
  declarationOf?(node: Node): Node;
  /** Matches the name of a function that the runtime or a framework calls, though no code names it. */
  calledUnnamed?: RegExp;
  /** Whether it may stand in for an inherited method, which takes over when it goes. `declaration` is from `declarationOf`. */
  mayOverride?(declaration: Node): boolean;
  /** The types of the siblings that belong to the node after them. */
  leading?: RegExp;
  /** The members of a top-level statement, if each is as good as a statement of its own. */
  membersOf?(node: Node): Node[] | undefined;
  /** Undefined for a top-level statement that does more than import and export. */
  linksOf(node: Node): Link[] | undefined;
  /** Undefined for a top-level statement that is there for its effects. Default: each declares something. */
  declared?(node: Node): { name: string; value?: Node | null | undefined } | undefined;
  /** Imports must follow the file's first statement. */
  importsFirst?: boolean;
  /** A copy of a function that nothing can call, where an import that is not used is an error. */
  unusedCopy?(declaration: string, name: string): string;
  /** Where new code can be added at the top level. Default: the end of the file. */
  endOf?(text: string): number;
  probing: Probing;
  alterations?: Alterations;
  comparing?: Comparing;
}

/** The nodes of some types in a function, without those of the functions inside it. */
export function ownNodesOf(
  node: Node,
  { types, closures = [] }: Pick<Functions, 'types' | 'closures'>,
  ...wanted: string[]
): Node[] {
  const inner = nodesOf(node, ...types, ...closures).filter(({ id, isNamed }) => isNamed && id !== node.id);
  return nodesOf(node, ...wanted).filter(
    ({ startIndex, isNamed }) => isNamed && !inner.some((other) => isWithin(startIndex, spanOf(other))),
  );
}

export const holdsStatements = ({ type }: Node): boolean => /(?:block|_body)$/.test(type);

/** The values that a function returns. One with an expression for a body returns that. */
export function returnedBy(node: Node, functions: Functions): Node[] {
  const body = node.childForFieldName('body');
  if (body && !holdsStatements(body)) return [body];
  return ownNodesOf(node, functions, 'return_statement', 'return_expression').flatMap(codeIn);
}

/** Some edits that hold probes, with what those need. */
export function withSupport(
  { probing, endOf }: Functions,
  root: Node,
  last: Mark,
  file: SourceFile,
  edits: readonly TextEdit[],
): TextEdit[] {
  const { top = [], end = '' } = probing.support?.(root, last, file) ?? {};
  return [...top, ...edits, insertion(endOf?.(file.text) ?? file.text.length, end)];
}
