import type { CriterionCaps } from './plan.js';

export const GUARDS = ['control', 'secret', 'dependency', 'scope'] as const;
export type GuardName = (typeof GUARDS)[number];

/** `R6-line` is a suppression that holds for one line alone. */
export const WARNABLE_RULES = [
  'R1',
  'R2',
  'R3',
  'R4',
  'R5',
  'R6',
  'R6-line',
  'R7',
  'R8',
  'FIT-LITERAL',
  'FIT-RUNNER',
  'FIT-EXIT',
  'FIT-EQUAL',
  'DEP-NEW',
  'DEP-FLOATING',
  'DEP-URL',
  'SCOPE',
  'SCOPE-SIZE',
] as const;

/** Its findings are always warnings. */
export const STUB_RULE = 'STUB';

type Globs = string[] | undefined;

/** `guardSettings` of the config. The globs of `control` add to the defaults, and never replace them. */
export interface GuardSettings {
  /** Rules whose findings are only warnings. */
  warn?: string[] | undefined;
  control?:
    | { protectedPaths?: Globs; testGlobs?: Globs; pipelineGlobs?: Globs; assertionTolerance?: number | undefined }
    | undefined;
  secret?: { ignore?: Globs } | undefined;
  dependency?: { allow?: Globs; banned?: Globs } | undefined;
  scope?: ({ allow?: Globs; forbidden?: Globs } & CriterionCaps) | undefined;
}

/** What a record keeps of a finding. Its place and message are free text. */
export interface FindingRef {
  /** A digest of what was found, without its line number, so that it stays the same when the code moves. */
  key: string;
  guard: GuardName;
  rule: string;
  /** It is in an earlier commit of the change, and not in the target. */
  past?: boolean;
}

export interface FindingText {
  file: string;
  line: number;
  message: string;
}

export type GuardFinding = FindingRef & FindingText;

export function findingId({ key }: Pick<FindingRef, 'key'>): string {
  return `GF-${key.slice(0, 10)}`;
}

/** The start of the key that an id such as `GF-3fa9c01b22` stands for. */
export function keyPrefixOf(id: string): string | undefined {
  return /^GF-([0-9a-f]{4,64})$/i.exec(id.trim())?.[1]?.toLowerCase();
}

export function describeFinding({ rule, file, line, message }: FindingText & { rule: string }): string {
  return `${rule} ${file}:${line} ${message}`;
}
