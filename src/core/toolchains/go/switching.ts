import type { Mark, Switching } from '../syntax/functions.js';
import { SWITCH_FILE } from '../syntax/functions.js';
import { childrenOf, insertion } from '../syntax/nodes.js';

const nameOf = ({ first }: Mark): string => `fableVariant${first}`;

/** An altered body runs as a closure, so that its labels and its results are its own. */
export const switching: Switching = {
  // These look at the call stack, which a closure changes.
  startOf: (node) =>
    /\brecover\(|\bruntime\.Caller/.test(node.text) ? undefined : node.childForFieldName('parameters')?.endIndex,
  prelude: () => '',
  branch(variant, altered, node, mark) {
    const call = `func()${altered}()`;
    return `if ${nameOf(mark)} == "${variant}" { ${node.childForFieldName('result') ? `return ${call}` : `${call}; return`} };`;
  },
  support: (root, mark, { text }) => [
    insertion(
      childrenOf(root).find(({ type }) => type === 'package_clause')?.endIndex ?? 0,
      '; import fableFiles "os"',
    ),
    insertion(
      text.length,
      `\nvar ${nameOf(mark)} = func() string { bytes, _ := fableFiles.ReadFile(${JSON.stringify(`${mark.folder}/${SWITCH_FILE}`)}); return string(bytes) }()\n`,
    ),
  ],
};
