// A token starts after anything but a letter or digit, or at a capital after a small letter (TestAC1).
// It ends before anything but a letter or digit, or at a capitalised word (TestAC6Search).
const TOKEN =
  /(?:(?<![\p{L}\p{N}])[Aa]|(?<=\p{Ll})A)[Cc][-_\u2010\u2011]?0*(\d{1,9})(?:(?![\p{L}\p{N}])|(?=\p{Lu}\p{Ll}))/gu;

/** What comes before and after a hex number that happens to start with AC: `U+AC01`, `\uAC01`, `0xAC01`, `%AC1`, a colour, a UUID. */
const IN_HEX =
  /(?:U\+|\\[ux]\{?|(?<![\p{L}\p{N}])0x|&#x|%)\0ac\d|#\0ac\d{4}|[\da-f]{4}-\0ac\d\d-[\da-f]{4}|\0ac\d{6}-[\da-f]{4}-/iu;

export interface Token {
  id: string;
  /** The text before a slash in front of the id. It may end in a plan's slug. */
  qualifier: string | undefined;
}

/** The ids in a name: `AC-1`, `ac_1`, `TestAC1_x`, `AC-001`; never the `AC-1` in `AC-12` or `HMAC-1`. */
export function tokensIn(text: string): Token[] {
  const tokens: Token[] = [];
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const { index } = match;
    if (IN_HEX.test(`${text.slice(Math.max(0, index - 6), index)}\0${text.slice(index, index + 14)}`)) continue;
    tokens.push({
      id: `AC-${match[1]}`,
      qualifier: text[index - 1] === '/' ? text.slice(Math.max(0, index - 256), index - 1) : undefined,
    });
  }
  return tokens;
}
