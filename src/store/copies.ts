import type { Damage, FableRecord } from '../core/model/records.js';
import { isPresent, unique } from '../core/util/collections.js';
import { criterionHashIn, recordPaths } from './layout.js';

/** One path of the store, and the record that it is named for. */
export interface Filed {
  path: string;
  oid: string;
  name: string;
}

/** Undefined for a blob that cannot be read. */
export type Parsed = { sha256: string; record: FableRecord | undefined } | undefined;

export function isBelowAny(folders: readonly string[]): (path: string) => boolean {
  const listed = new Set(folders);
  const tops = new Set(folders.map((folder) => folder.split('/', 1)[0]));
  return (path) => {
    let at = path.indexOf('/');
    if (!tops.has(path.slice(0, at))) return false;
    for (; at >= 0; at = path.indexOf('/', at + 1)) if (listed.has(path.slice(0, at))) return true;
    return false;
  };
}

/** Reads a record from its copies, and reports the first copy that is damaged or missing. */
export function crossCheck(
  name: string,
  copies: readonly Filed[],
  parsed: ReadonlyMap<string, Parsed>,
  wasListed: (path: string) => boolean,
): { name: string; record: FableRecord | undefined; damage?: Damage } {
  const whole = copies.find(({ oid }) => parsed.get(oid)?.sha256 === name);
  const record = whole && parsed.get(whole.oid)?.record;
  const damaged = (path: string, problem: Damage['problem']): ReturnType<typeof crossCheck> => {
    const named = record?.kind === 'run' ? record.lines.map((criterion) => criterion.hash) : [];
    const criterionHashes = unique([...named, ...copies.map((copy) => criterionHashIn(copy.path)).filter(isPresent)]);
    return { name, record, damage: { name, path, problem, lineHashes: criterionHashes } };
  };
  const unmet = new Set(record && recordPaths(name, record));
  for (const { path, oid } of copies) {
    const copy = parsed.get(oid);
    if (copy && copy.sha256 !== name) return damaged(path, 'altered');
    if (!copy?.record) return damaged(path, 'unreadable');
    if (!unmet.delete(path)) return damaged(path, 'misplaced');
  }
  for (const path of unmet) if (wasListed(path)) return damaged(path, 'removed');
  return { name, record };
}
