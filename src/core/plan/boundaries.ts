import type { PlanScope } from '../model/plan.js';
import { unique } from '../util/collections.js';
import type { Item } from './outline.js';

const SCOPE_HEADING = /^[*_]*(?:(?:files? |in[ -]|out[ -]of[ -])?scope[*_:]*$|(?:file )?scope (?:&|and) bound)/i;
const DEPENDENCIES_HEADING = /^[*_]*(?:new |added )?dependenc(?:y|ies)\b/i;
const FORBIDS =
  /^[*_]*(?:out[ -]of[ -]scope|not in scope|forbid(?:den)?|exclud(?:e|ed)|do not (?:touch|change|edit)|never|not|deny|out)\b/i;
const ALLOWS = /^[*_]*(?:in[ -]scope|allow(?:ed)?|includ(?:e|ed)|in)\b/i;
const LABEL = /^[*_]*([a-z][a-z -]{0,30})[*_]*:[*_]{0,2}(?:\s+|$)/i;
const CAP = /^[*_]*max(?:imum)?\b([a-z _-]{0,30})[*_]*[:=][*_]*\s*(\d[\d,]*)/i;

interface PlanLine {
  text: string;
  isListed: boolean;
  /** It is nested under the criterion before it. */
  isNested: boolean;
  headings: readonly string[];
}

function linesUnder(items: readonly Item[], heading: RegExp): PlanLine[] {
  return items
    .filter(({ headings }) => headings.some((text) => heading.test(text)))
    .flatMap(({ blocks, indent, headings }) =>
      blocks
        .filter(({ code, text }) => !code && text !== headings.at(-1))
        .map(({ text }, index) => ({
          text: text.replace(/^(?:-|\d+[.)]|\|) */, ''),
          isListed: indent !== undefined || text.startsWith('|'),
          isNested: index > 0,
          headings,
        })),
    );
}

function codeSpans(text: string): string[] {
  return Array.from(text.matchAll(/(!?)`([^`]+)`/g), ([, not, span]) => not + (span ?? '').trim());
}

/** `a, b and c: why` gives a, b and c. */
function leadingList(text: string): string[] {
  const list = /^\S+(?:(?:(?<=,)\s+(?:and )?|\s+and\s+)\S+)*/.exec(text)?.[0] ?? '';
  return list.split(/\s+/).flatMap((word) => (word === 'and' ? [] : [word.replace(/[,:;.]$/, '')]));
}

function globsIn({ text, isListed }: PlanLine): string[] {
  const spans = codeSpans(text);
  const words = leadingList(text);
  // A path in a sentence must be in backticks. A lone word such as Makefile is a path only as a list item.
  const isPath = (word: string): boolean =>
    !word.includes('`') && (/[/*]|\.\w/.test(word) || (isListed && word === text));
  const isBare = isListed || words.length === text.split(/\s+/).length;
  return [...(isBare ? words.filter(isPath) : []), ...spans].filter(
    (glob) => !/^(?:[*_]*(?:none|n\/a)[*_.]*|\*\*\w+\*\*|!?)$/i.test(glob),
  );
}

/** Reads `## Scope`, and Prove's `## File Scope & Boundaries` with its `In Scope:` and `Out of Scope:` bullets. */
export function scopeIn(items: readonly Item[]): PlanScope {
  const scope: PlanScope = { allowed: [], forbidden: [] };
  let section: readonly string[] = [];
  let [inSection, inItem] = [false, false];
  for (const line of linesUnder(items, SCOPE_HEADING)) {
    if (line.headings !== section) [section, inSection] = [line.headings, FORBIDS.test(line.headings.at(-1) ?? '')];
    const [, what, count] = CAP.exec(line.text) ?? [];
    if (what !== undefined && count !== undefined) {
      const key = /add/i.test(what) ? 'maxAdded' : /delet|remov/i.test(what) ? 'maxDeleted' : 'maxChanged';
      if (!/file/i.test(what)) scope[key] = Number(count.replaceAll(',', ''));
      continue;
    }
    const said =
      FORBIDS.test(line.text) && /^\S+(?::|\s)/.test(line.text)
        ? true
        : ALLOWS.test(line.text) && LABEL.test(line.text)
          ? false
          : undefined;
    const forbids: boolean = said ?? (line.isNested ? inItem : inSection);
    const text = said === undefined ? line.text : line.text.replace(LABEL, '');
    if (!line.isNested) inItem = forbids;
    // A label by itself applies to the criteria that follow it.
    if (said !== undefined && text === '' && !line.isListed) inSection = said;
    for (const glob of globsIn({ ...line, text, isListed: line.isListed || text !== line.text })) {
      const isNegated = glob.startsWith('!');
      (forbids || isNegated ? scope.forbidden : scope.allowed).push(
        glob.slice(isNegated ? 1 : 0).replaceAll('\\', '/'),
      );
    }
  }
  return scope;
}

/** What `## Dependencies` names: in backticks or, in a line without any, at the start of an item or anywhere in prose. */
export function dependenciesIn(items: readonly Item[]): string[] {
  const words = linesUnder(items, DEPENDENCIES_HEADING).flatMap((line) => {
    const text = line.text.replaceAll('**', '').replace(/\[([^\]]{1,200})\]\([^)]{0,500}\)/g, '$1');
    if (
      /^[*_]*(?:no|none|nothing|n\/a)(?![\w-])|^[^`:]*\b(?:not|never|without|avoid|removes?|drops?)\b(?!-)/i.test(text)
    )
      return [];
    const spans = codeSpans(text).flatMap((span) => span.split(/\s+/));
    const urls = text.match(/\b(?:[a-z+]+:\/\/|github:)[^\s`)]+/g) ?? [];
    if (line.isListed) return [...spans, ...urls, ...leadingList(text.replace(/^(?:adds?|new|use)\b:? /i, ''))];
    return spans.length > 0 ? [...spans, ...urls] : text.split(/[\s,;()]+/);
  });
  const names = words.flatMap((word) => [word, /^@?[\w./~-]*\w/.exec(word)?.[0] ?? '']);
  return unique(names.filter((name) => name !== '' && !name.includes('`')));
}
