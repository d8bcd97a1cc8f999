import { existsSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { badInput, FableError } from '../core/model/errors.js';
import { removeFolder } from '../process/remove-folder.js';
import { makeTemporaryFolder } from '../process/temporary-folders.js';
import { type Remotes, readRemotes, readSettings, type Settings } from './config.js';
import { type Environment, Git, gitFailure } from './git.js';
import type { History } from './history.js';
import { nativeHistory } from './native-history.js';
import { NativeReader } from './native-reader.js';
import { Objects } from './objects.js';

const LOCATE = [
  'rev-parse',
  '--path-format=absolute',
  '--show-object-format',
  '--is-shallow-repository',
  '--git-common-dir',
  ...['--git-path', 'index', '--git-path', 'objects'],
  '--absolute-git-dir',
  '--is-inside-work-tree',
  '--show-cdup',
];

/** A list of object folders, as GIT_ALTERNATE_OBJECT_DIRECTORIES spells it. */
function alternates(env: Environment, directory: string): string {
  const quoted = directory.includes(delimiter) ? JSON.stringify(directory) : directory;
  return [quoted, env.GIT_ALTERNATE_OBJECT_DIRECTORIES].filter(Boolean).join(delimiter);
}

interface Places {
  /** The checkout's root; undefined in a bare repository. */
  root: string | undefined;
  gitDir: string;
  commonDir: string;
  indexPath: string;
  objectsDir: string;
  oidLength: number;
  shallow: boolean;
}

/** One repository for the length of one command. */
export class Repo {
  objects: Objects;
  /** It is deleted when the command ends, so nothing is cached for it. */
  isTemporary = false;
  readonly history: History;
  private readonly readers: NativeReader[] = [];
  private settings: Promise<Settings> | undefined;
  private knownRemotes: Promise<Remotes> | undefined;
  private scratchDir: string | undefined;
  private scratchWriter: Git | undefined;

  private constructor(
    readonly git: Git,
    readonly places: Places,
    /** Replaces git if there is no git program. */
    private readonly standIn?: { objects: Objects; history: History },
  ) {
    this.objects = standIn?.objects ?? this.objectsThrough(git);
    this.history = standIn?.history ?? nativeHistory(git);
  }

  /** A bare repository that is only read, and only through these. Judging a commit with its refs given starts no git. */
  static withoutGit(gitDir: string, objects: Objects, history: History): Repo {
    const places = {
      root: undefined,
      gitDir,
      commonDir: gitDir,
      indexPath: '',
      objectsDir: join(gitDir, 'objects'),
      oidLength: 40,
      shallow: false,
    };
    return new Repo(Git.at(gitDir), places, { objects, history });
  }

  static async find(cwd: string, env: Environment = process.env): Promise<Repo | undefined> {
    if (!existsSync(cwd)) throw badInput(`The folder ${cwd} does not exist.`, 'name one that does');
    const found = await Git.at(cwd, env).attempt(LOCATE);
    if (!found.ok && /not a git repository \(or any/.test(found.stderr)) return undefined;
    if (!found.ok) throw gitFailure(LOCATE, found.stderr);
    const [format, shallow, commonDir = '', indexPath = '', objectsDir = '', gitDir = '', inside, up = ''] =
      found.stdout.toString().split('\n');
    const root = inside === 'true' ? resolve(realpathSync.native(cwd), up) : undefined;
    // Hooks get these as relative paths, which would not survive the move to the root.
    const pinned: Environment = {
      ...((env.GIT_DIR || env.GIT_WORK_TREE) && { GIT_DIR: gitDir, GIT_WORK_TREE: root }),
      ...(env.GIT_INDEX_FILE && { GIT_INDEX_FILE: indexPath }),
    };
    const oidLength = format === 'sha256' ? 64 : 40;
    const git = Git.at(root ?? cwd, { ...env, ...pinned });
    return new Repo(git, { root, gitDir, commonDir, indexPath, objectsDir, oidLength, shallow: shallow === 'true' });
  }

  static async open(cwd: string, env?: Environment): Promise<Repo> {
    const repo = await Repo.find(cwd, env);
    if (!repo) throw new FableError('no-repository', 'This folder is not in a git repository.', 'git fable init');
    return repo;
  }

  get hasGit(): boolean {
    return this.standIn === undefined;
  }

  get root(): string {
    if (this.places.root !== undefined) return this.places.root;
    throw new FableError(
      'no-repository',
      'There is no checkout here: this is a bare repository or a .git folder.',
      'run the command in a checkout, or judge a commit with: git fable check --commit <rev>',
    );
  }

  /** A private folder that goes when the repository is closed. */
  scratch(): string {
    this.scratchDir ??= makeTemporaryFolder();
    return this.scratchDir;
  }

  /**
   * A git whose new objects go to the scratch folder, where `objects` reads them too.
   * `this.git` never sees that folder, or it would skip writing an object that is about to vanish.
   */
  scratchGit(): Git {
    if (!this.scratchWriter) {
      const directory = mkdtempSync(join(this.scratch(), 'objects-'));
      const { git } = this;
      this.objects = this.objectsThrough(
        git.with({ GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates(git.env, directory) }),
      );
      this.scratchWriter = git.with({
        GIT_OBJECT_DIRECTORY: directory,
        GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates(git.env, this.places.objectsDir),
      });
    }
    return this.scratchWriter;
  }

  /** A git that can read all that `objects` can, such as the snapshot of a `check`. */
  get readingGit(): Git {
    return this.scratchWriter ?? this.git;
  }

  /** Every value of a setting, as it was when the first was asked for. */
  async configs(key: string): Promise<string[]> {
    this.settings ??= readSettings(this.git);
    return (await this.settings)(key);
  }

  async config(key: string): Promise<string | undefined> {
    return (await this.configs(key)).at(-1);
  }

  /** The lines `remote.<name>.fetch <refspec>`. */
  async fetchRefspecs(): Promise<string> {
    return (
      (this.standIn ? undefined : await this.git.textIfAny(['config', '--get-regexp', '^remote\\..*\\.fetch$'])) ?? ''
    );
  }

  /** The remotes by name, as they were when they were first asked for. */
  remotes(): Promise<Remotes> {
    this.knownRemotes ??= readRemotes(this.git);
    return this.knownRemotes;
  }

  async remoteNames(): Promise<string[]> {
    return this.standIn ? ['origin'] : [...(await this.remotes()).keys()];
  }

  /** What an unfinished merge is bringing in. Git keeps this in a file whatever its ref format. */
  mergeHeads(): string[] {
    const path = join(this.places.gitDir, 'MERGE_HEAD');
    return (existsSync(path) && readFileSync(path, 'utf8').match(/^[0-9a-f]{40,64}$/gm)) || [];
  }

  async currentBranch(): Promise<string | undefined> {
    return (await this.git.textIfAny(['symbolic-ref', '--quiet', 'HEAD']))?.replace(/^refs\/heads\//, '');
  }

  async close(): Promise<void> {
    await Promise.all(this.readers.map((reader) => reader.close()));
    if (this.scratchDir) removeFolder(this.scratchDir);
  }

  private objectsThrough(git: Git): Objects {
    const reader = new NativeReader(git);
    this.readers.push(reader);
    return new Objects(reader);
  }
}

export async function using<T>(repo: Repo, work: (repo: Repo) => Promise<T>): Promise<T> {
  try {
    return await work(repo);
  } finally {
    await repo.close();
  }
}
