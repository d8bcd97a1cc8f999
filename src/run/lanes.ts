import { availableParallelism } from 'node:os';
import { badInput } from '../core/model/errors.js';
import { groupBy } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';

export interface Task {
  /** Tasks of one name never overlap. */
  name: string;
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
  const chains = [...groupBy(tasks, chainOf).values()];
  const errors: unknown[] = [];
  const lane = async (): Promise<void> => {
    for (let chain = chains.shift(); chain; chain = chains.shift())
      for (const task of chain) if (errors.length === 0) await task.run().catch((error) => errors.push(error));
  };
  await Promise.all(Array.from({ length: jobs }, lane));
  if (errors.length > 0) throw errors[0];
}
