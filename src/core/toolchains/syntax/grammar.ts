import type { Node, Query } from 'web-tree-sitter';
import { FableError, messageOf } from '../../model/errors.js';
import { memo, memoised } from '../../util/collections.js';

/** Gives the WebAssembly of a grammar, or of the parser itself. */
export type GrammarFiles = (name: string, hasMuchToParse: boolean) => Uint8Array;

/** The parser reports its progress every 100 steps. Real code takes less than one step for each character. */
const MOST_STEPS_PER_CHARACTER = 10;

const ALWAYS_QUICK = 2000;

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const parsers = new Map<string, Promise<Grammar>>();

/** Node reserves about 10 GB of addresses for WebAssembly, and uses almost none of them. */
function explainNoMemory(error: unknown): never {
  if (!/out of memory|could not allocate memory/i.test(messageOf(error))) throw error;
  throw new FableError(
    'system',
    'The parser of source files could not start, because of the limit on address space (ulimit -v). It reserves about 10 GB of addresses, and uses little of them.',
    'raise that limit or, from Node 20.15, run the command with NODE_OPTIONS=--disable-wasm-trap-handler',
  );
}

export interface Grammar {
  /** The tree lives only for as long as `use` runs. Undefined if the text is too garbled to parse. */
  withTree<T>(text: string, use: (root: Node) => T): T | undefined;
  query(source: string): Query;
}

export function loadGrammar(name: string, files: (name: string) => Uint8Array): Promise<Grammar> {
  runtime ??= import('web-tree-sitter').then(async (library) => {
    await library.Parser.init({ wasmBinary: files('runtime'), locateFile: (file: string) => file } as object).catch(
      explainNoMemory,
    );
    return library;
  });
  return memo(parsers, name, async (): Promise<Grammar> => {
    const library = await (runtime as NonNullable<typeof runtime>);
    const language = await library.Language.load(files(name));
    const parser = new library.Parser().setLanguage(language);
    return {
      query: memoised((source: string) => new library.Query(language, source)),
      withTree(text, use) {
        let reportsLeft = 100 + (text.length * MOST_STEPS_PER_CHARACTER) / 100;
        const tree = parser.parse(
          text,
          null,
          text.length > ALWAYS_QUICK ? { progressCallback: () => --reportsLeft < 0 } : {},
        );
        if (!tree) return void parser.reset();
        try {
          return use(tree.rootNode);
        } finally {
          tree.delete();
        }
      },
    };
  });
}
