import { SaxesParser } from 'saxes';
import { messageOf } from '../model/errors.js';
import { clip } from '../util/phrases.js';
import { ReportProblem } from './report.js';

export type Attributes = Record<string, string | undefined>;

export interface XmlVisitor {
  open(name: string, attributes: Attributes): void;
  close(name: string): void;
  text?(text: string): void;
  comment?(text: string): void;
}

// XML forbids these, raw or escaped, and runners copy them from logs all the same.
const FORBIDDEN =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
  /[\0-\x08\x0b\x0c\x0e-\x1f\uFFFE\uFFFF]|&#(?:x0*(?:[0-8bcef]|1[0-9a-f])|0*(?:[0-8]|1[124-9]|2\d|3[01]));/gi;
const MOST_DEPTH = 200;

/** saxes knows only the five built-in entities: it reads no DTD, and fails on any other. */
export function walkXml(source: string, visitor: XmlVisitor): void {
  const parser = new SaxesParser();
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  let depth = 0;
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MOST_DEPTH) throw new ReportProblem(`is nested deeper than the limit of ${MOST_DEPTH}`);
    visitor.open(local(name), attributes);
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    visitor.close(local(name));
  });
  parser.on('text', (text) => visitor.text?.(text));
  parser.on('cdata', (text) => visitor.text?.(text));
  parser.on('comment', (text) => visitor.comment?.(text));
  parser.on('error', (error) => {
    throw new ReportProblem(`is cut off, or is not well-formed XML (${clip(messageOf(error), 100)})`);
  });
  parser.write(source.replace(FORBIDDEN, '')).close();
}
