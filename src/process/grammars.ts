import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import type { GrammarFiles } from '../core/toolchains/syntax/grammar.js';

let isOptimising = true;

/** Optimising a grammar takes half a second, and the process cannot end before that is done. */
function stopOptimising(): void {
  isOptimising = false;
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  // The launcher saves bytecode at exit, and V8 takes it back only under the flags that it was saved with.
  process.prependOnceListener('exit', () => setFlagsFromString('--wasm-tier-up --wasm-dynamic-tiering'));
}

export const grammarFiles: GrammarFiles = (name, hasMuchToParse) => {
  if (!hasMuchToParse && isOptimising) stopOptimising();
  return readFileSync(new URL(`../dist/grammars/${name}.wasm`, import.meta.url));
};
