import type { CheckType } from './evidence-types.js';
import { MIB } from './limits.js';

export const GUARDS = ['control', 'secret', 'dependency', 'scope'] as const;

export interface Check {
  type: CheckType;
  command: string;
  reports: string[];
}

/** `.fable/config.json` with its defaults filled in. */
export interface Policy {
  base: string | undefined;
  setup: string | undefined;
  checks: Record<string, Check>;
  guards: string[];
  exempt: string[];
  exemptBranches: string[];
  binding: 'commit' | 'content';
  adHoc: boolean;
  limits: { artifactBytes: number; outputHeadBytes: number; outputTailBytes: number };
}

export const DEFAULT_POLICY: Policy = {
  base: undefined,
  setup: undefined,
  checks: {},
  guards: [],
  exempt: [],
  exemptBranches: ['wip/**'],
  binding: 'commit',
  adHoc: false,
  limits: { artifactBytes: 50 * MIB, outputHeadBytes: 4 * MIB, outputTailBytes: 4 * MIB },
};
