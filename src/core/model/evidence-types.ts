/** Types proven by a command's exit code. These are the types that a check can have. */
export const CHECK_TYPES = ['test', 'build', 'lint', 'typecheck', 'smoke'] as const;
/** Types proven by something to look at: output or a file. */
export const OUTPUT_TYPES = ['diff', 'browser', 'file-read'] as const;
/** Types for which a person's statement is enough. */
export const WEAK_TYPES = ['log', 'manual-user-confirmation'] as const;

export const EVIDENCE_TYPES = [...CHECK_TYPES, ...OUTPUT_TYPES, 'screenshot', ...WEAK_TYPES] as const;

export type CheckType = (typeof CHECK_TYPES)[number];
export type EvidenceType = (typeof EVIDENCE_TYPES)[number];
