import type { CheckType } from './evidence-types.js';
import { MIB } from './limits.js';

export const GUARDS = ['control', 'secret', 'dependency', 'scope'] as const;

export interface Check {
  type: CheckType;
  command: string;
  reports: string[];
  /** In seconds. */
  timeout?: number | undefined;
}

/** `.fable/config.json` with its defaults filled in. */
export interface Policy {
  base: string | undefined;
  setup: string | undefined;
  checks: Record<string, Check>;
  timeout: number;
  tests: string[];
  keep: string[];
  guards: string[];
  exempt: string[];
  exemptBranches: string[];
  gatedBranches: string[];
  /** Rows of an allowed_signers file. An empty list requires no signature. */
  signers: { runs: string[]; approvals: string[] };
  notes: boolean;
  remoteRef: string | undefined;
  binding: 'commit' | 'content';
  adHoc: boolean;
  limits: { artifactBytes: number; outputHeadBytes: number; outputTailBytes: number };
}

const TEST_FILES = [
  '**/{test,tests,e2e,cypress,testdata,fixtures,step_definitions}/**',
  // Deeper down, a folder of this name is as likely to be source.
  '{spec,packages/*/spec}/**',
  '**/__{tests,mocks,fixtures,snapshots}__/**',
  '**/*.{test,spec,cy}.*',
  '**/*[_-]{test,spec}.*',
  '**/test[_-]*.*',
  '**/{test,tests,conftest}.{js,mjs,cjs,ts,py,rs}',
  '**/*Test{,s}.{java,kt,scala,cs,php,swift}',
  '**/*.Tests/**',
  '**/*.feature',
];

export const DEFAULT_POLICY: Policy = {
  base: undefined,
  setup: undefined,
  checks: {},
  timeout: 1800,
  tests: TEST_FILES,
  keep: ['node_modules', '.venv', 'venv', 'vendor', '.bundle', '.yarn', '.pnp.*'],
  guards: [],
  exempt: [],
  exemptBranches: ['wip/**'],
  gatedBranches: [],
  signers: { runs: [], approvals: [] },
  notes: false,
  remoteRef: undefined,
  binding: 'commit',
  adHoc: false,
  limits: { artifactBytes: 50 * MIB, outputHeadBytes: 4 * MIB, outputTailBytes: 4 * MIB },
};

/** A name for the store on a remote: plain, and safe to put in a refspec. */
export const REMOTE_REF = /^refs(?:\/\w[\w-]*){2,}$/;
