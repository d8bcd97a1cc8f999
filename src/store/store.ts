import { namePrefixOf, onlyMatch, startingAs } from '../core/model/record-ids.js';
import { type ArtifactRef, type Damage, type FableRecord, type Stored, WITHHELD_TEXT } from '../core/model/records.js';
import { groupBy, unique } from '../core/util/collections.js';
import { sha256 } from '../core/util/digest.js';
import { LIMITS } from '../core/util/limits.js';
import type { Ref } from '../git/object-reader.js';
import { MODE, type Objects } from '../git/objects.js';
import { Artifacts, type Inspection } from './artifacts.js';
import { crossCheck, type Filed, isBelowAny, type Parsed } from './copies.js';
import { decodeRecord } from './decode.js';
import { storeRoot } from './format.js';
import {
  ARCHIVES,
  decodeSlug,
  EVIDENCE_REF,
  FOLDERS,
  isTrackingRef,
  parseStorePath,
  recordPaths,
  WITHHELD,
} from './layout.js';
import { compileSchemas } from './record-schema.js';

export interface Loaded {
  records: Stored[];
  damage: Damage[];
}

/** Which of a record's artifacts are read and rehashed. A verdict rests only on records read with `all`. */
export type Depth = 'all' | 'details' | 'none';

const pathByName = (name: string): string => `${FOLDERS.byName(name)}/${name}.cbor`;

const BULK_BYTES = 50_000;

const FANS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/**
 * The evidence at one moment: the local store, and behind it what has been fetched.
 * Nothing comes out of it unless its bytes match the name that it is filed under.
 */
export class Store {
  readonly artifacts: Artifacts;
  private readonly parsed = new Map<string, Parsed>();
  private readonly blobs = new Map<string, string>();
  private recordBytes = 0;

  private constructor(
    private readonly objects: Objects,
    private readonly roots: readonly string[],
    archives: readonly string[],
  ) {
    this.artifacts = new Artifacts(objects, roots, archives);
  }

  /** Archives are only for reading: a verdict must not depend on which of them a clone has fetched. */
  static async open(objects: Objects, knownRefs?: readonly Ref[], { withArchives = false } = {}): Promise<Store> {
    const refs = knownRefs ?? (await objects.reader.refs('refs/fable/'));
    const ordered = [
      ...refs.filter(({ name }) => name === EVIDENCE_REF),
      ...refs.filter(({ name }) => isTrackingRef(name)),
    ];
    const roots = await Promise.all(ordered.map(({ name, oid }) => storeRoot(objects, oid, name)));
    return new Store(
      objects,
      unique(roots),
      refs.filter(({ name }) => withArchives && name.startsWith(ARCHIVES)).map(({ oid }) => oid),
    );
  }

  /** Itself if the refs still lead to it, so that what it has read is not read again. */
  async at(refs: readonly Ref[]): Promise<Store> {
    const now = await Store.open(this.objects, refs);
    return now.roots.join() === this.roots.join() ? this : now;
  }

  async planSlugs(): Promise<string[]> {
    const folders = await Promise.all(this.roots.map((root) => this.objects.folderAt(root, 'plans')));
    return unique(folders.flat().map(({ name }) => decodeSlug(name)));
  }

  /** The name of the record that an id, or the start of one, stands for. */
  recordNamed(id: string): Promise<string | undefined> {
    return this.named(id, FOLDERS.byName);
  }

  /** The SHA-256 of the artifact whose hash starts so. */
  artifactNamed(start: string): Promise<string | undefined> {
    return this.named(start, (prefix) => `artifacts/${prefix.slice(0, 2)}`);
  }

  private async named(asked: string, folderOf: (prefix: string) => string): Promise<string | undefined> {
    const prefix = namePrefixOf(asked);
    const listed = prefix === undefined ? [] : await this.list([folderOf(prefix)]);
    return onlyMatch(
      asked,
      startingAs(asked, listed).map(({ name }) => name),
    );
  }

  /** The records below some folders. */
  async load(folders: readonly string[], artifacts: Depth = 'all'): Promise<Loaded> {
    return this.loadFiled(await this.list(folders), folders, artifacts);
  }

  /** Some records, each read from one copy of it. */
  async loadByName(names: readonly string[], artifacts: Depth): Promise<Loaded> {
    const filed = await Promise.all(unique(names).map((name) => this.filedAt([pathByName(name)], name)));
    return this.loadFiled(filed.flat(), [], artifacts);
  }

  async has(name: string): Promise<boolean> {
    return (await this.oidAt(pathByName(name))) !== undefined;
  }

  /** The blob of an intact copy of a record that has been loaded. */
  blobOf(name: string): string {
    const oid = this.blobs.get(name);
    if (oid === undefined) throw new Error(`The record ${name} has not been loaded`);
    return oid;
  }

  async isWithheld(name: string): Promise<boolean> {
    const { records } = await this.load([FOLDERS.withheld(name)], 'none');
    return records.some(({ record }) => record.kind === 'withheld' && record.record === name);
  }

  /** The names of the records that have a mark of that. */
  async withheldNames(): Promise<string[]> {
    return (await this.list([WITHHELD])).map(({ path }) => path.split('/').slice(1, 3).join(''));
  }

  /** One record, checked at every path that it should have. */
  async loadNamed(name: string): Promise<Loaded> {
    const indexed = await this.filedAt([pathByName(name)], name);
    await this.parse(indexed);
    const record = indexed[0] && this.parsed.get(indexed[0].oid)?.record;
    const paths = record ? recordPaths(name, record) : [];
    const filed = record ? await this.filedAt(paths, name) : indexed;
    return this.loadFiled(filed, unique(paths.map((path) => path.slice(0, path.indexOf('/')))), 'all');
  }

  /** Visits each whole record of some folders whose bytes are wanted, and holds none. Damage is passed over. */
  async eachRecord(
    visit: (record: FableRecord, name: string) => void,
    isWanted: (bytes: Buffer) => boolean = () => true,
    folders: readonly string[] = FANS.map(FOLDERS.byName),
  ): Promise<void> {
    await compileSchemas();
    for (const folder of folders) {
      const filed = await this.list([folder]);
      const wanted = filed.map(({ oid, name }) => ({ oid, name, maxBytes: LIMITS.recordBytes }));
      await this.objects.reader.readEach(wanted, (blob, { name }) => {
        const record = blob && isWanted(blob.bytes) && sha256(blob.bytes) === name && decodeRecord(blob.bytes);
        if (record) visit(record, name);
      });
    }
  }

  async oidAt(path: string): Promise<string | undefined> {
    for (const root of this.roots) {
      const entry = await this.objects.entryAt(root, path);
      if (entry) return entry.oid;
    }
    return undefined;
  }

  private async filedAt(paths: readonly string[], name: string): Promise<Filed[]> {
    const oids = await Promise.all(paths.map((path) => this.oidAt(path)));
    return paths.flatMap((path, index) => (oids[index] ? [{ path, oid: oids[index], name }] : []));
  }

  private async list(folders: readonly string[]): Promise<Filed[]> {
    const copiesOf = async (folder: string): Promise<{ path: string; oid: string }[]> => {
      const entries = await Promise.all(this.roots.map((root) => this.objects.entryAt(root, folder)));
      const trees = unique(entries.flatMap((entry) => (entry?.mode === MODE.tree ? [entry.oid] : [])));
      return (await Promise.all(trees.map((tree) => this.objects.filesBelow(folder, tree)))).flat();
    };
    // Where stores disagree about a path the local one decides, so that damage to it shows.
    const byPath = new Map<string, Filed>();
    // A stray file gets a name too, so that it is reported, and can be approved, as any other damage is.
    for (const files of await Promise.all(unique(folders).map(copiesOf)))
      for (const { path, oid } of files)
        if (!byPath.has(path)) byPath.set(path, { path, oid, name: parseStorePath(path)?.sha256 ?? sha256(path) });
    return [...byPath.values()];
  }

  /** Hashes and decodes the blobs that have not been yet. */
  private async parse(filed: readonly Filed[]): Promise<void> {
    const oids = unique(filed.map(({ oid }) => oid)).filter((oid) => !this.parsed.has(oid));
    const blobs = new Map<string, Buffer>();
    await this.objects.reader.readEach(
      oids.map((oid) => ({ oid, maxBytes: LIMITS.recordBytes })),
      (blob, { oid }) => {
        if (blob?.type === 'blob') blobs.set(oid, blob.bytes);
        this.recordBytes += blob?.size ?? 0;
      },
    );
    if (this.recordBytes > BULK_BYTES) await compileSchemas();
    blobs.forEach((bytes, oid) => {
      const name = sha256(bytes);
      this.parsed.set(oid, { sha256: name, record: decodeRecord(bytes) });
      this.blobs.set(name, oid);
    });
  }

  private async loadFiled(filed: readonly Filed[], folders: readonly string[], depth: Depth): Promise<Loaded> {
    await this.parse(filed);
    const wasListed = isBelowAny(folders);
    const byName = groupBy(filed, ({ name }) => name);
    const checked = [...byName.keys()]
      .sort()
      .map((name) => crossCheck(name, byName.get(name) ?? [], this.parsed, wasListed));
    const refsOf = ({ artifacts }: FableRecord): ArtifactRef[] =>
      depth === 'all' ? artifacts : artifacts.filter(({ role }) => role === depth);
    const inspected = await this.artifacts.inspect(checked.flatMap(({ record }) => (record ? refsOf(record) : [])));
    const loaded: Loaded = { records: [], damage: [] };
    for (const { name, record, damage } of checked) {
      if (damage) loaded.damage.push(damage);
      if (!record) continue;
      const found = refsOf(record).map((ref) => inspected.get(ref) as Inspection);
      const isWithheld = found.some(({ isMissing }) => isMissing) && (await this.isWithheld(name));
      loaded.records.push(isWithheld ? withheldOf(name, record, found) : storedOf(name, record, found));
    }
    return loaded;
  }
}

function storedOf(name: string, record: FableRecord, artifacts: readonly Inspection[]): Stored {
  const details = artifacts.find((artifact) => artifact.details)?.details ?? {};
  const faulty = artifacts.filter(({ problem }) => problem !== undefined);
  const purged = faulty.length > 0 && faulty.every((artifact) => artifact.purged);
  const isAged = purged && faulty.every((artifact) => artifact.isAged);
  return { name, record, details, artifactProblems: unique(faulty.map(({ problem = '' }) => problem)), purged, isAged };
}

function withheldOf(name: string, record: FableRecord, artifacts: readonly Inspection[]): Stored {
  const stored = storedOf(
    name,
    record,
    artifacts.filter(({ isMissing }) => !isMissing),
  );
  const isSaid = ['blocker', 'approval', 'review', 'purge'].includes(record.kind);
  return { ...stored, details: { ...(isSaid && { text: WITHHELD_TEXT }), ...stored.details }, isWithheld: true };
}
