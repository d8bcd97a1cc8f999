import { idOf } from '../core/model/record-ids.js';
import { describeDamage, type FableRecord, type SignatureRecord } from '../core/model/records.js';
import { memo } from '../core/util/collections.js';
import { sha256 } from '../core/util/digest.js';
import { MODE, type Objects, type TreeEntry } from '../git/objects.js';
import { decodeRecord } from './decode.js';
import { storeRoot } from './format.js';
import { EVIDENCE_REF, FORMAT_PATH, parseStorePath, recordPaths, type StoreFile } from './layout.js';
import { purgesIn } from './purges.js';
import { compileSchemas } from './record-schema.js';
import { Store } from './store.js';
import { blobProblem, limitOf } from './union.js';

export interface Audit {
  records: number;
  artifacts: number;
  signatures: number;
  problems: string[];
  /** Some small files of each top folder, for a second reading: SHA-256s by path. */
  sample: Map<string, string>;
}

interface File {
  path: string;
  entry: TreeEntry;
}

const SAMPLED = { perFolder: 40, bytes: 64_000 };
const BATCH = 500;

/** Adding these up gives one number for a set of paths, in whatever order they come. */
const weightOf = (path: string): number => Number.parseInt(sha256(path).slice(0, 8), 16) + 1;

/** Verifies one whole store. It holds a few numbers for each record and artifact, and none of their bytes. */
class Auditor {
  readonly audit: Audit = { records: 0, artifacts: 0, signatures: 0, problems: [], sample: new Map() };
  /** The sizes of the intact artifacts, or what is wrong with one. */
  private readonly artifacts = new Map<string, number | string>();
  /** For each whole record: its blob, and the weight of its paths that have not been met. */
  private readonly records = new Map<string, { oid: string; unmet: number }>();
  private readonly sampled = new Map<string, number>();

  constructor(
    private readonly objects: Objects,
    private readonly root: string,
    private readonly purged: ReadonlySet<string>,
    private readonly withheld: ReadonlySet<string>,
    private readonly onSignature: (id: string, record: SignatureRecord) => Promise<void>,
  ) {}

  async run(): Promise<Audit> {
    const tops = [...(await this.objects.tree(this.root)).values()].filter(({ name }) => name !== FORMAT_PATH);
    // Records are checked against the artifacts, and every other copy of one against the first.
    const rank = ({ name }: TreeEntry): number => ['records', 'artifacts'].indexOf(name);
    for (const top of tops.sort((a, b) => rank(b) - rank(a))) await this.walk(top, (files) => this.inspect(files));
    const odd = new Set([...this.records].flatMap(([name, { unmet }]) => (unmet === 0 ? [] : [name])));
    if (odd.size > 0) await this.explainPaths(tops, odd);
    return this.audit;
  }

  /** Visits the files below a top entry, some hundreds at a time. */
  private async walk(top: TreeEntry, visit: (files: File[]) => Promise<void> | void): Promise<void> {
    const pending: File[] = [{ path: top.name, entry: top }];
    while (pending.length > 0) {
      const batch = pending.splice(-BATCH);
      const folders = batch.filter(({ entry }) => entry.mode === MODE.tree);
      await visit(batch.filter(({ entry }) => entry.mode !== MODE.tree));
      await this.objects.eachEntryOf(
        folders.map(({ path, entry }) => ({ path, oid: entry.oid })),
        (entry, { path }) => pending.push({ path: `${path}/${entry.name}`, entry }),
      );
    }
  }

  private async inspect(files: readonly File[]): Promise<void> {
    const unread: (File & { oid: string; maxBytes: number; expected: StoreFile })[] = [];
    for (const file of files) {
      const { path, entry } = file;
      const expected = entry.mode === MODE.file ? parseStorePath(path) : undefined;
      const known = expected?.kind === 'record' ? this.records.get(expected.sha256) : undefined;
      if (!expected) this.audit.problems.push(`${path} has no place in a store`);
      else if (known?.oid !== entry.oid)
        unread.push({ ...file, oid: entry.oid, maxBytes: limitOf(expected), expected });
      if (known) known.unmet -= weightOf(path);
    }
    const signatures: [string, SignatureRecord][] = [];
    await this.objects.reader.readEach(unread, (blob, { path, oid, expected }) => {
      const { kind, sha256: name } = expected;
      let problem = blobProblem(blob, expected);
      if (kind === 'artifact') {
        this.audit.artifacts++;
        this.artifacts.set(name, !blob ? 'cannot be read' : problem ? 'has been altered' : blob.size);
      } else if (blob && !problem) {
        const record = decodeRecord(blob.bytes);
        if (!record) problem = 'is not a record';
        else if (this.isNew(name, oid, record, path) && record.kind === 'signature')
          signatures.push([idOf({ name, record }), record]);
      }
      if (problem) this.audit.problems.push(`${path} ${problem}`);
      else if (blob && blob.size <= SAMPLED.bytes) this.sample(path, name);
    });
    for (const [id, record] of signatures) await this.onSignature(id, record);
  }

  private isNew(name: string, oid: string, record: FableRecord, path: string): boolean {
    const known = this.records.get(name);
    const total = known?.unmet ?? recordPaths(name, record).reduce((sum, each) => sum + weightOf(each), 0);
    this.records.set(name, { oid, unmet: total - weightOf(path) });
    if (known) return false;
    if (record.kind !== 'withheld') this.audit[record.kind === 'signature' ? 'signatures' : 'records']++;
    for (const { role, sha256: hash, size } of record.artifacts) {
      const found =
        this.artifacts.get(hash) ?? (this.purged.has(hash) || this.withheld.has(name) ? size : 'is missing');
      const what = typeof found === 'string' ? found : 'has been altered';
      if (found !== size)
        this.audit.problems.push(`${idOf({ name, record })}: its ${role} artifact ${hash.slice(0, 10)} ${what}`);
    }
    return true;
  }

  private sample(path: string, hash: string): void {
    const top = path.slice(0, path.indexOf('/'));
    const count = this.sampled.get(top) ?? 0;
    if (count < SAMPLED.perFolder) this.audit.sample.set(path, hash);
    this.sampled.set(top, count + 1);
  }

  /** Says where some records are missing or should not be. */
  private async explainPaths(tops: readonly TreeEntry[], names: ReadonlySet<string>): Promise<void> {
    const found = new Map<string, Set<string>>();
    const note = (files: File[]): void => {
      for (const { path, entry } of files) {
        const file = entry.mode === MODE.file ? parseStorePath(path) : undefined;
        if (file?.kind === 'record' && names.has(file.sha256)) memo(found, file.sha256, () => new Set()).add(path);
      }
    };
    for (const top of tops) await this.walk(top, note);
    for (const [name, paths] of found) {
      const blob = await this.objects.reader.read(this.records.get(name)?.oid ?? '');
      const record = blob && decodeRecord(blob.bytes);
      if (!record) continue;
      const missing = recordPaths(name, record).filter((path) => !paths.delete(path));
      const [path] = paths;
      const id = idOf({ name, record });
      if (path)
        this.audit.problems.push(`${id} ${describeDamage({ name, path, problem: 'misplaced', lineHashes: [] })}`);
      if (missing[0]) this.audit.problems.push(`${id} is missing from ${missing[0]}`);
    }
  }
}

/** Every path and hash, and every record against its paths and artifacts. */
export async function auditStore(
  objects: Objects,
  tip: string,
  onSignature: (id: string, record: SignatureRecord) => Promise<void>,
): Promise<Audit> {
  const root = await storeRoot(objects, tip, EVIDENCE_REF);
  await compileSchemas();
  const purged = new Set([...(await purgesIn(objects, [root])).values()].flatMap((record) => record.purged));
  const withheld = await (await Store.open(objects, [{ name: EVIDENCE_REF, oid: tip }])).withheldNames();
  return new Auditor(objects, root, purged, new Set(withheld), onSignature).run();
}
