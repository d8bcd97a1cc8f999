import type { Project } from '../project.js';
import { assignment, type Entry } from './entry.js';
import { entryOf, logicalLines, type Recipe } from './recipes.js';

const LITERAL = /^(?:"([^"\\]*)"|'([^']*)')\s*(?:#.*)?$/;
const HEAD = /^@?([\w-]+)((?: +[*+$]*[\w-]+(?:=(?:"[^"]*"|'[^']*'|[\w-]+))?)*) *:(?!=)([^#]*)/;

const CHANGES_RECIPE = /\b(?!(?:unix|linux|macos|group|doc|private|no|exit|message|default)\b)[a-z]+/;

const literalOf = (text: string): string | undefined => LITERAL.exec(text)?.slice(1).join('');

export function justEntry({ files, read }: Project): Entry | undefined {
  const source = [...files].find((name) => /^\.?justfile$/i.test(name));
  if (!source) return undefined;
  const recipes = new Map<string, Recipe & { parameters: Map<string, string | undefined> }>();
  const values = new Map<string, string | undefined>([['justfile_directory()', '$PWD']]);
  const variables: (string | undefined)[] = [];
  let current: Recipe | undefined;
  let attributes = '';
  const isPlain = !/^(?:set (?!shell|windows-|quiet|unstable|allow-)|import\b|mod\b)/m.test(read(source));
  for (const line of logicalLines(read(source))) {
    const [, isExported, name, written = ''] = /^(export )?([\w-]+) *:= *(.*)/.exec(line) ?? [];
    const [, recipeName, parameters = '', needs = ''] = HEAD.exec(line) ?? [];
    if (/^(?:\s|$)/.test(line)) {
      current?.lines.push(line);
      if (current && line.trim().startsWith('#!')) current.isPlain = false;
    } else if (name) {
      const value = literalOf(written);
      values.set(name, value);
      if (isExported) variables.push(value === undefined ? undefined : assignment(name, value));
    } else if (recipeName) {
      const defaults = Array.from(
        parameters.matchAll(/([*+$]*)([\w-]+)(?:=("[^"]*"|'[^']*'|\S+))?/g),
        ([, signs, each = '', value]): [string, string | undefined] => [
          each,
          value === undefined ? (signs === '*' ? '' : undefined) : (literalOf(value) ?? values.get(value)),
        ],
      );
      const recipe = {
        needs: needs.match(/[\w-]+/g) ?? [],
        lines: [],
        isPlain:
          isPlain && !/[(&]/.test(needs) && !/(?:^|[ *+])\$/.test(parameters) && !CHANGES_RECIPE.test(attributes),
        parameters: new Map(defaults),
      };
      current = recipe;
      if (!/\b(?:windows|macos|openbsd)\b/.test(attributes) || /\b(?:unix|linux)\b/.test(attributes))
        recipes.set(recipeName, recipe);
      attributes = '';
    } else if (line.startsWith('[')) attributes += line.replace(/"[^"]*"|'[^']*'/g, '');
  }
  return entryOf({
    source,
    program: 'just',
    recipeOf: (name) => recipes.get(name),
    expand(line, recipe) {
      const known = new Map([...values, ...(recipes.get(recipe)?.parameters ?? [])]);
      const hole = /\{\{\s*(.*?)\s*\}\}/g;
      if ([...line.matchAll(hole)].some(([, name = '']) => known.get(name) === undefined)) return undefined;
      return line.replace(hole, (_, name: string) => known.get(name) ?? '');
    },
    variables,
    files,
  });
}
