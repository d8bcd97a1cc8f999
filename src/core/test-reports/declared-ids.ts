import { tokensIn } from './tokens.js';

// Up to the end of a title or a name: an id in a comment, or in a test's body, names no test.
const DECLARATIONS = [
  /^\s*(?:await\s+)?(?:\w+\.)?(?:it|test|tape|describe|context|suite|specify|Run)(?:\.(?!skip|todo)\w+)*[\s(]+(["'`]).*?\1/,
  /^\s*(?:async\s+|pub(?:lic)?\s+)*(?:def\s+test|func\s+Test|class\s+Test|fn\s+|void\s+)\w*/,
  /^\s*(?:Scenario(?: Outline)?:|@DisplayName\().*/,
];

/** The ids in the names of the tests that some source code declares, and does not skip. */
export function declaredIds(source: string): Set<string> {
  const declared = source
    .split('\n')
    .flatMap((row) => DECLARATIONS.flatMap((pattern) => pattern.exec(row.slice(0, 1000))?.[0] ?? []));
  return new Set(declared.flatMap(tokensIn).map(({ id }) => id));
}
