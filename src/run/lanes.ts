import { availableParallelism } from 'node:os';
import { badInput } from '../core/model/errors.js';
import { LIMITS } from '../core/util/limits.js';

export interface Task {
  /** Tasks of one name never overlap. */
  name: string;
  /** The tasks of these names end before it starts. */
  after?: readonly string[];
  /** Tests and apps may share a port or a database. */
  needsExclusiveRun: boolean;
  run(): Promise<void>;
}

export function assertJobs(jobs: number | undefined): void {
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 1 && jobs <= LIMITS.jobs))
    throw badInput(`--jobs must be from 1 to ${LIMITS.jobs}.`, 'give --jobs 2');
}

/** A runner uses several cores by itself, and a test that times out on a busy machine is a failure on record. */
export const defaultJobs = (): number => Math.min(4, Math.max(1, Math.floor(availableParallelism() / 2)));

/** Runs some tasks, `jobs` at a time. After an error it starts no more, and waits for those that are running. */
export async function runInLanes(tasks: readonly Task[], jobs: number, keepsTestsApart: boolean): Promise<void> {
  const chainOf = ({ name, needsExclusiveRun }: Task): string =>
    jobs === 1 || (keepsTestsApart && needsExclusiveRun) ? '' : name;
  const [waiting, running] = [new Set(tasks), new Map<Task, Promise<unknown>>()];
  const canStart = (task: Task): boolean =>
    ![...running.keys()].some((other) => chainOf(other) === chainOf(task)) &&
    ![...waiting, ...running.keys()].some(({ name }) => task.after?.includes(name));
  const errors: unknown[] = [];
  do {
    for (const task of waiting)
      if (errors.length === 0 && running.size < jobs && canStart(task)) {
        waiting.delete(task);
        const ended = task.run().catch((error) => errors.push(error));
        running.set(
          task,
          ended.finally(() => running.delete(task)),
        );
      }
    if (running.size > 0) await Promise.race(running.values());
  } while (running.size > 0 || (waiting.size > 0 && errors.length === 0));
  if (errors.length > 0) throw errors[0];
}
