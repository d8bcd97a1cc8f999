import type { createLowlight } from 'lowlight';
import { fileNameOf } from '../../util/source-text.js';

/** A piece of a line, and the class that gives it its colour. */
export type Token = [text: string, colour: string | undefined];

type Highlighter = ReturnType<typeof createLowlight>;
type Nodes = ReturnType<Highlighter['highlight']>['children'];

const COLOURS: Record<string, RegExp> = {
  keyword: /^(?:keyword|selector-tag|name|doctag|meta|section)$/,
  string: /^(?:string|regexp|selector-attr|link)$/,
  value: /^(?:number|literal|attr|attribute|symbol|built_in|selector-pseudo)$/,
  title: /^(?:title|type|selector-class|selector-id)$/,
  comment: /^(?:comment|quote)$/,
  plain: /^subst$/,
};

/** The endings that the highlighter does not know by itself. */
const ALIASES = { xml: ['vue', 'svelte', 'ejs', 'erb', 'hbs', 'njk', 'jinja', 'htm', 'tmpl'], python: ['pyi'] };

/** The highlighter takes time with the square of its text on some files, so it gets a long file in pieces. */
const MOST_PER_PIECE = 10_000;
/** Past this many characters in one page, or in one line, code is shown plain. */
const MOST_CHARACTERS = 1_000_000;
const MOST_PER_LINE = 2000;

/** Where the piece that starts at `from` ends: if it can, after an empty line, before the code that is least indented. */
function endOfPiece(lines: readonly string[], from: number): number {
  let [size, best, least] = [0, 0, Number.POSITIVE_INFINITY];
  for (let at = from; at < lines.length; at++) {
    const line = lines[at] as string;
    const indent = line.search(/\S/);
    if (size > MOST_PER_PIECE / 2 && indent >= 0 && indent <= least && lines[at - 1]?.trim() === '')
      [best, least] = [at, indent];
    size += line.length + 1;
    if (size > MOST_PER_PIECE && at > from) return best || at;
  }
  return lines.length;
}

function tokensByLine(root: Nodes): Token[][] {
  const tokens: Token[][] = [[]];
  const visit = (nodes: Nodes, outer: string | undefined): void => {
    for (const node of nodes)
      if (node.type === 'element') {
        const scope = String(Object(node.properties.className)[0]).replace('hljs-', '');
        visit(node.children, Object.keys(COLOURS).find((colour) => COLOURS[colour]?.test(scope)) ?? outer);
      } else if (node.type === 'text')
        for (const [at, piece] of node.value.split('\n').entries()) {
          if (at > 0) tokens.push([]);
          if (piece) tokens.at(-1)?.push([piece, outer]);
        }
  };
  visit(root, undefined);
  return tokens;
}

/** Gives the tokens of the `wanted` lines of a file by their numbers, which start at 1. A line that it lacks stays plain. */
export type Colouring = (path: string, lines: readonly string[], wanted: readonly number[]) => Map<number, Token[]>;

export async function loadColouring(): Promise<Colouring> {
  const { common, createLowlight } = await import('lowlight');
  const highlighter = createLowlight(common);
  highlighter.registerAlias(ALIASES);
  let left = MOST_CHARACTERS;
  return (path, lines, wanted) => {
    const [language, isWanted] = [fileNameOf(path).replace(/.*\./, '').toLowerCase(), new Set(wanted)];
    const coloured = new Map<number, Token[]>();
    if (!highlighter.registered(language)) return coloured;
    for (let from = 0; from < lines.length && left > 0; ) {
      const [first, piece] = [from + 1, lines.slice(from, endOfPiece(lines, from))];
      from += piece.length;
      if (!piece.some((_, at) => isWanted.has(first + at)) || piece.some(({ length }) => length > MOST_PER_LINE))
        continue;
      const text = piece.join('\n');
      left -= text.length;
      for (const [at, tokens] of tokensByLine(highlighter.highlight(language, text).children).entries())
        coloured.set(first + at, tokens);
    }
    return coloured;
  };
}
