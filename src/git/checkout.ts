import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ChangedFile } from '../core/model/change.js';
import { messageOf } from '../core/model/errors.js';
import { zeroIdLike } from '../core/model/target.js';
import { digestOf } from '../core/util/digest.js';
import { unlock } from '../process/remove-folder.js';
import { detachedEnvironment } from './environment.js';
import { Git, withConfig } from './git.js';
import type { Ref } from './object-reader.js';
import { MODE, type TreeEntry } from './objects.js';
import { Repo, using } from './repo.js';
import { copyIndex, THOROUGH } from './snapshot.js';

/** The whole tree, as it is stored, whatever the user's own checkout is set to. */
const PLAIN_CHECKOUT = {
  ...THOROUGH,
  'core.sparseCheckout': 'false',
  'index.sparse': 'false',
  'core.autocrlf': 'false',
  // A workspace's paths are longer than the checkout's, which Windows would refuse.
  'core.longpaths': 'true',
  'submodule.recurse': 'false',
};

/** Every file of a tree. Each one's name is its whole path. */
export async function listFiles(git: Git, tree: string): Promise<TreeEntry[]> {
  return (await git.fields(['ls-tree', '-r', '-z', '--full-tree', tree])).map((line) => {
    const tab = line.indexOf('\t');
    const [mode = '', , oid = ''] = line.slice(0, tab).split(' ');
    return { mode, oid, name: line.slice(tab + 1) };
  });
}

/** Writes the tree that is `base` with some files laid over it. */
export async function overlayTree(repo: Repo, base: string, files: readonly ChangedFile[]): Promise<string> {
  if (files.length === 0) return base;
  const git = repo.git.with({ GIT_INDEX_FILE: join(mkdtempSync(join(repo.scratch(), 'index-')), 'index') });
  const lines = files.map(({ path, now }) => `${now?.mode ?? 0} ${now?.oid ?? zeroIdLike(base)}\t${path}\0`);
  await git.bytes(withConfig(PLAIN_CHECKOUT, 'read-tree', base));
  await git.bytes(withConfig(PLAIN_CHECKOUT, 'update-index', '-z', '--replace', '--index-info'), lines);
  return git.text(withConfig(PLAIN_CHECKOUT, 'write-tree'));
}

export async function writeBlob(repo: Repo, bytes: Buffer): Promise<NonNullable<ChangedFile['now']>> {
  const oid = await repo.git.bytes(['hash-object', '-w', '--no-filters', '--stdin'], bytes);
  return { mode: MODE.file, oid: oid.toString().trim() };
}

/** All that decides how a tree's blobs are written as files. */
async function conversionKey(repo: Repo, files: readonly TreeEntry[]): Promise<string> {
  const { git, places } = repo;
  const [settings, usersFile] = await Promise.all([
    git.textIfAny(['config', '-z', '--get-regexp', '^(filter|lfs)\\.|^core\\.(eol|symlinks)$']),
    git.textIfAny(['config', '--type=path', 'core.attributesFile']),
  ]);
  const outside = [
    join(places.commonDir, 'info/attributes'),
    usersFile ?? join(git.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/attributes'),
  ];
  return digestOf([
    settings,
    git.env.GIT_LFS_SKIP_SMUDGE,
    outside.map((path) => existsSync(path) && readFileSync(path, 'latin1')),
    files.filter(({ name }) => /(?:^|\/)\.(?:gitattributes|lfsconfig)$/.test(name)),
  ]);
}

const excluding = (patterns: readonly string[]): string[] => patterns.map((pattern) => `--exclude=${pattern}`);

function isSameFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => (existsSync(path) ? lstatSync(path) : undefined));
  if (!a?.isFile() || a.mode !== b?.mode || a.size !== b.size) return false;
  return readFileSync(paths[0]).equals(readFileSync(paths[1]));
}

/**
 * A second checkout of a repository, with an index of its own. It is not one of the repository's worktrees,
 * so nothing done in it can move the user's branches or shows in `git worktree list`.
 */
export class Checkout {
  private readonly git: Git;

  constructor(
    private readonly repo: Repo,
    readonly root: string,
    private readonly indexPath: string,
  ) {
    mkdirSync(root, { recursive: true });
    rmSync(`${indexPath}.lock`, { force: true });
    this.git = repo.git.in(root).with({ GIT_DIR: repo.places.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: indexPath });
  }

  /** Makes the folder hold exactly a tree, and untracked files that match `kept` (gitignore patterns). */
  reset(tree: string, kept: readonly string[]): Promise<void> {
    return this.unlocking(() => this.resetOnce(tree, kept));
  }

  /** A run may have left a folder read-only. */
  private async unlocking(work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!/Permission denied|EACCES/.test(messageOf(error))) throw error;
      unlock(this.root);
      await work();
    }
  }

  private async resetOnce(tree: string, kept: readonly string[]): Promise<void> {
    rmSync(join(this.root, '.git'), { recursive: true, force: true });
    // A .gitattributes that a run left would change how the files are written.
    if (existsSync(this.indexPath)) await this.clean(kept);
    await this.git.stoppable().bytes(withConfig(PLAIN_CHECKOUT, 'read-tree', '--reset', '-u', tree));
    await this.clean(kept);
  }

  /**
   * git rewrites a file only when its blob changes, though attributes and filters decide its bytes too.
   * This forgets the files that might be written differently now, so that the next `reset` writes them again.
   */
  async dropOutdatedFiles(files: readonly TreeEntry[]): Promise<void> {
    const keyPath = `${this.indexPath}-conversions`;
    const key = await conversionKey(this.repo, files);
    if (!existsSync(this.indexPath)) return writeFileSync(keyPath, key);
    const isSame = existsSync(keyPath) && readFileSync(keyPath, 'utf8') === key;
    // What a filter's program does can change unseen. Git LFS writes exactly the content that its pointer names.
    const paths = isSame ? [':(exclude,attr:!filter)', ':(exclude,attr:filter=lfs)'] : [];
    const outdated = await this.git.bytes(withConfig(PLAIN_CHECKOUT, 'ls-files', '-z', '--', '.', ...paths));
    if (outdated.length > 0)
      await this.git.bytes(withConfig(PLAIN_CHECKOUT, 'update-index', '-z', '--force-remove', '--stdin'), outdated);
    writeFileSync(keyPath, key);
  }

  /** Removes the untracked files that do not match `kept`. */
  async clean(kept: readonly string[]): Promise<void> {
    await this.unlocking(() => this.run('clean', '-ffdxq', ...excluding(kept)));
  }

  /** Those of some paths for which one of some attributes is set, other than to `lf`. */
  async havingAttributes(paths: readonly string[], attributes: readonly string[]): Promise<Set<string>> {
    const asked = withConfig(PLAIN_CHECKOUT, 'check-attr', '-z', '--stdin', ...attributes);
    const fields = (
      await this.git.bytes(
        asked,
        paths.map((path) => `${path}\0`),
      )
    )
      .toString()
      .split('\0');
    const isSet = (value = 'unset'): boolean => !['unspecified', 'unset', 'lf'].includes(value);
    return new Set(fields.filter((_, at) => at % 3 === 0 && isSet(fields[at + 2])));
  }

  /** Tells the folder's throw-away repository of files that git did not write. */
  async stageInAttached(paths: readonly string[]): Promise<void> {
    const own = join(this.root, '.git');
    await Git.at(this.root, { ...detachedEnvironment(), GIT_DIR: own, GIT_WORK_TREE: this.root }).bytes(
      withConfig(PLAIN_CHECKOUT, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'),
      paths.map((path) => `${path}\0`),
    );
  }

  /** Fills each submodule from the user's copy of it. Returns those that the user has not checked out. */
  async fillSubmodules(files: readonly TreeEntry[]): Promise<string[]> {
    const absent: string[] = [];
    for (const { name: path, oid } of files.filter(({ mode }) => mode === MODE.submodule)) {
      const [source, target] = [join(this.repo.places.root ?? '', path), join(this.root, path)];
      rmSync(target, { recursive: true, force: true });
      mkdirSync(target, { recursive: true });
      const nested =
        this.repo.places.root && existsSync(join(source, '.git'))
          ? await Repo.find(source, detachedEnvironment())
          : undefined;
      const fill = async (from: Repo): Promise<string[]> => {
        if (from.places.root !== realpathSync.native(source) || !(await from.objects.reader.read(oid, 0)))
          return [path];
        const checkout = new Checkout(from, target, join(from.scratch(), 'index'));
        await checkout.reset(oid, []);
        return (await checkout.fillSubmodules(await listFiles(from.git, oid))).map((inner) => `${path}/${inner}`);
      };
      absent.push(...(nested ? await using(nested, fill) : [path]));
    }
    return absent;
  }

  /** Gives the folder a throw-away repository that borrows the user's objects, for tests that ask git about themselves. */
  attachRepository(head: string | undefined, refs: readonly Ref[]): void {
    const { objectsDir, commonDir, oidLength, shallow } = this.repo.places;
    const path = (name: string): string => join(this.root, '.git', name);
    for (const folder of ['objects/info', 'refs']) mkdirSync(path(folder), { recursive: true });
    const format =
      oidLength === 64
        ? 'repositoryformatversion = 1\n[extensions]\nobjectformat = sha256'
        : 'repositoryformatversion = 0';
    writeFileSync(path('config'), `[core]\nbare = false\nautocrlf = false\n${format}\n`);
    writeFileSync(path('HEAD'), `${head ?? 'ref: refs/heads/unborn'}\n`);
    writeFileSync(path('objects/info/alternates'), `${objectsDir}\n`);
    writeFileSync(path('packed-refs'), refs.map(({ name, oid }) => `${oid} ${name}\n`).join(''));
    if (shallow) copyFileSync(join(commonDir, 'shallow'), path('shallow'));
    copyIndex(this.indexPath, path('index'));
  }

  /** The files of the tree that have been edited or deleted. */
  async changedFiles(): Promise<string[]> {
    const listed = await this.run('ls-files', '-z', '--modified', '--deduplicate');
    if (listed.length === 0) return [];
    // git also lists a file that it would merely store differently now, such as one committed with CRLF.
    const originals = mkdtempSync(join(this.repo.scratch(), 'originals-'));
    await this.git.attempt(
      withConfig(PLAIN_CHECKOUT, 'checkout-index', '-z', '--stdin', `--prefix=${originals}/`),
      listed.map((path) => `${path}\0`),
    );
    return listed.filter((path) => !isSameFile(join(this.root, path), join(originals, path)));
  }

  /** What is in the folder and not in the tree, apart from `kept`. A new folder stands for all that it holds. */
  untrackedFiles(kept: readonly string[] = []): Promise<string[]> {
    return this.run('ls-files', '-z', '--others', '--directory', '--no-empty-directory', ...excluding(kept));
  }

  /** The untracked files and folders that match `kept`. */
  async keptFiles(kept: readonly string[]): Promise<string[]> {
    if (kept.length === 0) return [];
    const listed = await this.run('ls-files', '-z', '--others', '--ignored', '--directory', ...excluding(kept));
    // git also lists a new folder that holds nothing else.
    return listed
      .filter((path, at) => !(path.endsWith('/') && listed[at + 1]?.startsWith(path)))
      .map((path) => path.replace(/\/$/, ''));
  }

  private run(...args: string[]): Promise<string[]> {
    return this.git.fields(withConfig(PLAIN_CHECKOUT, ...args));
  }
}
