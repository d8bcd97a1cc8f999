import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeLoosely } from '../core/util/text.js';

const SETTINGS = /^(?:biome\.jsonc?|\.prettierrc.*|prettier\.config\..*|package\.json|\.editorconfig)$/;
/** Of an `.editorconfig`, only the section for all files counts. */
const WIDTH = /(?:\b(?:lineWidth|printWidth)["']?\s*[:=]|^\[\*\][^[]*?^max_line_length\s*=)\s*(\d+)/m;

/** The line width that a project has set for Prettier or Biome, whose checks read our JSON files too. */
export function formatterWidth(root: string): number | undefined {
  const names = readdirSync(root, { withFileTypes: true })
    .filter((entry) => entry.isFile() && SETTINGS.test(entry.name))
    .map(({ name }) => name)
    // A formatter's own settings win over the editor's.
    .sort((a, b) => Number(a === '.editorconfig') - Number(b === '.editorconfig'));
  const width = names.map((name) => WIDTH.exec(decodeLoosely(readFileSync(join(root, name))))?.[1]).find(Boolean);
  return width === undefined ? undefined : Number(width);
}
