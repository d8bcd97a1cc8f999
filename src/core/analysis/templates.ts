// The template and the styles of a component are a part of their own, beside those of its code.

import { markupIn, markupOf, withoutMarkup } from '../toolchains/syntax/markup.js';
import type { TextEdit } from '../toolchains/syntax/nodes.js';
import { normalisedSyntax } from '../toolchains/syntax/normalised.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import { digestOf } from '../util/digest.js';
import { diffLines } from '../util/line-diff.js';
import type { AnalysedPart } from './code-parts.js';
import type { ExactEdit } from './sources.js';

/** Undefined unless the edit is of a file with markup, and changes that. */
export function templatePart({ path, before, after, encoding }: ExactEdit): AnalysedPart | undefined {
  const [old, now] = [markupOf(path, before ?? ''), markupOf(path, after ?? '')];
  if (after === undefined || String(old) === String(now)) return undefined;
  const edit = diffLines(old.join('\n'), now.join('\n')).flatMap(({ kind, text }) =>
    kind === 'same' ? [] : [kind, text],
  );
  const undo = markupIn(path, after).map((span, at): TextEdit => [span, old[at] ?? '']);
  return {
    key: digestOf([path, 'markup', edit]),
    path,
    kind: 'file',
    change: before === undefined ? 'added' : 'edited',
    isCode: false,
    rows: [],
    limit: 'No test checks this edit of a template',
    code: { path, text: after, encoding, node: undefined, offsets: [] },
    undos: () => (before !== undefined && old.length === now.length ? [undo] : []),
  };
}

/** Whether such an edit leaves the code as it was. */
export function onlyEditsTemplate(reader: SourceReader, { path, before = '', after = '' }: ExactEdit): boolean {
  const codeOf = (text: string): string | undefined =>
    normalisedSyntax(reader, { path, text: `<script>${withoutMarkup(path, text)}</script>` }, false);
  return codeOf(before) === codeOf(after);
}
