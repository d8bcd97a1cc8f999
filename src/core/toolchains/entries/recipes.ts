// What Makefiles and justfiles have in common: recipes that call each other.

import type { Entry } from './entry.js';

export interface Recipe {
  needs: string[];
  lines: string[];
  /** False where its lines are not plain commands, or depend on a condition. */
  isPlain: boolean;
}

export interface Cookbook {
  source: string;
  program: string;
  recipeOf(name: string): Recipe | undefined;
  /** A line of a recipe with its variables filled in. Undefined if one cannot be worked out. */
  expand(line: string, recipe: string): string | undefined;
  variables: (string | undefined)[];
  /** A recipe can need one of these, which is there already. */
  files: ReadonlySet<string>;
}

const NAMES = ['test', 'tests', 'check', 'unittest', 'test-unit', 'unit'];
/** Matches a line of a recipe that does what `setup` does, or what a new workspace has no need of. */
const PREPARES =
  /\b(?:install|sync|download|clean|virtualenv|venv|npm ci|rm|touch|echo)\b|\$\(RM\)| -delete\b|^\s*(?:#|$)/;
const MAY_PREPARE =
  /^\.?(?:v?env|virtualenv|install|deps|dependencies|setup|init|requirements|clean|node_modules|vendor)\b/;
const MOST_DEPTH = 8;

export function entryOf({ source, program, recipeOf, expand, variables, files }: Cookbook): Entry | undefined {
  const name = NAMES.find((each) => recipeOf(each));
  if (!name) return undefined;
  let isExact = !variables.includes(undefined);
  const done = new Set<string>();
  const call = new RegExp(String.raw`^${program}(?: (?:-s|--silent|--no-print-directory))*((?: \w[\w.:-]*)+)$`);
  const linesOf = (recipeName: string, depth: number): string[] => {
    const recipe = recipeOf(recipeName);
    isExact &&= recipe !== undefined || files.has(recipeName);
    if (!recipe || done.has(recipeName)) return [];
    if (MAY_PREPARE.test(recipeName) && recipe.lines.every((line) => PREPARES.test(line))) return [];
    done.add(recipeName);
    isExact &&= recipe.isPlain && depth < MOST_DEPTH;
    if (depth >= MOST_DEPTH) return [];
    const opened = (written: string): string[] => {
      const expanded = expand(written, recipeName);
      isExact &&= expanded !== undefined;
      const [, signs = '', line = ''] = /^([@+\s-]*)(.*?)\s*$/s.exec(expanded ?? written) ?? [];
      // The failure of a line that starts with a dash does not count.
      if (line === '' || line.startsWith('#') || signs.includes('-')) return [];
      const steps = line.split(/\s*&&\s*/);
      if (!steps.some((step) => call.test(step)) || /\bcd |["']/.test(line)) return [line];
      return steps.flatMap((step) => {
        const names = call.exec(step)?.[1]?.trim().split(' ');
        return names?.every((each) => recipeOf(each)) ? names.flatMap((each) => linesOf(each, depth + 1)) : [step];
      });
    };
    return [...recipe.needs.flatMap((each) => linesOf(each, depth + 1)), ...recipe.lines.flatMap(opened)];
  };
  const lines = linesOf(name, 0);
  return { source, whole: `${program} ${name}`, lines, isExact, variables: variables.flatMap((each) => each ?? []) };
}

export const logicalLines = (text: string): string[] => text.replace(/[ \t]*\\\r?\n\s*/g, ' ').split(/\r?\n/);
