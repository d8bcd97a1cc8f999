import { FableError, NewerStoreError } from '../core/model/errors.js';
import type { Objects } from '../git/objects.js';
import { EVIDENCE_REF, FORMAT_PATH, FORMAT_VERSION } from './layout.js';

function recovery(where: string): string {
  if (where === EVIDENCE_REF) return 'git fable fsck --repair';
  if (where.startsWith('refs/')) return `git update-ref -d ${where}`;
  return `restore ${EVIDENCE_REF} there from a clone that has an intact copy`;
}

export function malformedStore(where: string, problem: string): FableError {
  return new FableError('store', `The evidence store at ${where} is malformed: ${problem}.`, recovery(where));
}

/** The root tree of the store at a commit, once it is known to be a store that this version reads. */
export async function storeRoot(objects: Objects, commit: string, where: string): Promise<string> {
  const tree = (await objects.commitIfAny(commit))?.tree;
  if (!tree) throw malformedStore(where, 'it is not a readable commit');
  const entry = await objects.entryAt(tree, FORMAT_PATH);
  const stated = entry && (await objects.reader.read(entry.oid, 100))?.bytes.toString();
  const version = Number(/^([1-9]\d{0,8})\n?$/.exec(stated ?? '')?.[1]);
  if (version === FORMAT_VERSION) return tree;
  if (Number.isNaN(version)) throw malformedStore(where, `it has no readable "${FORMAT_PATH}" file`);
  throw new NewerStoreError(
    `The evidence store at ${where} has format ${version}, which is newer than this git fable reads (format ${FORMAT_VERSION}).`,
  );
}
