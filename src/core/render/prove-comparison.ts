import { clip } from '../util/phrases.js';

/** The store knows nothing of these, so they are the writer's to fill in. */
const FREE_BULLET = /^- (Issue|PR|Think|Branch):.+/;
const RECORD_ID = /\b(?:EV|GD|AP|RV|BL)-[0-9a-f]{10}\b/g;

/** A line as it reads, whatever a Markdown formatter has done to it. */
function plainLine(line: string): string {
  return line
    .replace(/^\s*[*+] /, '- ')
    .replace(/[\\*_`]/g, '')
    .replace(/\s*\|\s*/g, '|')
    .replace(/(?<=\|):?-+:?(?=\|)/g, '-')
    .replace(/\s+/g, ' ')
    .trim();
}

function sectionsOf(text: string): [title: string, rows: string[]][] {
  const sections: [string, string[]][] = [['the header', []]];
  for (const line of text
    .split(/\r\n|\r|\n/)
    .map(plainLine)
    .filter(Boolean)) {
    if (line.startsWith('## ')) sections.push([`"${line.slice(3)}"`, []]);
    else sections.at(-1)?.[1].push(line);
  }
  return sections;
}

/** The value of one of the header's bullets. */
export function headerField(text: string, label: string): string | undefined {
  return sectionsOf(text)[0]?.[1]
    .find((line) => line.startsWith(`- ${label}:`))
    ?.slice(label.length + 3)
    .trim();
}

/**
 * How a prove.md differs from the one that the store gives now. A later run of the same thing has another id,
 * so an id need only stand for the one in its place.
 */
export function proveDifferences(
  given: string,
  expected: string,
  isEquivalent: (id: string, other: string) => boolean,
): string[] {
  const [has, needs] = [sectionsOf(given), sectionsOf(expected)];
  const [titles, wanted] = [has.map(([title]) => title), needs.map(([title]) => title)];
  const absent = wanted.filter((title) => !titles.includes(title));
  if (absent.length > 0) return absent.map((title) => `The section ${title} is missing.`);
  if (titles.join() !== wanted.join())
    return [`Its sections must be exactly these, in this order: ${wanted.slice(1).join(', ')}.`];

  const formOf = (line: string): string => line.replace(FREE_BULLET, '$1').replace(RECORD_ID, (id) => id.slice(0, 2));
  const labelOf = (line: string): string => /^\|[^|]*|^[^:]*/.exec(line)?.[0] ?? '';
  return needs.flatMap(([title, lines], index) => {
    const left = [...(has[index]?.[1] ?? [])];
    const take = (matches: (line: string) => boolean): string | undefined => {
      const at = left.findIndex(matches);
      return at < 0 ? undefined : left.splice(at, 1)[0];
    };
    const problems = lines.flatMap((line) => {
      const form = formOf(line);
      const twin = take((other) => other === line) ?? take((other) => formOf(other) === form);
      if (twin === undefined) {
        const other = take((candidate) => labelOf(candidate) === labelOf(line));
        return [
          other
            ? `In ${title} it says "${clip(other, 200)}", and the store says "${clip(line, 200)}".`
            : `In ${title} this is missing: "${clip(line, 200)}".`,
        ];
      }
      const ids = line.match(RECORD_ID) ?? [];
      const unknownIds = FREE_BULLET.test(line)
        ? []
        : (twin.match(RECORD_ID) ?? []).filter((id, at) => id !== ids[at] && !isEquivalent(id, ids[at] ?? ''));
      return unknownIds.map((id) => `In ${title} it cites ${id}, which is not that evidence of this commit.`);
    });
    return [...problems, ...left.map((line) => `In ${title} the store does not support this: "${clip(line, 200)}".`)];
  });
}
