import type { Checkout } from '../../git/checkout.js';
import type { Repo } from '../../git/repo.js';
import type { FileEntry } from './contents.js';
import { FileWatch } from './file-watch.js';
import { ignorePattern } from './leftovers.js';
import { BYTECODE, Patches } from './patches.js';
/** git reads this whenever it looks at a repository. */
export const GIT_HEAD = '.git/HEAD';

/** A workspace's experiments since git last reset it. Each finds it as clean, at the cost of only what differs. */
export class Series {
  readonly watch: FileWatch;
  readonly patches: Patches;
  /** The files that the last run may have changed. Undefined if it was not watched. */
  private suspects: string[] | undefined = [];

  constructor(
    repo: Repo,
    private readonly checkout: Checkout,
    files: readonly FileEntry[],
    scratch: string,
  ) {
    this.watch = new FileWatch(checkout.root, scratch);
    this.patches = new Patches(repo, checkout, files);
  }

  /** Whether the files are still as they were written. */
  get isSound(): boolean {
    return this.suspects?.length === 0 && !this.watch.hasOtherFolders;
  }

  /** Any other command than an experiment's may do anything. */
  noteUnwatchedRun(): void {
    this.suspects = undefined;
  }

  async watching<T>(files: readonly FileEntry[], run: () => Promise<T>): Promise<T> {
    this.suspects = undefined;
    this.watch.arm([...files.map(({ name }) => name), GIT_HEAD]);
    const result = await run();
    this.suspects = this.watch.look();
    return result;
  }

  /** Removes what the last run has made, but for what matches `kept`. */
  async clean(kept: readonly string[], isNeeded: boolean): Promise<void> {
    const added = this.patches.all.flatMap(({ path, was }) => (was ? [] : [ignorePattern(path)]));
    if (isNeeded || this.watch.hasLitter) await this.checkout.clean([...kept, ...added, `${BYTECODE}/`]);
    this.watch.hasLitter = false;
  }

  /** The files that the last run has edited or deleted. */
  async changedFiles(): Promise<string[]> {
    if (this.isSound) return [];
    const patched = new Map(this.patches.all.map(({ path, now }) => [path, now]));
    return [
      ...(await this.checkout.changedFiles()).filter((path) => !patched.has(path)),
      ...[...patched].flatMap(([path, file]) => (!file || this.patches.isIntact(file) ? [] : [path])),
    ];
  }
}
