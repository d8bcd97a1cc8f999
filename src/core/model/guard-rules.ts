import type { GuardSettings } from './guards.js';
import type { PlanScope } from './plan.js';
import type { Check } from './policy.js';

/** All that decides what the guards find, beside the files. A run under other rules is not a run of these. */
export interface GuardRules {
  settings: GuardSettings;
  checks: Check[];
  /** The policy's globs of test files. */
  tests: string[];
  plans: { path: string; scope: PlanScope; dependencies: string[] }[];
}
