import type { Node, Query } from 'web-tree-sitter';
import { isPresent, unique } from '../../util/collections.js';
import { blanked, squeezed } from '../../util/source-text.js';
import { grammarNameOf, languageOf } from '../table.js';
import type { Grammar, GrammarFiles } from './grammar.js';
import { loadGrammar } from './grammar.js';
import type { DeclaredTest, Language, Parsing, Source, Trees } from './language.js';
import { withoutMarkup } from './markup.js';
import type { Span } from './nodes.js';
import { nodesOf, spanOf, withReplaced } from './nodes.js';

const MANY_FILES = 100;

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

function testsByQuery(query: Query, root: Node): DeclaredTest[] {
  const tests = query.matches(root).map(({ captures }): DeclaredTest => {
    const [name, test, part] = ['name', 'test', 'case'].map(
      (wanted) => captures.find((each) => each.name === wanted)?.node,
    );
    const node = (test ?? part) as Node;
    const whole = node.parent?.type === 'decorated_definition' ? node.parent : node;
    return { name: name?.text.replace(/^["'`]|["'`]$/g, '') ?? '', span: spanOf(whole), isCase: !test };
  });
  return [...new Map(tests.map((test) => [test.span[0], test])).values()];
}

function fromTree(language: Language, parsing: Parsing, grammar: Grammar, root: Node, text: string): Source {
  const comments: Source['comments'] = [];
  const edits = nodesOf(root, ...parsing.comments, ...parsing.literals).flatMap((node): [Span, string][] => {
    const { type } = node;
    if (!parsing.comments.includes(type)) return literalEdits(node, type, text);
    const span = spanOf(node);
    comments.push({ at: span[0], text: text.slice(...span).trimEnd() });
    return [[span, blanked(text.slice(...span))]];
  });
  const code = withReplaced(text, edits);
  const declared =
    typeof parsing.tests === 'string'
      ? testsByQuery(grammar.query(parsing.tests), root)
      : parsing.tests(root, { text, code, comments });
  const tests = declared.sort((a, b) => a.span[0] - b.span[0]);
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
  private constructor(private readonly loaded: ReadonlyMap<string | undefined, Grammar>) {}

  /** It loads only the grammars that some paths need. */
  static async for(paths: readonly string[], files: GrammarFiles): Promise<SourceReader> {
    const names = paths.flatMap((path) => grammarNameOf(path) ?? []);
    const loaded = new Map<string, Grammar>();
    for (const name of unique(names))
      loaded.set(name, await loadGrammar(name, (file) => files(file, names.length > MANY_FILES)));
    return new SourceReader(loaded);
  }

  withTree<T>(path: string, text: string, use: (root: Node) => T): T | undefined {
    return this.loaded.get(grammarNameOf(path))?.withTree(withoutMarkup(path, text), use);
  }

  /** A file in a language that no toolchain has is read by what most languages have in common. */
  read(path: string, text: string): Source | undefined {
    return this.withSource(path, text, (source) => source);
  }

  /** The same, for a caller that needs the tree too. A language with no grammar has none. */
  withSource<T>(path: string, whole: string, use: (source: Source, root?: Node) => T): T | undefined {
    const language = languageOf(path) ?? ANY_LANGUAGE;
    const { parsing } = language;
    // A line of this length is data, and would overflow the stack of a regular expression.
    const text = whole.replace(/^.{100000}.*/gm, blanked);
    if ('declaration' in parsing) return use(byPattern(language, parsing.declaration, text));
    const grammar = this.loaded.get(grammarNameOf(path));
    return grammar?.withTree(withoutMarkup(path, text), (root) =>
      use(fromTree(language, parsing, grammar, root, text), root),
    );
  }
}
