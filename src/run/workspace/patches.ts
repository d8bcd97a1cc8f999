import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { unique } from '../../core/util/collections.js';
import { LIMITS } from '../../core/util/limits.js';
import { foldersAbove } from '../../core/util/source-text.js';
import type { Checkout } from '../../git/checkout.js';
import { MODE, objectId } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { entriesOf, realPath } from '../../process/paths.js';
import { removeFolder } from '../../process/remove-folder.js';
import { refuseLinkOut } from '../../process/write-file.js';
import type { FileEntry } from './contents.js';
import { differences, isPlainFile } from './contents.js';

/** git may write such a file otherwise than it is stored. */
const CONVERSIONS = ['eol', 'filter', 'ident', 'working-tree-encoding'];

/** Writes the few files in which experiments differ straight into a workspace, which takes no git process. */
export class Patches {
  private readonly isConverted = new Map<string, boolean>();
  /** The files that the workspace has now. */
  private files: readonly FileEntry[];

  constructor(
    private readonly repo: Repo,
    private readonly checkout: Checkout,
    /** The files that git has put there. */
    private readonly original: readonly FileEntry[],
  ) {
    this.files = original;
  }

  /** How the workspace differs from what git has put there. */
  get all(): ReturnType<typeof differences> {
    return differences(this.original, this.files);
  }

  async canWrite(files: readonly FileEntry[]): Promise<boolean> {
    const changes = differences(this.files, files);
    if (!changes.every(({ was, now }) => [was, now].every((file) => !file || isPlainFile(file)))) return false;
    const unknown = changes.map(({ path }) => path).filter((path) => !this.isConverted.has(path));
    const converted = unknown.length > 0 ? await this.checkout.havingAttributes(unknown, CONVERSIONS) : undefined;
    for (const path of unknown) this.isConverted.set(path, converted?.has(path) === true);
    return !changes.some(({ path }) => this.isConverted.get(path));
  }

  /** It gives what has changed. */
  async write(files: readonly FileEntry[]): Promise<ReturnType<typeof differences>> {
    const { root } = this.checkout;
    const changes = differences(this.files, files);
    this.files = files;
    const gone = this.all.filter(({ now }) => !now);
    for (const { path } of [...changes, ...gone]) this.remove(path);
    // Python would import an empty folder as a package.
    const emptied = changes.flatMap(({ path, now }) => (now ? [] : foldersAbove(path)));
    const folders = new Set(emptied.length > 0 ? files.flatMap(({ name }) => foldersAbove(name)) : []);
    for (const folder of unique(emptied)
      .filter((each) => !folders.has(each))
      .sort()
      .reverse())
      this.removeIfEmpty(folder);
    for (const { path, now } of changes) {
      if (!now) continue;
      const bytes = now.bytes ?? (await this.repo.objects.blob(now.oid, LIMITS.artifactBytes));
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), bytes, { mode: now.mode === MODE.file ? 0o666 : 0o777, flag: 'wx' });
    }
    return changes;
  }

  /** Whether a file that git did not write is still as it was written. */
  isIntact({ name, oid }: FileEntry): boolean {
    const path = join(this.checkout.root, name);
    return (
      lstatSync(path, { throwIfNoEntry: false })?.isFile() === true &&
      objectId('blob', readFileSync(path), oid.length) === oid
    );
  }

  /** What a language has compiled of the file goes too: Python takes an edit within the same second for none. */
  private remove(path: string): void {
    const { root } = this.checkout;
    const place = join(root, path);
    refuseLinkOut(root, dirname(place));
    if (lstatSync(dirname(place), { throwIfNoEntry: false })?.isFile()) return;
    rmSync(place, { force: true, recursive: true });
    const compiled = join(dirname(place), BYTECODE);
    for (const { name } of realPath(compiled) === compiled ? entriesOf(compiled) : [])
      if (name.startsWith(`${parse(path).name}.`)) rmSync(join(compiled, name), { force: true, recursive: true });
  }

  private removeIfEmpty(folder: string): void {
    const place = join(this.checkout.root, folder);
    if (realPath(place) === place && entriesOf(place).every(({ name }) => name === BYTECODE)) removeFolder(place);
  }
}

/** It stays between experiments, so that only what they alter is compiled again. */
export const BYTECODE = '__pycache__';
