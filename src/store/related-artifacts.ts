import type { FableRecord, RunRecord } from '../core/model/records.js';
import { unique } from '../core/util/collections.js';
import { FOLDERS } from './layout.js';
import type { Store } from './store.js';

export interface Related {
  hashes: string[];
  /** Those of them that are `details`. */
  details: string[];
}

/** A digest of the check or capture that a record is of. A picture that a test attached has its check's. */
function checkOf(record: FableRecord): string | undefined {
  if (record.kind === 'challenge') return record.check;
  return record.kind === 'run' ? (record.check?.digest ?? record.capture) : undefined;
}

/** Records that name no batch are taken to be of one `verify` if they are of the same files. */
function isOfSameVerify(a: FableRecord, b: FableRecord): boolean {
  if (
    (a.kind !== 'run' && a.kind !== 'challenge') ||
    (b.kind !== 'run' && b.kind !== 'challenge' && b.kind !== 'survey')
  )
    return false;
  return a.batch === b.batch && a.head.tree === b.head.tree && (b.kind === 'survey' || checkOf(a) === checkOf(b));
}

const hashesOf = (records: readonly FableRecord[], isWanted: (role: string) => boolean): string[] =>
  unique(records.flatMap(({ artifacts }) => artifacts.flatMap(({ role, sha256 }) => (isWanted(role) ? [sha256] : []))));

async function recordsHolding(store: Store, texts: readonly string[]): Promise<FableRecord[]> {
  const found: FableRecord[] = [];
  if (texts.length > 0)
    await store.eachRecord(
      (record) => found.push(record),
      (bytes) => texts.some((text) => bytes.includes(text)),
    );
  return found;
}

/** What to purge with some records: their artifacts, and all that the same `verify` made of the same check. */
export async function artifactsOfRecords(store: Store, named: readonly FableRecord[]): Promise<Related> {
  const ofChecks = named.filter(checkOf);
  const others = named.filter((record) => !checkOf(record));
  const trees = ofChecks.flatMap((record) => ('head' in record && record.head ? [record.head.tree] : []));
  const isRelated = (record: FableRecord): boolean => ofChecks.some((one) => isOfSameVerify(one, record));
  const related = (await recordsHolding(store, trees)).filter(isRelated);

  // Unrelated runs can have the same command line or the same part of a large suite's results, and need them to count.
  const isShareable = (role: string): boolean => role === 'details' || role === 'results';
  const shareable = hashesOf(related, isShareable);
  const isCopy = (record: FableRecord): boolean => record.kind === 'run' && record.reusedFrom !== undefined;
  const holders = (await recordsHolding(store, shareable)).filter((record) => !isRelated(record) && !isCopy(record));
  const shared = new Set(hashesOf(holders, isShareable));
  const isOwn = (hash: string): boolean => !shared.has(hash);
  return {
    hashes: [
      ...hashesOf(related, () => true).filter(isOwn),
      ...others.flatMap((record) => hashesOf([record], (role) => role !== 'details' || record.artifacts.length === 1)),
    ],
    details: hashesOf(related, (role) => role === 'details').filter(isOwn),
  };
}

/** `verify` makes `log` evidence of what the checks printed, so a leak in their output is in that too. */
export async function logCopiesOf(store: Store, hashes: readonly string[]): Promise<string[]> {
  const outputsOf = (run: RunRecord): string[] => hashesOf([run], (role) => role === 'output');
  const contents = (await recordsHolding(store, hashes)).flatMap((run) =>
    run.kind === 'run' && run.check && run.outcome === 'passed' && outputsOf(run).some((hash) => hashes.includes(hash))
      ? [run.head.content]
      : [],
  );
  const copies: string[] = [];
  await store.eachRecord(
    (run) => {
      if (run.kind === 'run' && run.type === 'log' && run.provenance === 'configured') copies.push(...outputsOf(run));
    },
    undefined,
    unique(contents).map(FOLDERS.content),
  );
  return copies;
}
