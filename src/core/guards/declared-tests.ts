import type { Language, Source } from './languages.js';
import { countUpTo, squeezed } from './text.js';

export interface DeclaredTest {
  name: string;
  at: number;
}

/** Group 1 is the name or, in JavaScript, the place of the quoted title. */
const DECLARATIONS: Record<Language, RegExp> = {
  js: /(?<![\w$.])(?:[xf]?(?:it|test|describe|specify|context|suite)|(?:t|st|tap|Deno)\.test)(?:\.\w+){0,4}(?:\([^()]{0,500}\))?\(\s*("[^"]*")/dg,
  python: /^[ \t]*(?:async +)?(?:def|class) +([Tt]est\w*)/dgm,
  go: /^func +(?:\([^)]*\) *)?((?:Test|Fuzz|Example)(?![a-z])\w*)\(/dgm,
  rust: /#\[(?:\w+::)*(?:test|rstest|test_case)\b[^{;]{0,1000}?\bfn +(\w+)/dg,
  java: /@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b[^;]{0,2000}?\bvoid +(\w+)/dg,
};

/** The tests and groups that a file declares, in their order. */
export class DeclaredTests {
  readonly all: DeclaredTest[];
  private readonly offsets: number[];

  constructor({ language, text, code }: Source) {
    this.all = Array.from(code.matchAll(DECLARATIONS[language]), ({ index, indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? [];
      const quote = language === 'js' ? 1 : 0;
      return { name: squeezed(text.slice(start + quote, end - quote)), at: language === 'js' ? index : start };
    });
    this.offsets = this.all.map(({ at }) => at);
  }

  /** The last one that starts at or before an offset. */
  around(offset: number): string {
    return this.all[countUpTo(this.offsets, offset) - 1]?.name ?? '';
  }

  /** The one that a decorator or an attribute at an offset belongs to. */
  below(offset: number): string {
    return this.all[countUpTo(this.offsets, offset)]?.name ?? '';
  }
}
