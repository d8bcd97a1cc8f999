import { FableError } from '../core/model/errors.js';
import type { Redactor } from '../core/secrets/redactor.js';
import { loadShell } from '../core/toolchains/common/shell.js';
import { listSome } from '../core/util/phrases.js';
import { grammarFiles } from '../process/grammars.js';
import type { Recorder } from '../store/recorder.js';
import type { Journal } from './journal.js';
import type { Task } from './lanes.js';
import { defaultJobs, runInLanes } from './lanes.js';
import type { RunOptions } from './run-options.js';
import { Runner } from './runner.js';
import { Sandbox } from './sandbox/sandbox.js';
import type { Watcher } from './watcher.js';
import { expireLeftovers } from './workspace/expiry.js';
import type { IgnoredFiles } from './workspace/ignored-files.js';
import { readIgnoredFiles } from './workspace/ignored-files.js';
import { WorkspacePool } from './workspace/pool.js';

/** Progress messages come from commands and their output, so they are redacted like records. */
export function redacting({ onStart, onEnd }: Watcher, recorder: Pick<Recorder, 'redactor'>): Watcher {
  const safe = (text: string): Promise<string> => recorder.redactor.text(text);
  return {
    onStart: async (step) => onStart?.({ ...step, command: await safe(step.command) }),
    onEnd: async (step, ending) =>
      onEnd?.(step, {
        ...ending,
        summary: await safe(ending.summary),
        excerpt: ending.ok ? '' : await safe(ending.excerpt),
      }),
  };
}

/** An error can quote what a command printed. */
export async function redactedError(error: unknown, redactor: Redactor): Promise<unknown> {
  if (error instanceof FableError && (error.code === 'service' || error.code === 'sandbox'))
    error.message = await redactor.text(error.message);
  return error;
}

export interface Workspaces {
  runner: Runner;
  ignored: IgnoredFiles | undefined;
  inLanes(tasks: readonly Task[]): Promise<void>;
}

async function takeIgnoredFiles(journal: Journal, { onNote }: Watcher): Promise<IgnoredFiles | undefined> {
  const { opened, recorder } = journal;
  const { ignoredFiles } = journal.facts.policy;
  if (!ignoredFiles) return undefined;
  const ignored = await readIgnoredFiles(opened.repo, ignoredFiles, opened.evidence.records);
  recorder.redactor = recorder.redactor.withSecrets(ignored.values);
  if (ignored.files.length === 0 && ignoredFiles.length > 0)
    onNote?.(`This checkout has none of the "ignoredFiles": ${listSome(ignoredFiles)}`);
  // A run with other ignored files says nothing about those that are in the checkout now.
  journal.without(
    ({ record }) => record.kind === 'run' && record.ignored !== undefined && record.ignored.key !== ignored.key,
  );
  return ignored;
}

/** Each experiment may prepare a workspace, and would repeat what there is to say about that. */
function sayingEachOnce(onNote: Watcher['onNote']): Watcher['onNote'] {
  const said = new Set<string>();
  return (note) => {
    if (!said.has(note)) onNote?.(note);
    said.add(note);
  };
}

/** The workspaces and the sandbox of one `verify`. None is made until something runs in it. */
export async function openWorkspaces(
  journal: Journal,
  options: RunOptions & { runsWithoutSandbox?: boolean | undefined },
): Promise<Workspaces> {
  const { recorder, opened, facts } = journal;
  const [ignored] = await Promise.all([
    takeIgnoredFiles(journal, options),
    expireLeftovers(opened.repo),
    loadShell(grammarFiles),
  ]);
  const jobs = options.jobs ?? defaultJobs();
  const sandbox = new Sandbox(opened.repo, facts.policy.writable ?? [], {
    isOptional: options.runsWithoutSandbox,
    onNote: options.onNote,
  });
  const watcher = {
    ...options,
    onNote: sayingEachOnce(options.onNote),
    labelsOutput: jobs > 1 && facts.checks.length > 1,
  };
  const pool = new WorkspacePool(opened.repo, facts.policy, watcher, sandbox, {
    fresh: options.rerun === true,
    ignoredFiles: ignored?.files ?? [],
    onOpen(root) {
      recorder.redactor = recorder.redactor.withCheckout(root);
    },
  });
  const { target, base } = opened.change;
  const sides = { tree: target.tree, heads: { target: target.commit?.oid, base: base.commit ?? undefined } };
  const runner = new Runner(opened.repo, facts.policy, sides, pool, options);
  return { runner, ignored, inLanes: (tasks) => runInLanes(tasks, jobs, options.jobs === undefined) };
}
