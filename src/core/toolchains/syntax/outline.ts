// The functions and top-level statements of a file's two versions, as plain data.

import type { Node } from 'web-tree-sitter';
import { once } from '../../util/collections.js';
import { blanked, countUpTo, squeezed, withoutCommonItems } from '../../util/source-text.js';
import { grammarParsingOf } from '../table.js';
import type { Functions, Link } from './functions.js';
import type { Compared, Parsing, Source } from './language.js';
import { ownTexts } from './lookup.js';
import type { Span } from './nodes.js';
import { childrenOf, codeIn, fieldsOf, fieldText, isWithin, namesIn, nodesOf, spanOf, withReplaced } from './nodes.js';
import { normalisedWords } from './normalised.js';
import type { SourceReader } from './reader.js';

/** A function or a top-level statement. `words` are its code without comments, layout and the functions inside it. */
export interface Piece {
  name: string | undefined;
  span: Span;
  words: string[];
}

export interface FunctionPiece extends Piece {
  name: string;
  /** The classes and functions around it. */
  owner: string;
  /** Empty in a language that has no overloads. */
  signature: string;
  mayOverride: boolean;
  /** Of the function itself, inside its declaration. */
  node: Span;
  body: Span | undefined;
}

export interface StatementPiece extends Piece {
  links: Link[] | undefined;
  /** What it gives its name to. */
  value: Span | undefined;
  /** It holds nothing but functions, as most classes do. */
  isShell: boolean;
  /** It is a member of a statement, and cannot stand alone. */
  isMember: boolean;
}

export interface CodeOutline {
  text: string;
  /** The text at the same offsets, with its comments and its tests blank. */
  code: string;
  functions: FunctionPiece[];
  /** Those that the other version does not have word for word. Only they have `words`. */
  changed: FunctionPiece[];
  statements: StatementPiece[];
}

export const fullNameOf = ({ owner, name, signature }: FunctionPiece): string => `${owner}.${name}${signature}`;

/** `exports.total` and `Cart.prototype.total` are both `total`. */
const bareName = (name: string): string =>
  name === 'module.exports' ? name : name.replace(/^[\w$.]+\.(?=[\w$#]+$)|^["']|["']$/g, '');

function ownerOf(node: Node, declaration: Node): string {
  const names = namesIn(fieldText(node, 'receiver').replace(/\[.*/s, '')).slice(-1);
  for (let outer = declaration.parent; outer; outer = outer.parent)
    names.unshift(
      ...fieldsOf(outer, ...(outer.type === 'impl_item' ? ['trait', 'type'] : ['name', 'key'])).map(({ text }) => text),
    );
  return names.join('.');
}

function withLeading(node: Node, { leading }: Functions): Node[] {
  const nodes = [node];
  for (let before = leading && node.previousNamedSibling; before; before = before.previousNamedSibling) {
    if (leading?.test(before.type)) nodes.unshift(before);
    else if (!before.type.endsWith('comment')) break;
  }
  return nodes;
}

const spanOfAll = (nodes: readonly Node[]): Span => [nodes[0]?.startIndex ?? 0, nodes.at(-1)?.endIndex ?? 0];

/** One version, for as long as its tree lives. */
class Version {
  readonly functions: { piece: FunctionPiece; nodes: Node[]; text: string }[];
  private readonly declared: Set<number>;
  private readonly file: Compared;

  constructor(
    private readonly source: Source,
    text: string,
    root: Node,
    private readonly parsing: Parsing,
    private readonly language: Functions,
  ) {
    this.file = { text, root, erasesTypes: true };
    const found = nodesOf(root, ...language.types).flatMap((node) => {
      const name = node.isNamed && !this.isTest(node) ? language.nameOf(node) : undefined;
      if (name === undefined) return [];
      const declaration = language.declarationOf?.(node) ?? node;
      const [nodes, [body]] = [withLeading(declaration, language), fieldsOf(node, 'body').map(spanOf)];
      const names = {
        name: bareName(name),
        owner: ownerOf(node, declaration),
        signature: language.signatureOf?.(node) ?? '',
      };
      const mayOverride = language.mayOverride?.(declaration) ?? false;
      return [{ nodes, piece: { ...names, mayOverride, span: spanOfAll(nodes), node: spanOf(node), body, words: [] } }];
    });
    const texts = ownTexts(
      text,
      found.map(({ piece }) => piece.span),
    );
    this.functions = found.map((each, at) => ({ ...each, text: `${fullNameOf(each.piece)} ${texts[at]}` }));
    this.declared = new Set(found.flatMap(({ nodes }) => nodes.map(({ id }) => id)));
  }

  outline(changed: Version['functions']): CodeOutline {
    const { text, root } = this.file;
    const { leading, membersOf, linksOf, declared } = this.language;
    for (const { piece, nodes } of changed) piece.words = this.wordsOf(nodes);
    const statements = childrenOf(root)
      .flatMap((node): [Node, boolean][] => membersOf?.(node)?.map((member) => [member, true]) ?? [[node, false]])
      .filter(([node]) => !this.declared.has(node.id) && !this.isTest(node) && !leading?.test(node.type))
      .flatMap(([node, isMember]): StatementPiece[] => {
        const nodes = node.type.endsWith('comment') ? [node] : withLeading(node, this.language);
        const [words, span] = [this.wordsOf(nodes), spanOfAll(nodes)];
        if (words.length === 0) return [];
        const { name, value } = (declared ? declared(node) : declaredBy(node)) ?? {};
        const links = linksOf(node);
        return [
          { name, span, words, links, value: value ? spanOf(value) : undefined, isShell: this.isShell(span), isMember },
        ];
      });
    const hidden = [
      ...this.source.comments.map(({ at, text: { length } }): Span => [at, at + length]),
      ...(this.source.testSpans ?? []),
    ];
    return {
      text,
      code: withReplaced(
        text,
        hidden.map((span) => [span, blanked(text.slice(...span))]),
      ),
      functions: this.functions.map(({ piece }) => piece),
      changed: changed.map(({ piece }) => piece),
      statements,
    };
  }

  private isTest(node: Node): boolean {
    return this.source.testSpans?.some((span) => isWithin(node.startIndex, span)) === true;
  }

  private wordsOf(nodes: readonly Node[]): string[] {
    const isLeftOut = (node: Node): boolean =>
      (this.declared.has(node.id) && !nodes.some(({ id }) => id === node.id)) ||
      this.isTest(node) ||
      // A comma comes and goes with the method beside it.
      (node.type === ',' && node.parent?.type === 'object');
    return nodes.flatMap((node) => normalisedWords(node, this.file, this.parsing, isLeftOut));
  }

  private readonly starts = once(() => this.functions.map(({ piece }) => piece.span[0]));

  private isShell(span: Span): boolean {
    const first = this.functions[countUpTo(this.starts(), span[0])];
    const holder = first && isWithin(first.piece.span[0], span) ? first.nodes[0]?.parent : undefined;
    const isBody = holder && !/^(?:arguments|\w+_(?:expression|statement))$/.test(holder.type);
    return (
      Boolean(isBody) && codeIn(holder).every((node) => this.declared.has(node.id) || this.wordsOf([node]).length === 0)
    );
  }
}

/** In a compiled language, every top-level statement declares something. */
function declaredBy(node: Node): { name: string; value?: undefined } | undefined {
  if (node.type.endsWith('comment') || node.type.endsWith('attribute_item')) return undefined;
  const [named] = [node, ...codeIn(node), ...codeIn(codeIn(node)[0])].flatMap((each) => fieldsOf(each, 'name'));
  return { name: node.type === 'impl_item' || !named ? squeezed(node.text.replace(/\{.*/s, '')) : named.text };
}

/** The two versions of a file, before and after. Undefined if no grammar reads it. */
export function outlinesOf(
  reader: SourceReader,
  path: string,
  before: string,
  after: string,
): [CodeOutline, CodeOutline] | undefined {
  const parsing = grammarParsingOf(path);
  const language = parsing?.functions;
  const [old, now] = language ? [reader.read(path, before), reader.read(path, after)] : [];
  if (!language || !old || !now) return undefined;
  return reader.withTree(path, before, (oldRoot) =>
    reader.withTree(path, after, (root): [CodeOutline, CodeOutline] => {
      const had = new Version(old, before, oldRoot, parsing, language);
      const has = new Version(now, after, root, parsing, language);
      // Most functions have the same text, and need no closer look.
      const [gone, fresh] = withoutCommonItems(had.functions, has.functions, ({ text }) => text);
      return [had.outline(gone), has.outline(fresh)];
    }),
  );
}
