import { manyLines } from '../plain-text.js';

/** Text that is markup. Only `html` makes one, so nothing else can become markup by mistake. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Block = Markup | string | number | false | null | undefined | readonly Block[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const entityOf = (character: string): string => ENTITIES[character] ?? `&#${character.charCodeAt(0)};`;

function sourceOf(part: Block): string {
  if (part instanceof Markup) return part.source;
  if (typeof part === 'object') return part?.map(sourceOf).join('') ?? '';
  if (part === false || part === undefined) return '';
  return manyLines(String(part).replace(/[&<>"']/g, entityOf), entityOf);
}

/** A template in which every value is text, in an element or a quoted attribute, unless it is `Markup`. */
export function html(strings: TemplateStringsArray, ...parts: Block[]): Markup {
  return new Markup(strings.map((text, index) => text.replace(/\n\s*/g, '\n') + sourceOf(parts[index])).join(''));
}
