import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import type { GrammarFiles } from '../core/toolchains/syntax/reader.js';

export const grammarFiles: GrammarFiles = (name, hasMuchToParse) => {
  // Optimising a grammar takes half a second, and the process cannot end before that is done.
  if (!hasMuchToParse) setFlagsFromString('--liftoff-only');
  return readFileSync(new URL(`../dist/grammars/${name}.wasm`, import.meta.url));
};
