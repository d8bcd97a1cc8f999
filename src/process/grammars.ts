import { readFileSync } from 'node:fs';
import type { GrammarFiles } from '../core/toolchains/syntax/grammar.js';
import { setV8Flags } from './v8-flags.js';

let isOptimising = true;

/** Optimising a grammar takes half a second, and the process cannot end before that is done. */
function stopOptimising(): void {
  isOptimising = false;
  setV8Flags('--no-wasm-tier-up --no-wasm-dynamic-tiering', '--wasm-tier-up --wasm-dynamic-tiering');
}

export const grammarFiles: GrammarFiles = (name, hasMuchToParse) => {
  if (!hasMuchToParse && isOptimising) stopOptimising();
  return readFileSync(new URL(`../dist/grammars/${name}.wasm`, import.meta.url));
};
