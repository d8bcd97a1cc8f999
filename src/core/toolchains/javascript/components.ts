// A Vue or Svelte component is JavaScript in its script blocks, and a template everywhere else.

import type { Language, Parsing } from '../syntax/language.js';
import type { Span } from '../syntax/nodes.js';
import { functions } from './functions.js';
import { language } from './language.js';

/** A comment can hold what looks like a block, and an attribute can hold a `>`. */
const BLOCK =
  /<!--[\s\S]*?(?:-->|$(?![\s\S]))|^([ \t\uFEFF]*<script\b(?:"[^"]*"|'[^']*'|[^>"'])*(?<!\/)>)([\s\S]*?)(?:<\/script>|$(?![\s\S]))/gm;

function blocksOf(text: string): { tag: string; span: Span }[] {
  return Array.from(text.matchAll(BLOCK)).flatMap(({ 1: tag, 2: code = '', index }) => {
    const isOfComponent = tag && !/\btype=["'](?!module|text\/(?:java|type)script)/.test(tag);
    return isOfComponent ? [{ tag, span: [index + tag.length, index + tag.length + code.length] as const }] : [];
  });
}

/** Of two blocks, that of the module is the one whose names both can see. */
function endOf(text: string): number {
  const blocks = blocksOf(text);
  const ofModule = blocks.find(({ tag }) => /\bmodule\b/.test(tag)) ?? blocks.find(({ tag }) => !/\bsetup\b/.test(tag));
  return (ofModule ?? blocks[0])?.span[1] ?? text.length;
}

export const components: Language = {
  ...language,
  files: /\.(?:vue|svelte)$/,
  parsing: {
    ...(language.parsing as Parsing),
    grammars: { typescript: /./ },
    codeIn: (text) => blocksOf(text).map(({ span }) => span),
    functions: { ...functions, endOf },
  },
};
