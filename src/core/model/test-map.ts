import { digestOf } from '../util/digest.js';
import type { TestHint } from './plan.js';

export interface MappedTest {
  /** A test's, or an enclosing group's, whole name. */
  name: string;
  file?: string | undefined;
}

export interface MapEntry {
  tests?: MappedTest[] | undefined;
  /** Paths or globs of the code that the criterion uses. */
  code?: string[] | undefined;
}

/** `.fable/map.json`, by `AC-5` or `<slug>/AC-5` as it is spelled there. */
export type TestMap = Record<string, MapEntry>;

/** All that decides which tests are a criterion's, apart from its id. */
export interface CriterionMapping {
  entries: MappedTest[];
  /** Another plan has this id, so a bare token in a test's name is not enough. */
  sharedId: boolean;
  hints?: TestHint[] | undefined;
}

export function mappingDigest({ entries, sharedId, hints: all }: CriterionMapping): string {
  const hints = all?.filter(({ isSpelling }) => !isSpelling);
  return entries.length === 0 && !sharedId && !hints ? '' : digestOf({ rows: entries, sharedId, hints }).slice(0, 32);
}
