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

/** Past this many characters in one page, or in one line, code is shown plain. The highlighter is not linear in a line. */
const MOST_CHARACTERS = 2_000_000;
const MOST_PER_LINE = 2000;

/** Gives the tokens of each line of a file. Undefined where the file gets no colours. */
export type Colouring = (path: string, lines: readonly string[]) => Token[][] | undefined;

export async function loadColouring(): Promise<Colouring> {
  const { common, createLowlight } = await import('lowlight');
  const highlighter = createLowlight(common);
  highlighter.registerAlias(ALIASES);
  let left = MOST_CHARACTERS;
  return (path, lines) => {
    const [language, text] = [fileNameOf(path).replace(/.*\./, '').toLowerCase(), lines.join('\n')];
    if (!highlighter.registered(language) || text.length > left || lines.some(({ length }) => length > MOST_PER_LINE))
      return undefined;
    left -= text.length;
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
    visit(highlighter.highlight(language, text).children, undefined);
    return tokens;
  };
}
