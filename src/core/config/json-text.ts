const WIDTH = 80;

/** The indentation that a JSON file uses. */
export function indentOf(text: string): string | undefined {
  return /^[ \t]+(?=")/m.exec(text)?.[0];
}

/** JSON as Prettier formats it, so that a file which we write does not fail the project's own lint. */
export function jsonText(value: unknown, indent = '  '): string {
  const listOfValues = /^(.*)\[\n((?:[ \t]*"(?:[^"\\]|\\.)*",?\n)+)[ \t]*\](,?)$/gm;
  const text = JSON.stringify(value, null, indent).replace(listOfValues, (whole, start, rows: string, comma) => {
    const items = rows
      .trimEnd()
      .split('\n')
      .map((row) => row.trim());
    const row = `${start}[${items.join(' ')}]${comma}`;
    return row.replaceAll('\t', '  ').length <= WIDTH ? row : whole;
  });
  return `${text}\n`;
}
