const USUAL_WIDTH = 80;

/** The indentation that a JSON file uses. */
export function indentOf(text: string): string | undefined {
  return /^[ \t]+(?=")/m.exec(text)?.[0];
}

/** Puts each list of texts on one line where it fits, as Prettier does. */
export function withShortLists(json: string, width = USUAL_WIDTH): string {
  const listOfValues = /^(.*)\[\r?\n((?:[ \t]*"(?:[^"\\]|\\.)*",?\r?\n)+)[ \t]*\](,?)$/gm;
  return json.replace(listOfValues, (whole, start, lines: string, comma) => {
    const items = lines
      .trimEnd()
      .split('\n')
      .map((line) => line.trim());
    const line = `${start}[${items.join(' ')}]${comma}`;
    return line.replaceAll('\t', '  ').length <= width ? line : whole;
  });
}

/** JSON as Prettier formats it, so that a file which we write does not fail the project's own lint. */
export function jsonText(value: unknown, indent = '  ', width = USUAL_WIDTH): string {
  return `${withShortLists(JSON.stringify(value, null, indent), width)}\n`;
}
