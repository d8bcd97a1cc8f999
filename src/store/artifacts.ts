import type { ArtifactRef, Details, PurgeRecord } from '../core/model/records.js';
import { memo, unique } from '../core/util/collections.js';
import { sha256 } from '../core/util/digest.js';
import { LIMITS } from '../core/util/limits.js';
import type { GitObject } from '../git/object-reader.js';
import { MODE, type Objects, type TreeEntry } from '../git/objects.js';
import { decodeDetails } from './decode.js';
import { artifactPath } from './layout.js';
import { purgesIn } from './purges.js';

/** What rehashing an artifact showed. */
export interface Inspection {
  problem?: string | undefined;
  purged?: boolean;
  isAged?: boolean;
  isMissing?: boolean;
  details?: Details | undefined;
}

type Folder = Map<string, TreeEntry> | undefined;

const keyOf = ({ role, sha256, size }: ArtifactRef): string => `${role} ${sha256} ${size}`;
const mostBytesOf = ({ size }: ArtifactRef): number => Math.min(size, LIMITS.artifactBytes);
const faulty = (ref: ArtifactRef, what: string): Inspection => ({
  problem: `its ${ref.role} artifact ${ref.sha256.slice(0, 10)} ${what}`,
});

const gone = ({ role }: ArtifactRef, { byAge, archive }: PurgeRecord): Inspection => ({
  problem: archive ? 'its artifacts were moved to an archive' : `its ${role} artifact was purged`,
  purged: true,
  isAged: byAge,
});

function faultOf(ref: ArtifactRef, blob: GitObject | undefined): Inspection | undefined {
  if (blob?.type !== 'blob') return faulty(ref, 'cannot be read');
  return blob.size === ref.size && sha256(blob.bytes) === ref.sha256 ? undefined : faulty(ref, 'has been altered');
}

/** The artifacts of some stores, the local one first. */
export class Artifacts {
  private readonly folders = new Map<string, Promise<Folder[]>>();
  private purges: Promise<Map<string, PurgeRecord>> | undefined;

  constructor(
    private readonly objects: Objects,
    private readonly roots: readonly string[],
    /** The commits of the archives that this clone has. */
    private readonly archives: readonly string[] = [],
  ) {}

  /** The purges, by the SHA-256 of what they removed. One for a leak outranks one with an archive, and that any other. */
  purged(): Promise<Map<string, PurgeRecord>> {
    this.purges ??= purgesIn(this.objects, this.roots).then((purges) => {
      const rank = ({ byAge, archive }: PurgeRecord): number => (byAge ? Number(archive !== undefined) : 2);
      const records = [...purges.values()].sort((a, b) => rank(a) - rank(b));
      return new Map(records.flatMap((record) => record.purged.map((hash) => [hash, record] as const)));
    });
    return this.purges;
  }

  /** Undefined for a damaged artifact. */
  async bytes(ref: ArtifactRef): Promise<Buffer | undefined> {
    const [oid] = await this.locate([ref]);
    const blob = typeof oid === 'string' ? await this.objects.reader.read(oid, mostBytesOf(ref)) : undefined;
    return faultOf(ref, blob) ? undefined : blob?.bytes;
  }

  async hasAll(refs: readonly ArtifactRef[]): Promise<boolean> {
    return (await this.locate(refs)).every((place) => typeof place === 'string');
  }

  /** Rehashes each once, and keeps none of its bytes. */
  async inspect(refs: readonly ArtifactRef[]): Promise<Map<ArtifactRef, Inspection>> {
    const results = new Map<ArtifactRef, Inspection>();
    const shared = new Map<string, Inspection>();

    const wanted: { oid: string; maxBytes: number; ref: ArtifactRef; result: Inspection }[] = [];
    const places = await this.locate(refs);
    refs.forEach((ref, at) => {
      const oid = places[at] ?? {};
      const request = (): Inspection => {
        if (typeof oid !== 'string') return oid;
        const result = {};
        wanted.push({ oid, maxBytes: mostBytesOf(ref), ref, result });
        return result;
      };
      results.set(ref, memo(shared, keyOf(ref), request));
    });
    await this.objects.reader.readEach(wanted, (blob, { ref, result }) => {
      result.problem = faultOf(ref, blob)?.problem;
      if (blob && !result.problem && ref.role === 'details') result.details = decodeDetails(blob.bytes);
    });
    return results;
  }

  /** Each one's blob, or why it has none. */
  private async locate(refs: readonly ArtifactRef[]): Promise<(string | Inspection)[]> {
    const fans = unique(refs.map((ref) => ref.sha256.slice(0, 2)));
    const folders = new Map(await Promise.all(fans.map(async (fan) => [fan, await this.foldersOf(fan)] as const)));
    const copiesOf = (ref: ArtifactRef): Folder[] => folders.get(ref.sha256.slice(0, 2)) ?? [];
    const local = refs.map((ref) => copiesOf(ref)[0]?.get(ref.sha256)?.oid);
    // What the local store holds has not been purged from it. Only otherwise are the purges read.
    const purged = local.includes(undefined) ? await this.purged() : undefined;
    const elsewhere = async (ref: ArtifactRef): Promise<string | Inspection> => {
      const purge = purged?.get(ref.sha256);
      if (purge) return (purge.byAge && (await this.archived(ref))) || gone(ref, purge);
      const folder = copiesOf(ref).find((copy) => copy?.has(ref.sha256));
      return folder?.get(ref.sha256)?.oid ?? { ...faulty(ref, 'is missing'), isMissing: true };
    };
    return purged ? Promise.all(refs.map((ref, at) => local[at] ?? elsewhere(ref))) : (local as string[]);
  }

  private async archived({ sha256: hash }: ArtifactRef): Promise<string | undefined> {
    for (const commit of this.archives) {
      const entry = await this.objects.entryAt((await this.objects.commit(commit)).tree, artifactPath(hash));
      if (entry) return entry.oid;
    }
    return undefined;
  }

  /** One folder of artifacts, in each store. */
  private foldersOf(fan: string): Promise<Folder[]> {
    const folderIn = async (root: string): Promise<Folder> => {
      const entry = await this.objects.entryAt(root, `artifacts/${fan}`);
      return entry?.mode === MODE.tree ? this.objects.tree(entry.oid) : undefined;
    };
    return memo(this.folders, fan, () => Promise.all(this.roots.map(folderIn)));
  }
}
