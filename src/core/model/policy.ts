import { MIB } from '../util/limits.js';
import { type ChallengeName, DEFAULT_CHALLENGES } from './challenges.js';
import type { CheckType } from './evidence-types.js';
import { GUARDS, type GuardName, type GuardSettings } from './guards.js';
import type { RunnerName } from './runners.js';

/** One request of a smoke check, and what must come back. */
export interface Route {
  path: string;
  /** Default: 200. */
  status?: number | undefined;
  /** A field of the JSON body, such as `db.ok` or `items[0].id`. It must be there. */
  jsonPath?: string | undefined;
  /** The value of that field or, with no field named, of the whole body. */
  equals?: unknown;
  maxMs?: number | undefined;
}

/** An application that is started for as long as something looks at it. */
export interface App {
  start: string;
  /** Default: a free port on this machine, which `start` gets as PORT. */
  url?: string | undefined;
  /** How many seconds it may take to answer. */
  wait?: number | undefined;
}

/** Something that checks use while they run, such as a database. Each part is a shell command. */
export interface Service {
  /** Without it, the service is the user's to start. */
  start?: string | undefined;
  ready?: string | undefined;
  reset?: string | undefined;
  stop?: string | undefined;
  /** How many seconds it may take to be ready. */
  wait?: number | undefined;
}

export interface Check extends Omit<App, 'start'> {
  type: CheckType;
  /** Lets the base run only the tests in question. */
  runner?: RunnerName | undefined;
  /** All that it reads. Other files are absent from its workspace. */
  paths?: string[] | undefined;
  /** The names of the checks whose output it runs on, and of the services that it uses. */
  needs?: string[] | undefined;
  /** For a smoke check, the command that starts the app. */
  command: string;
  /** A smoke check's routes, or the file that has them. */
  routes?: Route[] | string | undefined;
  reports: string[];
  /** In seconds. */
  timeout?: number | undefined;
}

/** How to capture a `screenshot` or `browser` criterion: a route in headless Chromium, or a command of the project's. */
export interface Capture extends Partial<App>, Pick<Check, 'needs'> {
  route?: string | undefined;
  command?: string | undefined;
  /** Such as `1280x800`. */
  viewport?: string | undefined;
  timeout?: number | undefined;
}

export const SOURCE_FORMATS = ['fable-verify', 'prove', 'gherkin', 'openspec', 'spec-kit', 'kiro'] as const;

/** Files of another tool that are read as plans, where they are. */
export interface Source {
  /** A path or a glob. */
  path: string;
  /** Default: what each file's name and text say. */
  format?: (typeof SOURCE_FORMATS)[number] | undefined;
}

/** The keys that are on unless the config says otherwise. Up to 0.1.0 they were off. */
export const SAFE_BY_DEFAULT = ['guards', 'guardSettings', 'challenges'] as const;
type SafeKey = (typeof SAFE_BY_DEFAULT)[number];

/** `.fable/config.json` with its defaults filled in. */
export interface Policy {
  base: string | undefined;
  /** The further entries of a `base` that is a list: globs of the remote's other long-lived branches. */
  otherBases: string[] | undefined;
  /** The kinds of change that may pass. Default: only `planned`. */
  plans:
    | 'required'
    | 'optional'
    | ('planned' | 'tested' | 'maintenance' | 'revert' | 'refactor' | 'unverified')[]
    | undefined;
  setup: string | undefined;
  checks: Record<string, Check>;
  services: Record<string, Service> | undefined;
  sources: Source[] | undefined;
  captures: Record<string, Capture> | undefined;
  /** Where each repository of `.fable/set.json` is. Taking one out is an edit of policy. */
  set: Record<string, string> | undefined;
  timeout: number;
  tests: string[];
  keep: string[];
  /** Files that git ignores, and that are copied from the checkout into every workspace. */
  ignoredFiles: string[] | undefined;
  /** Further files and folders that an experiment may write to. */
  writable: string[] | undefined;
  /** Whether `verify` may record a pass again for another commit, in place of running it. */
  reuse: boolean | undefined;
  guards: GuardName[];
  guardSettings: GuardSettings;
  /** The further runs that a proof must stand. */
  challenges: ChallengeName[];
  /** Which supporting reviews are needed. */
  review: { lines?: boolean | undefined; change?: boolean | undefined } | undefined;
  maxAttempts: number | undefined;
  exempt: string[];
  /** The paths at which only proof lets a part pass, and those at which every part passes. */
  proof: { required?: string[] | undefined; optional?: string[] | undefined } | undefined;
  exemptBranches: string[];
  gatedBranches: string[];
  /** Lines of an allowed_signers file. An empty list requires no signature. */
  signers: { runs: string[]; approvals: string[] };
  notes: boolean;
  remoteRef: string | undefined;
  /** The name of the only remote that gets evidence. */
  evidenceRemote: string | undefined;
  binding: 'commit' | 'content';
  adHoc: boolean;
  limits: { artifactBytes: number; outputHeadBytes: number; outputTailBytes: number };
  /** Those of `SAFE_BY_DEFAULT` that the file leaves out. It is no setting: only stored approvals and landed changes need it. */
  defaulted: SafeKey[];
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

export const DEFAULT_MAX_ATTEMPTS = 5;

// A key that is added later defaults to undefined, so that the digest in an approval of policy stays what it was.
export const DEFAULT_POLICY: Policy = {
  base: undefined,
  otherBases: undefined,
  plans: undefined,
  setup: undefined,
  checks: {},
  services: undefined,
  sources: undefined,
  captures: undefined,
  set: undefined,
  timeout: 1800,
  tests: TEST_FILES,
  keep: ['node_modules', '.venv', 'venv', '*.egg-info', 'vendor', '.bundle', '.yarn', '.pnp.*'],
  ignoredFiles: undefined,
  writable: undefined,
  reuse: undefined,
  guards: [...GUARDS],
  guardSettings: { warn: ['R6-line'] },
  challenges: [...DEFAULT_CHALLENGES],
  review: undefined,
  maxAttempts: undefined,
  exempt: [],
  proof: undefined,
  exemptBranches: ['wip/**'],
  gatedBranches: [],
  signers: { runs: [], approvals: [] },
  notes: false,
  remoteRef: undefined,
  evidenceRemote: undefined,
  binding: 'commit',
  adHoc: false,
  limits: { artifactBytes: 50 * MIB, outputHeadBytes: 4 * MIB, outputTailBytes: 4 * MIB },
  defaulted: [...SAFE_BY_DEFAULT],
};

/** A policy as stored approvals name it. The defaults are no part of that, so a new default voids none of them. */
export function asWritten({ defaulted, ...policy }: Policy): object {
  return { ...policy, ...Object.fromEntries(defaulted.map((key) => [key, key === 'guards' ? [] : undefined])) };
}

/** A name for the store on a remote: plain, and safe to put in a refspec. */
export const REMOTE_REF = /^refs(?:\/\w[\w-]*){2,}$/;

export const ROUTE_PATH = /^\/(?![/\\])[^\s\\]*$/;
