import { describeDamage, type Stored, type WithheldRecord } from '../../core/model/records.js';
import type { Share } from '../../core/sharing/shares.js';
import { isPresent, unique } from '../../core/util/collections.js';
import { writePublicCommit } from '../../git/fast-import.js';
import type { Ref } from '../../git/object-reader.js';
import { listRefs } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { diffTrees } from '../../git/tree-diff.js';
import { contentsOf } from '../../store/append.js';
import { type Draft, draft } from '../../store/draft.js';
import { malformedStore, storeRoot } from '../../store/format.js';
import {
  artifactPath,
  EVIDENCE_REF,
  FOLDERS,
  isTrackingRef,
  PURGES,
  parseStorePath,
  recordPaths,
  WITHHELD,
} from '../../store/layout.js';
import { purgedPaths, purgedPathsIn } from '../../store/purges.js';
import { parentsAfterPurge } from '../../store/rewrite.js';
import { Store } from '../../store/store.js';
import { countRecords } from '../../store/union.js';
import type { Audience } from './audience.js';
import { Candidates } from './candidates.js';
import type { Checkpoint } from './checkpoint.js';
import { SentCommits } from './sent-commits.js';

/** What a remote's store lacks of the evidence that belongs to its commits. */
export interface Outgoing {
  /** Blob ids by path. */
  files: Map<string, string>;
  /** The marks for the records that go without their artifacts. */
  marks: Draft[];
  /** The artifacts that it holds and that have been purged. */
  purged: string[];
  records: number;
  /** What to remember once it has gone. */
  checkpoint: Omit<Checkpoint, 'theirs'>;
}

/** Whether a remote's store has lost nothing since a checkpoint. */
async function hasKept({ objects }: Repo, { theirs: then }: Checkpoint, root: string | undefined): Promise<boolean> {
  const before = (await objects.commitIfAny(then))?.tree;
  return Boolean(root && before) && (await diffTrees(objects, before, root)).every((change) => !change.before);
}

/** The records that some stores have gained since a checkpoint or, without one, that a remote lacks in whole or in part. */
async function seedsOf(
  repo: Repo,
  sources: readonly Ref[],
  store: Store,
  theirs: Store,
  root: string | undefined,
  since: Checkpoint | undefined,
): Promise<string[]> {
  const { objects } = repo;
  const [names, artifacts] = [new Set<string>(), new Set<string>()];
  for (const { name, oid } of sources) {
    const earlier = since?.stores[name];
    const from = (earlier && (await objects.commitIfAny(earlier))?.tree) || root;
    const tree = await storeRoot(objects, oid, name);
    const changes = await diffTrees(objects, from, tree, false).catch(() => diffTrees(objects, root, tree, false));
    for (const { path, after } of changes) {
      const file = after && !path.startsWith(`${WITHHELD}/`) ? parseStorePath(path) : undefined;
      if (file && (from === root || (await theirs.oidAt(path)) !== after?.oid))
        (file.kind === 'record' ? names : artifacts).add(file.sha256);
    }
  }
  const dropOwned = async (owners: readonly string[]): Promise<void> => {
    for (const { name, record } of artifacts.size > 0 ? (await store.loadByName(owners, 'none')).records : [])
      for (const { sha256 } of record.artifacts) if (artifacts.delete(sha256)) names.add(name);
  };
  await dropOwned([...names]);
  if (artifacts.size === 0) return [...names];
  // The remote has their records, without these artifacts.
  const withheld = await theirs.withheldNames();
  await dropOwned(withheld);
  const seeds = new Set([...names, ...withheld]);
  if (artifacts.size > 0)
    await store.eachRecord((record, name) => {
      if (record.artifacts.some(({ sha256 }) => artifacts.has(sha256))) seeds.add(name);
    });
  return [...seeds];
}

class Parcel {
  readonly files = new Map<string, string>();
  readonly marks: Draft[] = [];
  /** The artifacts of all that the remote gets, each with whether it is withheld. */
  readonly artifacts = new Map<string, Share>();
  hasDamage = false;

  constructor(
    private readonly store: Store,
    private readonly theirs: Store,
  ) {}

  async add(shares: ReadonlyMap<string, Share>, records: ReadonlyMap<string, Stored>): Promise<void> {
    await Promise.all(Array.from(shares, ([name, share]) => this.addOne(records.get(name) as Stored, share)));
    const signatures = await this.store.load(Array.from(shares.keys(), FOLDERS.signatures), 'none');
    await Promise.all(signatures.records.map((stored) => this.addOne(stored, 'whole')));
  }

  private async put(path: string, oid: string): Promise<void> {
    if ((await this.theirs.oidAt(path)) !== oid) this.files.set(path, oid);
  }

  private async addOne({ name, record }: Stored, share: Share): Promise<void> {
    const { store, theirs } = this;
    const oid = store.blobOf(name);
    await Promise.all(recordPaths(name, record).map((path) => this.put(path, oid)));
    let lacksText = false;
    for (const ref of record.artifacts) {
      if (this.artifacts.get(ref.sha256) !== 'whole') this.artifacts.set(ref.sha256, share);
      const path = artifactPath(ref.sha256);
      const [ours, there] = await Promise.all([store.oidAt(path), theirs.oidAt(path)]);
      if ((there && (!ours || ours === there)) || (await store.artifacts.purged()).has(ref.sha256)) continue;
      const isIntact = ours !== undefined && (await store.artifacts.bytes(ref)) !== undefined;
      if (isIntact && share === 'whole') this.files.set(path, ours);
      else if (isIntact || (!ours && (await store.isWithheld(name)))) lacksText ||= !there;
      // A damaged artifact goes unmarked, so that every clone sees the damage.
      else this.hasDamage = true;
    }
    if (lacksText && !(await theirs.isWithheld(name)))
      this.marks.push(draft<WithheldRecord>({ kind: 'withheld', record: name }, undefined));
  }
}

/** A leak must not come back from anywhere, so its purge always goes. Its reason goes only where the artifacts belong. */
async function addPurges(repo: Repo, parcel: Parcel, store: Store, root: string | undefined): Promise<string[]> {
  const { records } = await store.load([PURGES], 'none');
  const purges = records.flatMap(({ name, record }) => (record.kind === 'purge' ? [{ name, record }] : []));
  const held = new Set(
    root ? await purgedPathsIn(repo.objects, root, purgedPaths(purges.map(({ record }) => record))) : [],
  );
  const shares = purges.flatMap(({ name, record }): [string, Share][] => {
    const own = record.purged.map((hash) => (held.has(artifactPath(hash)) ? 'whole' : parcel.artifacts.get(hash)));
    return own.includes('whole') ? [[name, 'whole']] : own.some(isPresent) || !record.byAge ? [[name, 'outcome']] : [];
  });
  await parcel.add(new Map(shares), new Map(records.map((stored) => [stored.name, stored])));
  return [...held];
}

/** Chooses what a remote gets. `theirsCommit` is its store. */
export async function outgoingFor(
  repo: Repo,
  audience: Audience,
  theirsCommit: string | undefined,
  checkpoint: Checkpoint | undefined,
): Promise<Outgoing> {
  const { objects } = repo;
  const refs = (await listRefs(repo.git, ['refs/fable/'])).filter(
    ({ name }) => name === EVIDENCE_REF || isTrackingRef(name),
  );
  const remoteRefs = theirsCommit ? [{ name: EVIDENCE_REF, oid: theirsCommit }] : [];
  const root = theirsCommit && (await objects.commit(theirsCommit)).tree;
  const since = checkpoint && (await hasKept(repo, checkpoint, root).catch(() => false)) ? checkpoint : undefined;
  const tips = [...audience.sending, ...audience.present].map(({ oid }) => oid);
  const [store, theirs, sent] = await Promise.all([
    audience.sending.find(({ read }) => read)?.read?.store.at(refs) ?? Store.open(objects, refs),
    Store.open(objects, remoteRefs),
    SentCommits.of(repo, tips, since?.tips),
  ]);

  const candidates = new Candidates(repo, store, theirs, sent, audience);
  const sources = refs.filter(({ oid }) => oid !== theirsCommit);
  const shares = await candidates.shares(await seedsOf(repo, sources, store, theirs, root, since));
  // A record that cannot be read may be a failure of what is sent.
  for (const damage of candidates.damage)
    if (!candidates.records.has(damage.name) && !(await theirs.has(damage.name)))
      throw malformedStore(EVIDENCE_REF, `the record ${damage.name.slice(0, 10)} ${describeDamage(damage)}`);
  const parcel = new Parcel(store, theirs);
  await parcel.add(shares, candidates.records);
  const purged = await addPurges(repo, parcel, store, root);

  const reached =
    candidates.isProvisional || parcel.hasDamage
      ? { stores: since?.stores ?? {}, tips: since?.tips.filter((tip) => tips.includes(tip)) ?? [] }
      : { stores: Object.fromEntries(refs.map(({ name, oid }) => [name, oid])), tips: unique(tips) };
  return {
    files: parcel.files,
    marks: parcel.marks,
    purged,
    records: countRecords(parcel.files.keys()),
    checkpoint: { ...reached, unconfirmed: audience.unconfirmed },
  };
}

/**
 * The remote's store with what is due, as a commit on top of its own. The local store's commits never go: their trees
 * hold everything, and they name those who made them. Undefined if nothing is due.
 */
export async function writeOutgoing(
  repo: Repo,
  { files, marks, purged }: Outgoing,
  theirs: string | undefined,
): Promise<string | undefined> {
  if (files.size + marks.length + purged.length === 0) return undefined;
  const own = contentsOf(repo, marks);
  return writePublicCommit(repo.git, {
    message: 'Publish evidence',
    parents: !theirs ? [] : purged.length > 0 ? await parentsAfterPurge(repo, theirs, purged) : [theirs],
    tree: theirs && purged.length > 0 ? (await repo.objects.commit(theirs)).tree : undefined,
    removed: purged,
    blobs: own.blobs,
    files: new Map([...files, ...own.files]),
  });
}
