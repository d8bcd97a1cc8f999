const USUAL_WIDTH = 80;

/** The indentation that a JSON file uses. */
export function indentOf(text: string): string | undefined {
  return /^[ \t]+(?=")/m.exec(text)?.[0];
}

/** Puts each list of texts on one row where it fits, as Prettier does. */
export function withShortLists(json: string, width = USUAL_WIDTH): string {
  const listOfValues = /^(.*)\[\r?\n((?:[ \t]*"(?:[^"\\]|\\.)*",?\r?\n)+)[ \t]*\](,?)$/gm;
  return json.replace(listOfValues, (whole, start, rows: string, comma) => {
    const items = rows
      .trimEnd()
      .split('\n')
      .map((row) => row.trim());
    const row = `${start}[${items.join(' ')}]${comma}`;
    return row.replaceAll('\t', '  ').length <= width ? row : whole;
  });
}

/** JSON as Prettier formats it, so that a file which we write does not fail the project's own lint. */
export function jsonText(value: unknown, indent = '  ', width = USUAL_WIDTH): string {
  return `${withShortLists(JSON.stringify(value, null, indent), width)}\n`;
}
