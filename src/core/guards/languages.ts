import jsTokens from 'js-tokens';
import { blanked } from './text.js';

export type Language = 'js' | 'python' | 'go' | 'rust' | 'java';

const EXTENSIONS: [RegExp, Language][] = [
  [/\.[cm]?[jt]sx?$/, 'js'],
  [/\.pyi?$/, 'python'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.java$/, 'java'],
];

export function languageOf(path: string): Language | undefined {
  return EXTENSIONS.find(([extension]) => extension.test(path))?.[1];
}

/** A source file taken apart, so that a marker in a string or a comment is never taken for code. */
export interface Source {
  language: Language;
  text: string;
  /** The text at the same offsets, with comments and the insides of strings blank. */
  code: string;
  comments: { at: number; text: string }[];
}

const C_COMMENT = String.raw`(\/\/.*|\/\*[\s\S]*?(?:\*\/|$))`;
const QUOTED = String.raw`"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'`;

/** Group 1 is a comment. Any other match is a literal. */
const LITERALS: Record<Language, RegExp> = {
  js: new RegExp(`${C_COMMENT}|${QUOTED}`, 'g'),
  python: new RegExp(String.raw`(#.*)|("""|''')[\s\S]*?(?:(?<!\\)\2|$)|${QUOTED}`, 'g'),
  go: new RegExp(`${C_COMMENT}|\`[^\`]*\`|${QUOTED}`, 'g'),
  rust: new RegExp(
    String.raw`${C_COMMENT}|\b[bc]?r(#*)"[\s\S]*?"\2|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'(?:[^'\\\n]|\\.[^'\n]{0,8})'`,
    'g',
  ),
  java: new RegExp(String.raw`${C_COMMENT}|"""[\s\S]*?(?:(?<!\\)"""|$)|${QUOTED}`, 'g'),
};

const hollow = (literal: string): string =>
  literal.length < 2 ? blanked(literal) : `"${blanked(literal.slice(1, -1))}"`;

const JS_LITERALS = new Set([
  'StringLiteral',
  'JSXString',
  'NoSubstitutionTemplate',
  'TemplateHead',
  'TemplateMiddle',
  'TemplateTail',
  'RegularExpressionLiteral',
]);

function javascript(path: string, text: string): Source {
  const comments: Source['comments'] = [];
  const parts: string[] = [];
  let [at, copied] = [0, 0];
  for (const { type, value } of jsTokens(text, { jsx: path.endsWith('x') } as { jsx: true })) {
    const isComment = type === 'SingleLineComment' || type === 'MultiLineComment';
    if (isComment) comments.push({ at, text: value });
    if (isComment || type === 'JSXText' || JS_LITERALS.has(type)) {
      parts.push(text.slice(copied, at), JS_LITERALS.has(type) ? hollow(value) : blanked(value));
      copied = at + value.length;
    }
    at += value.length;
  }
  return { language: 'js', text, code: parts.join('') + text.slice(copied), comments };
}

function byPattern(language: Language, text: string): Source {
  const comments: Source['comments'] = [];
  const code = text.replace(LITERALS[language], (all: string, comment: string | undefined, ...rest: unknown[]) => {
    if (comment === undefined) return hollow(all);
    comments.push({ at: rest.at(-2) as number, text: comment });
    return blanked(all);
  });
  return { language, text, code, comments };
}

export function parseSource(path: string, text: string | undefined): Source | undefined {
  const language = languageOf(path);
  if (!language || text === undefined) return undefined;
  // A literal of some megabytes overflows the stack of a regular expression, and is data in any case.
  const bounded = text.replace(/^.{100000}.*/gm, blanked);
  return language === 'js' ? javascript(path, bounded) : byPattern(language, bounded);
}

/** The comments of most other languages. */
const ANY_COMMENT = /\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|(?:^|[ \t])(?:\/\/|#(?!\[)|--[ \t]).*/gm;

/** A source file's text, with its comments blank. */
export function withoutComments(path: string, text: string): string {
  const source = parseSource(path, text);
  if (!source) return text.replace(ANY_COMMENT, blanked);
  let copied = 0;
  const parts = source.comments.map((comment) => {
    const before = source.text.slice(copied, comment.at);
    copied = comment.at + comment.text.length;
    return before + blanked(comment.text);
  });
  return parts.join('') + source.text.slice(copied);
}
