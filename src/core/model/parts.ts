import { digestOf } from '../util/digest.js';
import { clip } from '../util/phrases.js';
import type { DifferenceResult } from './challenges.js';
/** A piece of a change that is accounted for by itself, as a record has it. Its path and its name are in the details. */
export interface PartRef {
  /** A digest of its place and of its edit, which is the same on any base. */
  key: string;
  /** `outside` is the code outside a file's functions. */
  kind: 'function' | 'outside' | 'file';
  /** `moved`: it only has another place or name, or only follows something that has. */
  change: (typeof PART_CHANGES)[number];
  isCode: boolean;
  /** Its changed lines. A part that is gone, or that is a whole file, has none. */
  rows: number[];
  /** What `proof` in the policy says of its path. */
  rule?: 'required' | 'optional' | undefined;
  /** It is a document, or sets up the test runner. A test that is red for it alone shows nothing of the code. */
  isAside?: boolean | undefined;
  /** It is gone, and code that remains still names it. */
  isStillNamed?: boolean | undefined;
}

export const PART_CHANGES = ['added', 'edited', 'moved', 'removed', 'harmless'] as const;

export interface Part extends PartRef {
  path: string;
  /** A function's. */
  name?: string | undefined;
  /** Why no run can tell what it does, where the diff shows that. */
  limit?: string | undefined;
}

export type PartState =
  'proven' | 'covered' | 'harmless' | 'removed' | 'unmeasured' | 'unreached' | 'hollow' | 'differs';

/** Whether a run can show something of it. */
export const isExaminable = ({ change }: PartRef): boolean => change !== 'removed' && change !== 'harmless';

export const isNewFunction = ({ kind, change }: PartRef): boolean => kind === 'function' && change === 'added';

/** The keys of the parts that may need an approval. */
export const keysAtStake = (parts: readonly PartRef[] = []): string[] =>
  parts.flatMap(({ key, isCode, rule, change }) =>
    change !== 'harmless' && (isCode || rule === 'required') ? [key] : [],
  );

/** What the claim of a refactor is about. */
export const claimKeyOf = (parts: readonly PartRef[]): string => digestOf(['refactor', keysAtStake(parts).sort()]);

/** Such as `total (src/cart.js:12)`. */
export function describePart({ path, name, rows: [line] }: Pick<Part, 'path' | 'name' | 'rows'>): string {
  const place = line ? `${path}:${line}` : path;
  return name ? `${clip(name, 80)} (${place})` : place;
}

export interface JudgedPart {
  part: Part;
  state: PartState;
  /** The titles of some of the tests that prove it or, failing that, execute it. */
  tests: string[];
  /** Why no run can tell what it does. */
  limit: string | undefined;
  /** For a new function that is `covered`: the fault that no test notices. */
  missed?: 'emptied' | 'wrong-value' | undefined;
  /** It is a new function that no test has to notice. */
  isExcused?: boolean;
  compared?: ComparedPart | undefined;
}

/** What comparing has shown of a part. */
export interface ComparedPart {
  inputs: number;
  /** It needs no claim. */
  isAlike: boolean;
  /** Why some or all of its calls could not be compared. */
  limit: string | undefined;
  differences: (DifferenceResult & Record<'call' | 'before' | 'after' | 'test' | 'testFile', string>)[];
}
