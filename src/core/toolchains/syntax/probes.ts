import { type ChangedCode, type ChangedSource, firstLine, returnsOf, withChangedCode } from './changed-code.js';
import { insertion, type Mark, type TextEdit, withReplaced } from './language.js';
import type { SourceReader } from './reader.js';

/** Some changed code, and the number of the mark that it makes when it runs. */
export interface Probe {
  number: number;
  /** `file` is the code outside the file's functions. */
  kind: 'function' | 'statement' | 'file';
  functionName?: string | undefined;
  isAdded?: boolean;
  lines: number[];
}

export interface Marks {
  first: number;
  pathOf(number: number): string;
}

export interface Altered {
  text: string;
  probes: Probe[];
  /** Some of the code in question could not be altered. */
  isPartial?: boolean;
}

export type Alteration = (reader: SourceReader, file: ChangedSource, marks: Marks) => Altered | undefined;

const MOST_STATEMENTS = 2000;

/** Collects the edits of one file, and numbers their probes. */
class Editor {
  readonly probes: Probe[] = [];
  private readonly edits: TextEdit[] = [];

  constructor(private readonly marks: Marks) {}

  add(probe: Omit<Probe, 'number'>, editsFor: (mark: Mark) => TextEdit[]): void {
    const number = this.marks.first + this.probes.length;
    const edits = editsFor({ number, path: JSON.stringify(this.marks.pathOf(number)) });
    if (edits.length > 0) this.probes.push({ ...probe, number });
    for (const edit of edits) this.edits.push(edit);
  }

  finish({ functions, root }: ChangedCode, text: string): Altered {
    const numbers = this.probes.map(({ number }) => number);
    const support = numbers.length > 0 ? (functions.support?.(root, numbers) ?? []) : [];
    return { text: withReplaced(text, [...this.edits, ...support]), probes: this.probes };
  }
}

/** Each changed function reports that it ran. If none changed, the file itself does. */
export const withProbes =
  ({ ofStatements }: { ofStatements: boolean }): Alteration =>
  (reader, file, marks) =>
    withChangedCode(reader, file, (code) => {
      const { functions, all, changed } = code;
      const [editor, added] = [new Editor(marks), new Set(code.added)];
      for (const each of changed)
        editor.add(
          { kind: 'function', functionName: each.name, isAdded: added.has(each), lines: [firstLine(each.node)] },
          (mark) => functions.probe(each.node, mark, file),
        );
      if (editor.probes.length === 0)
        editor.add({ kind: 'file', lines: [] }, (mark) => {
          const last = functions.probeOfFile?.(mark, file.path);
          return last
            ? [insertion(file.text.length, `\n${last}\n`)]
            : all.flatMap(({ node }) => functions.probe(node, mark, file));
        });
      const statements = ofStatements ? code.statements().slice(0, Math.max(0, MOST_STATEMENTS - marks.first)) : [];
      for (const { node, lines } of statements)
        editor.add(
          { kind: 'statement', lines },
          (mark) => functions.alterations?.probeStatement(node, mark, file) ?? [],
        );
      return editor.finish(code, file.text);
    });

/** Some added functions return at once. Their probes never fire: they only name them. */
export const withEmptied =
  (isWanted = (_path: string, _line: number): boolean => true): Alteration =>
  (reader, file, { first }) =>
    withChangedCode(reader, file, ({ functions: { alterations }, added }) => {
      const wanted = added.filter(({ node }) => isWanted(file.path, firstLine(node)));
      const emptied = wanted
        .map((each) => ({ ...each, edits: alterations?.empty(each.node, file) ?? [] }))
        .filter(({ edits }) => edits.length > 0);
      return {
        isPartial: emptied.length < wanted.length,
        text: withReplaced(
          file.text,
          emptied.flatMap(({ edits }) => edits),
        ),
        probes: emptied.map(
          ({ node, name }, at): Probe => ({
            number: first + at,
            kind: 'function',
            functionName: name,
            isAdded: true,
            lines: [firstLine(node)],
          }),
        ),
      };
    });

/** Each added function does its work, and then returns a wrong value. Its probe fires when it does so. */
export const withWrongValues: Alteration = (reader, file, marks) =>
  withChangedCode(reader, file, (code) => {
    const { functions } = code;
    const editor = new Editor(marks);
    // Inner functions come first, so that their brackets close first.
    for (const { node, name } of code.added.toReversed())
      editor.add(
        { kind: 'function', functionName: name, isAdded: true, lines: [firstLine(node)] },
        (mark) => functions.alterations?.falsify(node, returnsOf(node, functions), mark, file) ?? [],
      );
    return editor.finish(code, file.text);
  });
