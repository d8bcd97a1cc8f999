import type { Aspect } from './records.js';

export const ROLES = ['adversarial_review', 'review_diff', 'plan', 'diagnose', 'implement'] as const;
export type Role = (typeof ROLES)[number];
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export type FailureKind =
  'no_headroom' | 'subprocess_error' | 'malformed_output' | 'timeout' | 'refused' | 'rate_limited' | 'interrupted';

export interface Opinion {
  verdict: 'pass' | 'fail' | 'unclear';
  reason: string;
}

export interface AgentReview extends Record<Aspect, Opinion> {
  summary: string;
  findings: {
    aspect: Aspect;
    severity: 'blocking' | 'minor';
    file: string | null;
    line: number | null;
    message: string;
  }[];
}

export interface ConsultResult {
  ok: boolean;
  /** For `resume`. Null where nothing was started. */
  id: string | null;
  role: Role;
  armed: boolean;
  failure: { kind: FailureKind; message: string; next: string } | null;
  answer: string | null;
  review: AgentReview | null;
  /** The ids of the reviews that were stored. */
  recorded: string[];
  /** For a review: whether it supports every aspect of the change. */
  supports: boolean | null;
  profile: string | null;
  model: string | null;
  /** The answer is not from the profile's first model. */
  fallback: boolean;
  effort: Effort;
  cost_usd: number | null;
  duration_ms: number;
  turns: number | null;
  permission_denials: unknown[];
  warnings: string[];
}

export interface UsageWindow {
  label: string;
  used_percent: number;
  resets_at: string | null;
  /** It limits only the models that have its label in their name. */
  per_model: boolean;
}

export interface ProfileHeadroom {
  name: string;
  adapter: 'claude' | 'codex' | 'command';
  models: string[];
  windows: UsageWindow[];
  /** What is left of its fullest window. Null where it is not measured. */
  headroom_percent: number | null;
  cooldown_until: string | null;
  eligible: boolean;
  /** Why it is not eligible. */
  reason: string | null;
}

export interface Headroom {
  profiles: ProfileHeadroom[];
  picked: string | null;
  /** What went wrong with the usage command. */
  problem: string | null;
}
