import { memo } from '../../util/collections.js';
import { groupEnd } from '../../util/source-text.js';
import type { Project } from '../project.js';
import { assignment, type Entry } from './entry.js';
import { entryOf, logicalLines, type Recipe } from './recipes.js';

const ASSIGNMENT = /^\s*(export |override )?\s*([\w.]+)\s*([:?+!]*)=\s*(.*?)\s*(?:#.*)?$/;
const RULE = /^([^\s:=#][^:=#]*?)\s*::?(?!=)\s*([^#;]*)(?:;(.*))?/;
const MOST_DEPTH = 10;
const LONGEST_LINE = 20_000;

/** Make hands a variable on to its commands if their environment has that name. These must never be left to that. */
const MAY_CHOOSE_DATA = /^(?:\w*_)?(?:DB|DATABASE|DSN|SETTINGS)[_=]|^PG[A-Z]+=|=(?!https?:)[\w+]+:\/\//;
const OF_MAKE = /^(?:SHELL|MAKE\w*|PWD|HOME|RM|\..*)$/;
const DOES_NOTHING = /^\s*(?:#|$|else\b|\$[({](?:info|warning|error) )/;

/** A file's lines, with those of the project's files that it includes. */
function linesOf(project: Project, path: string, depth = 0): string[] {
  return logicalLines(project.read(path)).flatMap((line) => {
    const names = /^-?s?include +([^#]*)/
      .exec(line)?.[1]
      ?.trim()
      .split(/\s+/)
      .map((name) => name.replace(/^\.\//, ''));
    const areKnown = depth < 3 && names?.every((name) => project.files.has(name));
    return names && areKnown ? names.flatMap((name) => linesOf(project, name, depth + 1)) : [line];
  });
}

/** Whatever is not understood makes the recipe one to call whole. It is read, and not asked with `make -n`, because that runs some of its commands. */
export function makeEntry(project: Project): Entry | undefined {
  const { files, hasVariable } = project;
  const source = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => files.has(name));
  if (!source) return undefined;
  const recipes = new Map<string, Recipe>();
  // A value that depends on a condition is undefined.
  const values = new Map<string, string | undefined>([
    ['MAKE', 'make'],
    ['RM', 'rm -f'],
    ...['CURDIR', 'PWD'].map((name): [string, string] => [name, '$$PWD']),
  ]);
  const exported = new Set<string>();
  const overriding = new Set<string>();
  let [current, conditions, isPlain]: [Recipe[], number, boolean] = [[], 0, true];
  for (const line of linesOf(project, source)) {
    const [isAssignment, modifier, name = '', operator, value = ''] = ASSIGNMENT.exec(line) ?? [];
    const [, targets, needs = '', inline] = RULE.exec(line) ?? [];
    if (line.startsWith('\t') && current.length > 0)
      for (const recipe of current) {
        recipe.lines.push(line);
        recipe.isPlain &&= conditions === 0;
      }
    else if (/^\s*(?:ifn?(?:eq|def)|define)\b/.test(line)) conditions++;
    else if (/^\s*end(?:if|ef)\b/.test(line)) conditions--;
    else if (DOES_NOTHING.test(line)) continue;
    else if (/^\.ONESHELL|^\.EXPORT_ALL/.test(line)) isPlain = false;
    else if (/^\s*export\s+\w[\w\s]*(?:#|$)/.test(line))
      for (const each of line.replace(/#.*/, '').trim().split(/\s+/).slice(1)) exported.add(each);
    else if (isAssignment) {
      current = [];
      if (modifier?.startsWith('export')) exported.add(name);
      if (operator !== '?' && !OF_MAKE.test(name) && (hasVariable?.(name) || MAY_CHOOSE_DATA.test(`${name}=${value}`)))
        overriding.add(name);
      const had = values.get(name);
      const own = value.replace(new RegExp(String.raw`\$[({]${name}[)}]`, 'g'), () => had ?? `$$${name}`);
      const now = operator === '+' ? had?.concat(' ', own) : operator === '!' ? `$(shell ${own})` : own;
      if (operator !== '?' || (!values.has(name) && own !== '')) values.set(name, conditions > 0 ? undefined : now);
    } else if (targets) {
      current = targets
        .split(/\s+/)
        .map((each) => memo(recipes, each, () => ({ needs: [], lines: [], isPlain: true })));
      for (const recipe of current) {
        // Such a line gives the target a variable of its own.
        if (needs.includes('=')) recipe.isPlain = false;
        else recipe.needs.push(needs);
        if (inline) recipe.lines.push(inline);
      }
    } else isPlain = false;
  }

  const expand = (text: string, depth = 0): string | undefined => {
    const at = text.indexOf('$');
    if (at < 0) return text;
    const isGroup = /[({]/.test(text[at + 1] ?? '');
    const end = isGroup ? groupEnd(text, at + 1) : at + 2;
    const name = isGroup ? text.slice(at + 2, end - 1) : (text[at + 1] ?? '');
    const valueOfName = (): string | undefined => {
      if (name === '$') return name;
      const command = name.startsWith('shell ') ? expand(name.slice(6), depth + 1) : undefined;
      if (command) return command === 'pwd' ? '$PWD' : `$(${command})`;
      if (!values.has(name))
        return /^\w+$/.test(name) && !/^(?:MAKE\w+|CC|CXX|\d)$/.test(name) ? `\${${name}}` : undefined;
      const value = values.get(name);
      return value && expand(value, depth + 1);
    };
    const value = depth < MOST_DEPTH ? valueOfName() : undefined;
    const rest = value === undefined || value.length > LONGEST_LINE ? undefined : expand(text.slice(end), depth);
    return rest === undefined ? undefined : text.slice(0, at) + value + rest;
  };
  const variables = Array.from(new Set([...exported, ...overriding]), (name) => {
    const value = expand(`$(${name})`);
    return value === undefined ? undefined : assignment(name, value.replace(/^(["'])(.*)\1$/, '$2'));
  });
  return entryOf({
    source,
    program: 'make',
    recipeOf(name) {
      const recipe = recipes.get(name);
      const needs = expand(recipe?.needs.join(' ') ?? '')
        ?.split(/[\s|]+/)
        .filter(Boolean);
      return recipe && { ...recipe, needs: needs ?? [], isPlain: recipe.isPlain && isPlain && needs !== undefined };
    },
    expand: (line) => expand(line),
    variables,
    files,
  });
}
