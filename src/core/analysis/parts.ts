import type { ChangedSource } from '../toolchains/syntax/changed-code.js';
import { compareFunctions } from '../toolchains/syntax/changed-code.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import { withoutCommonItems } from '../util/source-text.js';
import type { ExactEncoding } from '../util/text.js';
import type { Role } from './roles.js';
import type { ExactEdit } from './sources.js';

/** A piece of a change that is examined by itself: a function, the code outside a file's functions, or a whole file. */
export interface Part {
  path: string;
  kind: 'function' | 'outside' | 'file';
  /** A function's. */
  name?: string;
  line?: number;
  isAdded: boolean;
  /** Its file is deleted. */
  isGone?: boolean;
}

export interface ChangedCodeFile extends ChangedSource {
  encoding: ExactEncoding;
}

/** The parts of some edits. `code` are the files in which functions can be probed and altered. */
export function partsOf(
  reader: SourceReader,
  edits: readonly ExactEdit[],
  roleOf: (path: string) => Role,
): { parts: Part[]; code: ChangedCodeFile[] } {
  const files = edits.map((edit) => {
    const file = { path: edit.path, before: edit.before ?? '', text: edit.after ?? '', encoding: edit.encoding };
    return { edit, file, found: roleOf(edit.path) === 'generated' ? undefined : compareFunctions(reader, file) };
  });
  // A function that only moved, or has another name, is not new.
  const added = files.flatMap(({ found }) => found?.changed.filter(({ isAdded }) => isAdded) ?? []);
  const gone = files.flatMap(({ found }) => found?.gone.map((code) => ({ code })) ?? []);
  const fresh = new Set(withoutCommonItems(gone, added, ({ code }) => code)[1]);
  const [parts, code]: [Part[], ChangedCodeFile[]] = [[], []];
  for (const { edit, file, found } of files) {
    const { path } = edit;
    const functions = found?.changed.map((each) => ({ ...each, isAdded: fresh.has(each) })) ?? [];
    if (found && edit.after) code.push({ ...file, functions });
    for (const { name, line, isAdded } of functions) parts.push({ path, kind: 'function', name, line, isAdded });
    if (!found || found.differsOutside || functions.length === 0)
      parts.push({
        path,
        kind: found ? 'outside' : 'file',
        isAdded: edit.before === undefined,
        isGone: edit.after === undefined,
      });
  }
  return { parts, code };
}
