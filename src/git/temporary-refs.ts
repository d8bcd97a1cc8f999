import { randomUUID } from 'node:crypto';
import type { Git } from './git.js';
import { deleteRefs, listRefs } from './refs.js';

export const TEMPORARY_REFS = ['refs/fable/tmp/', 'refs/fable/incoming/'];

const ABANDONED_MS = 24 * 3600 * 1000;

/** A name that one command uses and deletes. It holds the time, so that one which a kill has left can be told. */
export const temporaryRef = (): string => `${TEMPORARY_REFS[0]}${Date.now()}-${randomUUID()}`;

export function isAbandoned(ref: string): boolean {
  return Date.now() - Number(/^refs\/fable\/\w+\/(\d{13})-/.exec(ref)?.[1] ?? 0) > ABANDONED_MS;
}

export async function removeAbandonedRefs(git: Git): Promise<void> {
  await deleteRefs(git, (await listRefs(git, TEMPORARY_REFS)).map(({ name }) => name).filter(isAbandoned));
}
