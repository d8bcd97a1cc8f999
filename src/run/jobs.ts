import type { CaptureWork } from '../core/gate/index.js';
import { commandsNeededBy, type NamedCheck, reportsTests } from '../core/model/checks.js';
import type { Policy } from '../core/model/policy.js';
import type { RunRecord } from '../core/model/records.js';
import type { Repo } from '../git/repo.js';
import type { Draft } from '../store/draft.js';
import { type CheckAttempt, captureDraft, commandOfCapture, targetDrafts } from './checks/check-records.js';
import { type Execution, executeCheck } from './checks/execute-check.js';
import type { Workspace } from './workspace/workspace.js';

/** A check or a capture. */
export interface Job {
  name: string;
  paths?: readonly string[] | undefined;
  needs?: readonly string[] | undefined;
  /** Gives the result in place of a run, if the job must not run in a workspace. */
  stoppedIn?(workspace: Workspace): Promise<Execution | undefined>;
  /** `onEnd` is called when its command has ended, before anything else reads a file. */
  execute(workspace: Workspace, onEnd?: () => void): Promise<Execution>;
}

/** A job that is recorded as a run, which an earlier pass of the same `command` may stand for. */
export interface RecordedJob extends Job {
  command: string;
  reportsTests: boolean;
  readsFableFolder: boolean;
  needsExclusiveRun: boolean;
  /** The first of them is the run itself. */
  drafts(attempt: Omit<CheckAttempt, 'check'>): Promise<Draft<RunRecord>[]>;
}

/** `.fable/` is no part of a content, so the same content does not mean the same files there. */
const namesFableFile = (...settings: unknown[]): boolean => /\.fable(?![/\\]+out\b)/.test(JSON.stringify(settings));

export function checkJob(policy: Policy, check: NamedCheck): RecordedJob {
  return {
    name: check.name,
    paths: check.paths,
    needs: check.needs,
    command: check.digest,
    reportsTests: reportsTests(check),
    readsFableFolder: namesFableFile(policy.setup, check.command, check.routes, commandsNeededBy(policy, check)),
    needsExclusiveRun: check.type === 'test' || check.type === 'smoke',
    execute: (workspace, onEnd) => executeCheck(workspace, check, policy, onEnd),
    drafts: (attempt) => targetDrafts({ ...attempt, check }),
  };
}

export function captureJob(repo: Repo, policy: Policy, work: CaptureWork, isBase: boolean): RecordedJob {
  return {
    name: `capture ${work.capture.name}`,
    command: commandOfCapture(work),
    needs: work.capture.needs,
    reportsTests: false,
    readsFableFolder: namesFableFile(
      policy.setup,
      work.capture.command,
      work.capture.start,
      commandsNeededBy(policy, work.capture),
    ),
    needsExclusiveRun: true,
    execute: async (workspace) =>
      (await import('./app/capture.js')).executeCapture(repo, workspace, work, policy, isBase),
    drafts: async (attempt) => [await captureDraft(attempt, work, isBase)],
  };
}
