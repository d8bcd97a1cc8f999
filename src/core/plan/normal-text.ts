const CODE_SPAN = /(?<!`)(`{1,3})(?!`).+?(?<!`)\1(?!`)/gs;

/** The text with its code spans blanked out, at the same length: markup inside them is not markup. */
export function maskCode(text: string): string {
  return text.includes('`') ? text.replace(CODE_SPAN, (span) => 'x'.repeat(span.length)) : text;
}

// `2**3`, `a ** b`, `src/**/*.ts` and `__init__` are not bold: taking them for it would hide a change of meaning.
const BOLD = [
  /(?<=^|[\s("'[*_])\*\*(?=[^\s/*.]|\*[^\s*])(?:(?!\*\*).)*?[^\s/]\*\*(?=$|[\s)"'\].,:;!?_]|\*(?!\*))/gs,
  /(?<=^|[\s("'[])__(?=[^\s_]+\s)(?:(?!__).)*?[^\s_]__(?=$|[\s)"'\].,:;!?])/gs,
];

export function stripBold(text: string): string {
  let result = text;
  for (const pattern of BOLD) {
    if (!result.includes('**') && !result.includes('__')) break;
    for (const { index, 0: span } of [...maskCode(result).matchAll(pattern)].reverse()) {
      const end = index + span.length;
      result = result.slice(0, index) + result.slice(index + 2, end - 2) + result.slice(end);
    }
  }
  return result;
}

/** Unwraps, and folds white space everywhere but inside code spans, where it can be the point. */
export function foldSpace(text: string): string {
  if (!/\s{2}|[^\S ]/.test(text)) return text.trim();
  const unwrapped = text.replace(/\n/g, ' ');
  let result = '';
  let from = 0;
  for (const { index, 0: space } of maskCode(unwrapped).matchAll(/\s{2,}|[^\S ]/g)) {
    result += `${unwrapped.slice(from, index)} `;
    from = index + space.length;
  }
  return (result + unwrapped.slice(from)).trim();
}
