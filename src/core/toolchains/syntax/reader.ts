import type { Node, Parser } from 'web-tree-sitter';
import { FableError, messageOf } from '../../model/errors.js';
import { isPresent, memo, unique } from '../../util/collections.js';
import { blanked, squeezed } from '../../util/source-text.js';
import { grammarParsingOf, languageOf } from '../table.js';
import {
  type Grammar,
  type Language,
  nodesOf,
  type Parsing,
  type Source,
  type Span,
  spanOf,
  type Trees,
  withReplaced,
} from './language.js';

/** Gives the WebAssembly of a grammar, or of the parser itself. */
export type GrammarFiles = (name: Grammar | 'runtime', hasMuchToParse: boolean) => Uint8Array;

/** The parser reports its progress every 100 steps. Real code takes less than one step for each character. */
const MOST_STEPS_PER_CHARACTER = 10;

const ALWAYS_QUICK = 2000;
const MANY_FILES = 100;

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

/** Node reserves about 10 GB of addresses for WebAssembly, and uses almost none of them. */
function explainNoMemory(error: unknown): never {
  if (!/out of memory|could not allocate memory/i.test(messageOf(error))) throw error;
  throw new FableError(
    'system',
    'The parser of source files could not start, because of the limit on address space (ulimit -v). It reserves about 10 GB of addresses, and uses little of them.',
    'raise that limit or, from Node 20.15, run the command with NODE_OPTIONS=--disable-wasm-trap-handler',
  );
}

function parserFor(grammar: Grammar, files: (name: Grammar | 'runtime') => Uint8Array): Promise<Parser> {
  runtime ??= import('web-tree-sitter').then(async (library) => {
    await library.Parser.init({ wasmBinary: files('runtime'), locateFile: (name: string) => name } as object).catch(
      explainNoMemory,
    );
    return library;
  });
  return memo(parsers, grammar, async () => {
    const { Parser, Language } = await (runtime as NonNullable<typeof runtime>);
    return new Parser().setLanguage(await Language.load(files(grammar)));
  });
}

const blankLiteral = (literal: string): string =>
  literal.length < 2 ? blanked(literal) : `"${blanked(literal.slice(1, -1))}"`;

/** The code inside a template's `${…}` stays. */
function literalEdits(node: Node, type: string, text: string): [Span, string][] {
  const [start, end] = spanOf(node);
  const literal = text.slice(start, end);
  if (type === 'jsx_text') return [[[start, end], blanked(literal)]];
  if (!literal.startsWith('`') || !literal.includes('${')) return [[[start, end], blankLiteral(literal)]];
  const holes = node.namedChildren.filter((child) => child?.type === 'template_substitution') as Node[];
  const edges = [start, ...holes.flatMap((hole) => [hole.startIndex + 2, hole.endIndex - 1]), end];
  return edges.flatMap((from, at): [Span, string][] => {
    const to = edges[at + 1] ?? from;
    return at % 2 === 0 ? [[[from, to], blankLiteral(text.slice(from, to))]] : [];
  });
}

function fromTree(language: Language, parsing: Parsing, root: Node, text: string): Source {
  const comments: Source['comments'] = [];
  const declarations: Node[] = [];
  const types = [...parsing.comments, ...parsing.literals, ...parsing.declarations];
  const edits = nodesOf(root, ...types).flatMap((node): [Span, string][] => {
    const { type } = node;
    if (parsing.declarations.includes(type)) {
      declarations.push(node);
      return [];
    }
    if (!parsing.comments.includes(type)) return literalEdits(node, type, text);
    const span = spanOf(node);
    comments.push({ at: span[0], text: text.slice(...span).trimEnd() });
    return [[span, blanked(text.slice(...span))]];
  });
  const code = withReplaced(text, edits);
  const tests = parsing.declaredTests(declarations, { text, code, comments }).sort((a, b) => a.span[0] - b.span[0]);
  const live = parsing.liveComments?.({ text, comments, tests }) ?? [];
  return {
    language,
    text,
    code: withReplaced(
      code,
      live.map((span) => [span, text.slice(...span)]),
    ),
    comments,
    tests,
    testSpans: parsing.testSpans?.(root, text),
  };
}

/** The comments and strings of most languages that have no grammar here. Group 1 is a comment. */
const ANY_LITERAL =
  /(\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|(?<!\S)(?:\/\/|#(?!\[)|--[ \t]).*)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/gm;

const ANY_LANGUAGE: Language = {
  files: /$^/,
  parsing: {
    declaration:
      /^[ \t]*(?:(?:\w+\.)?(?:it|test|describe|context|suite|specify|@test)[ (]+(["'`].*?["'`])|(?:\w+ ){0,3}(?:def|func|fn|fun|function|void) (\w+)|Scenario(?: Outline)?:(.*))/dgm,
  },
  skips: /$^/g,
  assertions: /$^/g,
};

function byPattern(language: Language, declaration: RegExp, text: string): Source {
  const comments: Source['comments'] = [];
  const code = text.replace(ANY_LITERAL, (all: string, comment: string | undefined, at: number) => {
    if (comment !== undefined) comments.push({ at, text: comment });
    return comment === undefined ? blankLiteral(all) : blanked(all);
  });
  const matches = [...code.matchAll(declaration)];
  const tests = matches.map(({ index, indices }, at) => ({
    name: squeezed(text.slice(...(indices?.slice(1).find(isPresent) ?? [0, 0]))).replace(/^["'`]|["'`]$/g, ''),
    span: [index, matches[at + 1]?.index ?? text.length] as const,
  }));
  return { language, text, code, comments, tests };
}

/** The one place that says what a source file holds: its comments, its code and the tests that it declares. */
export class SourceReader implements Trees {
  private constructor(private readonly loaded: ReadonlyMap<Grammar, Parser>) {}

  /** It loads only the grammars that some paths need. */
  static async for(paths: readonly string[], files: GrammarFiles): Promise<SourceReader> {
    const grammars = paths.flatMap((path) => grammarParsingOf(path)?.grammarOf(path) ?? []);
    const loaded = new Map<Grammar, Parser>();
    for (const grammar of unique(grammars))
      loaded.set(grammar, await parserFor(grammar, (name) => files(name, grammars.length > MANY_FILES)));
    return new SourceReader(loaded);
  }

  withTree<T>(path: string, text: string, use: (root: Node) => T): T | undefined {
    const grammar = grammarParsingOf(path)?.grammarOf(path);
    const parser = grammar && this.loaded.get(grammar);
    let reportsLeft = 100 + (text.length * MOST_STEPS_PER_CHARACTER) / 100;
    const tree = parser?.parse(
      text,
      null,
      text.length > ALWAYS_QUICK ? { progressCallback: () => --reportsLeft < 0 } : {},
    );
    if (!tree) return void parser?.reset();
    try {
      return use(tree.rootNode);
    } finally {
      tree.delete();
    }
  }

  /** A file in a language that no toolchain has is read by what most languages have in common. */
  read(path: string, whole: string): Source | undefined {
    const language = languageOf(path) ?? ANY_LANGUAGE;
    const { parsing } = language;
    // A row of this length is data, and would overflow the stack of a regular expression.
    const text = whole.replace(/^.{100000}.*/gm, blanked);
    return 'declaration' in parsing
      ? byPattern(language, parsing.declaration, text)
      : this.withTree(path, text, (root) => fromTree(language, parsing, root, text));
  }
}
