import { readFileSync } from 'node:fs';

export const grammar = (name) =>
  readFileSync(
    name === 'runtime'
      ? 'node_modules/web-tree-sitter/web-tree-sitter.wasm'
      : `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`,
  );
