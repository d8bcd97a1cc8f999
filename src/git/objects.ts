import { createHash } from 'node:crypto';
import { FableError } from '../core/model/errors.js';
import { memo } from '../core/util/collections.js';
import type { ObjectReader } from './object-reader.js';

export interface TreeEntry {
  mode: string;
  name: string;
  oid: string;
}

export interface Commit {
  oid: string;
  tree: string;
  parents: string[];
  /** When it was committed, in seconds. It orders a walk as git's is ordered. */
  time: number;
}

export const MODE = { tree: '40000', file: '100644', symlink: '120000', submodule: '160000' } as const;

export function objectId(type: 'blob' | 'tree', bytes: Uint8Array, oidLength: number): string {
  return createHash(oidLength === 40 ? 'sha1' : 'sha256')
    .update(`${type} ${bytes.length}\0`)
    .update(bytes)
    .digest('hex');
}

export function emptyTreeId(oidLength: number): string {
  return oidLength === 40
    ? '4b825dc642cb6eb9a060e54bf8d69288fbee4904'
    : '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321';
}

/** Visits a tree's entries, with the bytes that each takes. Converting the whole once is much faster than each field. */
function eachEntry(
  bytes: Buffer,
  oidLength: number,
  visit: (entry: TreeEntry, start: number, end: number) => void,
): void {
  const text = bytes.toString('latin1');
  const hex = bytes.toString('hex');
  for (let start = 0; start < text.length; ) {
    const space = text.indexOf(' ', start);
    const nul = text.indexOf('\0', space);
    if (space < 0 || nul < 0) return;
    const end = nul + 1 + oidLength / 2;
    const raw = text.slice(space + 1, nul);
    const name = /[\x80-\xff]/.test(raw) ? bytes.toString('utf8', space + 1, nul) : raw;
    const mode = text.slice(text[start] === '0' ? start + 1 : start, space);
    visit({ mode, name, oid: hex.slice(2 * (nul + 1), 2 * end) }, start, end);
    start = end;
  }
}

function unreadable(type: string, oid: string): FableError {
  return new FableError(
    'git',
    `The ${type} ${oid} is missing or cannot be read.`,
    'git fsck (or, if it is part of the evidence: git fable fsck --repair)',
  );
}

/** A long walk must not keep every tree that it has seen. */
const MOST_KEPT_ENTRIES = 100_000;

/** Trees and commits over an `ObjectReader`. Each is read once, as long as there is room to keep it. */
export class Objects {
  private readonly commits = new Map<string, Commit>();
  private readonly trees = new Map<string, Promise<Map<string, TreeEntry>>>();

  private keptEntries = 0;
  private readonly reduced = new Map<string, Promise<string>>();

  constructor(readonly reader: ObjectReader) {}

  async commit(oid: string): Promise<Commit> {
    const commit = await this.commitIfAny(oid);
    if (!commit) throw unreadable('commit', oid);
    return commit;
  }

  /** By id or, with the native reader, by a name such as `HEAD`. */
  async commitIfAny(name: string): Promise<Commit | undefined> {
    const commit = this.commits.get(name) ?? (await this.readCommit(name));
    if (commit) this.commits.set(commit.oid, commit);
    return commit;
  }

  /** The commit that an id names, through any tags. */
  async peeled(oid: string): Promise<Commit | undefined> {
    const commit = await this.commitIfAny(oid);
    const tag = commit ? undefined : await this.reader.read(oid, 1_000_000);
    const target = tag?.type === 'tag' ? /^object (\w+)/.exec(tag.bytes.toString('latin1', 0, 100))?.[1] : undefined;
    return target ? this.peeled(target) : commit;
  }

  /** The first line of a commit's message. */
  async subjectOf(oid: string): Promise<string | undefined> {
    const bytes = (await this.reader.read(oid))?.bytes;
    const start = bytes?.indexOf('\n\n') ?? -1;
    return start < 0 ? undefined : /\S.*/.exec(bytes?.toString('utf8', start, start + 2000) ?? '')?.[0].trimEnd();
  }

  private async readCommit(name: string): Promise<Commit | undefined> {
    const object = await this.reader.read(name);
    if (object?.type !== 'commit') return undefined;
    const [treeLine = '', ...lines] = object.bytes.toString('latin1', 0, object.bytes.indexOf('\nauthor ')).split('\n');
    return {
      oid: object.oid,
      tree: treeLine.slice('tree '.length),
      parents: lines.map((line) => line.slice('parent '.length)),
      time: Number(/\ncommitter .*> (\d+)/.exec(object.bytes.toString('latin1', 0, 4000))?.[1] ?? 0),
    };
  }

  tree(oid: string): Promise<Map<string, TreeEntry>> {
    return memo(this.trees, oid, async () => {
      const entries = new Map<string, TreeEntry>();
      const bytes = await this.treeBytes(oid).catch((error: unknown) => {
        // A repair or a fetch may bring it back.
        this.trees.delete(oid);
        throw error;
      });
      eachEntry(bytes, oid.length, (entry) => entries.set(entry.name, entry));
      this.keptEntries += entries.size;
      if (this.keptEntries > MOST_KEPT_ENTRIES) {
        this.trees.clear();
        this.keptEntries = 0;
      }
      return entries;
    });
  }

  async entryAt(tree: string, path: string): Promise<TreeEntry | undefined> {
    let entry: TreeEntry | undefined = { mode: MODE.tree, name: '', oid: tree };
    for (const name of path.split('/')) {
      if (entry?.mode !== MODE.tree) return undefined;
      entry = (await this.tree(entry.oid)).get(name);
    }
    return entry;
  }

  /** The entries of the folder at a path; none where there is no such folder. */
  async folderAt(tree: string, path: string): Promise<TreeEntry[]> {
    const entry = await this.entryAt(tree, path);
    return entry?.mode === MODE.tree ? [...(await this.tree(entry.oid)).values()] : [];
  }

  /** Every file below a folder, a level at a time. The folders below it can be thousands, so they are not kept. */
  async filesBelow(path: string, tree: string): Promise<{ path: string; oid: string }[]> {
    const files: { path: string; oid: string }[] = [];
    let folders = new Map<string, string[]>();
    const add = (parent: string, { mode, name, oid }: TreeEntry): void => {
      if (mode === MODE.tree) memo(folders, oid, () => []).push(`${parent}/${name}`);
      else files.push({ path: `${parent}/${name}`, oid });
    };
    for (const entry of (await this.tree(tree)).values()) add(path, entry);
    while (folders.size > 0) {
      const level = Array.from(folders, ([oid, paths]) => ({ oid, paths }));
      folders = new Map();
      await this.eachEntryOf(level, (entry, { paths }) => {
        for (const parent of paths) add(parent, entry);
      });
    }
    return files;
  }

  /** Visits the entries of some trees, and keeps none of them. */
  eachEntryOf<T extends { oid: string }>(
    trees: readonly T[],
    visit: (entry: TreeEntry, tree: T) => void,
  ): Promise<void> {
    return this.reader.readEach(trees, (object, tree) => {
      if (object?.type !== 'tree') throw unreadable('tree', tree.oid);
      eachEntry(object.bytes, tree.oid.length, (entry) => visit(entry, tree));
    });
  }

  /** A blob's bytes. Of one over `maxBytes`, as many bytes as show that it is: the rest is never held. */
  async blob(oid: string, maxBytes: number): Promise<Buffer> {
    const object = await this.reader.read(oid, maxBytes);
    if (object?.type !== 'blob') throw unreadable('blob', oid);
    return object.size > maxBytes ? Buffer.alloc(maxBytes + 1) : object.bytes;
  }

  /** The id that a tree would have without one of its entries. */
  treeIdWithout(oid: string, name: string): Promise<string> {
    return memo(this.reduced, `${oid} ${name}`, async () => {
      const bytes = await this.treeBytes(oid);
      let id = oid;
      eachEntry(bytes, oid.length, (entry, start, end) => {
        if (entry.name === name && id === oid)
          id = objectId('tree', Buffer.concat([bytes.subarray(0, start), bytes.subarray(end)]), oid.length);
      });
      return id;
    });
  }

  private async treeBytes(oid: string): Promise<Buffer> {
    if (oid === emptyTreeId(oid.length)) return Buffer.alloc(0);
    const object = await this.reader.read(oid);
    if (object?.type !== 'tree') throw unreadable('tree', oid);
    return object.bytes;
  }
}
