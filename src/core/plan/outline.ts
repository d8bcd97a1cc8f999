import type { Block } from './criterion-text.js';

/** A list item with what hangs below it, or (with no `indent`) a line of prose. */
export interface Item {
  lineNumber: number;
  indent: number | undefined;
  inCriteria: boolean;
  /** The headings that it stands under, outermost first, without the title. */
  headings: readonly string[];
  blocks: Block[];
}

export interface Outline {
  title: string | undefined;
  items: Item[];
  /** A fence or comment that never closes, and so hides the rest of the file. */
  unclosed: { lineNumber: number; message: string } | undefined;
}

const HEADING = /^(#{1,6})\s+(.*)$/;
const LIST_ITEM = /^([-*+•]|\d{1,9}[.)])(?:\s+|$)(?:\[[ xX]\]\s*)?(.*)$/s;
const FENCE = /^(`{3,}(?!.*`)|~{3,})/;
const RULE = /^(?:[-*_=] *){3,}$/;
const CRITERIA_HEADING = /^[*_]*acceptance\s+criteria\b/i;

/** The start of anything that its writer probably meant as an id. */
export const ID_LIKE = /^[\s*_`~[(>|#+-]*AC(?:[\s_\u2010-\u2015-]?\d|[\u2010-\u2015-]\w{0,3}\W{0,2}:|\s?:)/i;
export const DEFINES_ID = /^[^:]{0,20}\d[*_`\]) ]{0,3}:/;
export const STATES_RISK = /^[*_]*risk(?: level)?[*_]*\s*:[*_]*\s*(.*)/i;
export const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/;

function indentOf(line: string): number {
  let width = 0;
  for (const character of /^\s*/.exec(line)?.[0] ?? '') width += character === '\t' ? 4 - (width % 4) : 1;
  return width;
}

/** Reads as much of Markdown's block structure as plans need, keeping line numbers. */
export function outlineOf(source: string): Outline {
  const lines = source.split(/\r\n|\r|\n/);
  const outline: Outline = { title: undefined, items: [], unclosed: undefined };
  let criteriaLevel: number | undefined;
  let sections: { level: number; text: string }[] = [];
  let headings: string[] = [];
  let open: Item | undefined;
  let afterBreak = true;

  const startItem = (at: number, indent: number | undefined, text: string): Item => {
    const item = {
      lineNumber: at + 1,
      indent,
      inCriteria: criteriaLevel !== undefined,
      headings,
      blocks: [{ code: false, text }],
    };
    outline.items.push(item);
    return item;
  };
  const heading = (level: number, text: string): void => {
    const isTitle = level === 1 && outline.title === undefined;
    sections = [...sections.filter((outer) => outer.level < level), ...(isTitle ? [] : [{ level, text }])];
    headings = sections.map((section) => section.text);
    if (level === 1) outline.title ??= text.replace(/\s#+$/, '').trim();
    if (CRITERIA_HEADING.test(text)) criteriaLevel = level;
    else if (criteriaLevel !== undefined && level <= criteriaLevel) criteriaLevel = undefined;
    open = undefined;
  };
  const findEnd = (from: number, closes: (line: string) => boolean, at: number, what: string): number => {
    for (let end = from; end < lines.length; end++) if (closes(lines[end]?.trim() ?? '')) return end;
    outline.unclosed = { lineNumber: at + 1, message: `this ${what} is never closed` };
    return lines.length;
  };

  for (let at = 0; at < lines.length; at++) {
    const row = lines[at] ?? '';
    const text = row.trim();
    const indent = indentOf(row);
    const parent = open?.indent !== undefined && indent > open.indent ? open : undefined;
    const fence = FENCE.exec(text)?.[1];
    const [, hashes, title = ''] = (parent ? null : HEADING.exec(text)) ?? [];
    const [, marker, content = ''] = LIST_ITEM.exec(text) ?? [];
    const wasAfterBreak: boolean = afterBreak;
    afterBreak = true;

    if (text === '') continue;
    if (fence) {
      const closes = (next: string): boolean => next.startsWith(fence) && /^(?:`+|~+)$/.test(next);
      const end = findEnd(at + 1, closes, at, 'code fence');
      const margin = new RegExp(`^\\s{0,${row.length - row.trimStart().length}}`);
      const code = lines.slice(at + 1, end).map((line) => line.replace(margin, '').trimEnd());
      if (parent) parent.blocks.push({ code: true, text: code.join('\n') });
      else open = undefined;
      at = end;
    } else if (text.startsWith('<!--')) {
      at = findEnd(at, (next) => next.includes('-->'), at, 'comment');
      const rest = (lines[at] ?? '').split('-->').at(-1) ?? '';
      if (rest.trim() !== '') lines[at--] = rest;
    } else if (hashes) {
      heading(hashes.length, title);
      if (hashes.length > 1) startItem(at, undefined, title);
    } else if (!parent && RULE.test(text)) {
      const above = outline.items.at(-1);
      if (!wasAfterBreak && above && above.indent === undefined)
        heading(text[0] === '=' ? 1 : 2, above.blocks[0]?.text ?? '');
      open = undefined;
    } else {
      afterBreak = false;
      const last = open?.blocks.at(-1);
      if (marker && parent && !ID_LIKE.test(content)) {
        parent.blocks.push({ code: false, text: `${/\d/.test(marker) ? marker : '-'} ${content}` });
      } else if (marker) open = startItem(at, indent, content);
      else if (last && !wasAfterBreak && !standsAlone(text) && (parent || !STATES_RISK.test(text)))
        last.text += `\n${text}`;
      else if (parent && !standsAlone(text)) parent.blocks.push({ code: false, text });
      else {
        open = undefined;
        startItem(at, undefined, text);
      }
    }
  }
  return outline;
}

/** Neither `AC-2: …` with its bullet forgotten nor a conflict marker may become the tail of the line above. */
function standsAlone(text: string): boolean {
  return (ID_LIKE.test(text) && DEFINES_ID.test(text)) || CONFLICT_MARKER.test(text);
}
