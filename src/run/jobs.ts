import type { CaptureWork } from '../core/gate/index.js';
import { type NamedCheck, reportsTests } from '../core/model/checks.js';
import type { Policy } from '../core/model/policy.js';
import type { FableRecord, RunRecord } from '../core/model/records.js';
import type { Repo } from '../git/repo.js';
import type { Draft } from '../store/draft.js';
import { type CheckAttempt, captureDraft, commandOfCapture } from './checks/check-records.js';
import { type Execution, executeCheck } from './checks/execute-check.js';
import type { Workspace } from './workspace/workspace.js';

/** A check or a capture. The first of its drafts is the run itself. */
export interface Job<R extends FableRecord = RunRecord> {
  name: string;
  paths?: readonly string[] | undefined;
  execute(workspace: Workspace): Promise<Execution>;
  drafts(attempt: Omit<CheckAttempt, 'check'>): Promise<Draft<R>[]>;
  /** How to report its end, where a failing test may be what is wanted. */
  ending?(execution: Execution): { summary: string; ok: boolean };
}

/** A job on the target, which an earlier pass of the same `command` may stand for. */
export interface TargetJob extends Job {
  command: string;
  reportsTests: boolean;
  readsFableFolder: boolean;
  mayShareThings: boolean;
}

/** `.fable/` is no part of a content, so the same content does not mean the same files there. */
const namesFableFile = (...settings: unknown[]): boolean => /\.fable(?![/\\]+out\b)/.test(JSON.stringify(settings));

export function checkJob(
  policy: Policy,
  check: NamedCheck,
  toDrafts: (attempt: CheckAttempt) => Promise<Draft<RunRecord>[]>,
): TargetJob {
  return {
    name: check.name,
    paths: check.paths,
    command: check.digest,
    reportsTests: reportsTests(check),
    readsFableFolder: namesFableFile(policy.setup, check.command, check.routes),
    mayShareThings: check.type === 'test' || check.type === 'smoke',
    execute: (workspace) => executeCheck(workspace, check, policy),
    drafts: (attempt) => toDrafts({ ...attempt, check }),
  };
}

export function captureJob(repo: Repo, policy: Policy, work: CaptureWork, isBase: boolean): TargetJob {
  return {
    name: `capture ${work.capture.name}`,
    command: commandOfCapture(work),
    reportsTests: false,
    readsFableFolder: namesFableFile(policy.setup, work.capture.command, work.capture.start),
    mayShareThings: true,
    execute: async (workspace) =>
      (await import('./app/capture.js')).executeCapture(repo, workspace, work, policy, isBase),
    drafts: async (attempt) => [await captureDraft(attempt, work, isBase)],
  };
}
