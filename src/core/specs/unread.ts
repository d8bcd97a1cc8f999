import type { Spec } from './scenario.js';

const MARKUP = /^[\s>|#*_+•-]*(?:\d+(?:\.\d+)*[.)]?\s+)?[*_]*/;

/** What a promise looks like in Markdown, and in a feature file. */
const LIKE_A_PROMISE =
  /\b(?:SHALL|MUST)\b|^(?:WHEN|GIVEN|THEN)\b|^(?:Given|When|Then)\*\*|^Scenario\b[^:]{0,20}:|^(?:AC|N?FR)-\d+\W{0,3}:/;
const LIKE_A_STEP = /^(?:Scenario|Given|When|Then)\b/;

const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, '');

/** The numbers of the lines that look like part of a scenario, and are in the text of none. */
export function unreadLines(source: string, { scenarios, withdrawn = [] }: Spec, isFeatureFile: boolean): number[] {
  const visible = isFeatureFile
    ? source.replace(/^[ \t]*#.*/gm, '')
    : source.replace(/<!--[\s\S]*?(?:-->|$(?![\s\S]))|^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))/gm, (hidden) =>
        hidden.replace(/.+/g, ''),
      );
  const texts = scenarios.map(({ text }) => lettersOf(text));
  const unread: number[] = [];
  let [next, range, cursor] = [0, 0, 0];
  for (const [index, line] of visible.split('\n').entries()) {
    const lineNumber = index + 1;
    for (; (scenarios[next]?.lineNumber ?? Number.POSITIVE_INFINITY) <= lineNumber; next++) cursor = 0;
    while ((withdrawn[range]?.[1] ?? Number.POSITIVE_INFINITY) <= lineNumber) range++;
    if (
      scenarios[next - 1]?.lineNumber === lineNumber ||
      (withdrawn[range]?.[0] ?? Number.POSITIVE_INFINITY) <= lineNumber
    )
      continue;
    const text = line.replace(MARKUP, '');
    const at = text.search(isFeatureFile ? LIKE_A_STEP : LIKE_A_PROMISE);
    if (at < 0) continue;
    // A line belongs to the scenario above it or, like a background or a requirement's words, to the one below.
    const words = lettersOf(text.slice(at).replace(/\{[^{}]*\}\s*$/, '')).slice(0, 200);
    const found = [texts[next - 1]?.indexOf(words, cursor) ?? -1, texts[next]?.indexOf(words) ?? -1];
    cursor = Math.max(cursor, found[0] ?? 0);
    if (found.every((place) => place < 0) && unread.push(lineNumber) >= 100) break;
  }
  return unread;
}
