import { tmpdir } from 'node:os';
import { nameOfPaths } from '../../core/model/change.js';
import { messageOf } from '../../core/model/errors.js';
import type { Policy } from '../../core/model/policy.js';
import type { Repo } from '../../git/repo.js';
import { fullDisk, fullDiskError } from '../../process/disk-space.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import type { Watcher } from '../watcher.js';
import type { Use } from './commands.js';
import type { Contents, FileEntry } from './contents.js';
import { filesOf, nameOfContents, treeOf } from './contents.js';
import type { IgnoredFile } from './ignored-files.js';
import { type Role, type SetupFailure, Workspace } from './workspace.js';

export interface Place extends Role, Contents {
  use: Use;
}

interface Member {
  workspace: Workspace;
  /** The name of the contents that it was last prepared for, and how that ended. */
  tree?: string;
  failure?: SetupFailure | undefined;
  state: 'free' | 'taken' | 'running';
}

/** Stands for the contents of a workspace that has been patched since it was prepared. */
const PATCHED = 'patched';

const roleName = ({ where, paths = [], purpose }: Role): string => `${purpose ?? where} ${nameOfPaths(paths)}`;

const isDonor = ({ where, purpose }: Role): boolean => where === 'target' && purpose !== 'services';

/** The workspaces of one `verify`. A command has one to itself for as long as it runs. */
export class WorkspacePool {
  private readonly members: Member[] = [];
  /** Workspaces are prepared one at a time, so that the second can copy what the first installed. */
  private preparing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly repo: Repo,
    private readonly policy: Policy,
    private readonly watcher: Watcher,
    private readonly sandbox: Sandbox,
    private readonly options: { fresh: boolean; ignoredFiles: readonly IgnoredFile[]; onOpen(root: string): void },
  ) {}

  async use<T>(
    place: Place,
    work: (workspace: Workspace, failure: SetupFailure | undefined) => Promise<T>,
  ): Promise<T> {
    const patch = place.use.fast?.patches ? await this.patchFor(place) : undefined;
    const member = patch?.member ?? this.take(place);
    member.workspace.use = place.use;
    try {
      if (patch) {
        Object.assign(member, { tree: PATCHED, state: 'taken' });
        await member.workspace.patch(patch.files, place);
      } else if (
        member.tree !== nameOfContents(place) ||
        place.purpose === 'setup' ||
        !(member.failure || member.workspace.hasItsDependencies)
      ) {
        const prepared = this.preparing.then(() => this.prepare(member, place));
        this.preparing = prepared.catch(() => undefined);
        await prepared;
      }
      // Another workspace may be copying from this one.
      for (let last: unknown; last !== this.preparing; ) {
        last = this.preparing;
        await last;
      }
      member.state = 'running';
      return await work(member.workspace, member.failure);
    } catch (error) {
      // git says only that it could not write a file.
      const full = fullDisk([member.workspace.root, tmpdir()], messageOf(error));
      throw full ? fullDiskError(full) : error;
    } finally {
      member.state = 'free';
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.members.splice(0).map(({ workspace }) => workspace.close()));
  }

  /** A workspace that needs only some files written. The target's serves the base too, where their dependencies are the same. */
  private async patchFor(place: Place): Promise<{ member: Member; files: FileEntry[] } | undefined> {
    const files = await filesOf(this.repo, place, place.paths);
    for (const member of this.members) {
      const { state, tree, failure, workspace } = member;
      const fits = roleName({ ...workspace.role, where: place.where }) === roleName(place);
      if (fits && state === 'free' && tree && !failure && (await workspace.canPatch(files))) return { member, files };
    }
    return undefined;
  }

  private take(place: Place): Member {
    const free = this.members.filter(
      ({ state, workspace }) => state === 'free' && roleName(workspace.role) === roleName(place),
    );
    let member = free.find(({ tree }) => tree === nameOfContents(place)) ?? free[0];
    if (!member) {
      member = {
        workspace: new Workspace(this.repo, this.policy, place, this.watcher, this.options.ignoredFiles, this.sandbox),
        state: 'free',
      };
      this.members.push(member);
      this.options.onOpen(member.workspace.root);
    }
    member.state = 'taken';
    return member;
  }

  private async prepare(member: Member, place: Place): Promise<void> {
    const others = this.members.filter((other) => other !== member && other.tree !== undefined);
    // A setup that has failed on these very files is not tried again.
    const failed = others.find(
      ({ tree, failure, workspace }) =>
        failure && tree === nameOfContents(place) && roleName(workspace.role) === roleName(place),
    );
    const donors = others.filter(
      ({ state, failure, workspace }) =>
        place.purpose !== 'setup' && state !== 'running' && !failure && isDonor(workspace.role),
    );
    const fresh = place.purpose === 'setup' || (this.options.fresh && member.tree === undefined);
    member.tree = undefined;
    member.failure =
      failed?.failure ??
      (await member.workspace.prepare(
        await treeOf(this.repo, place, place.paths),
        fresh,
        donors.map(({ workspace }) => workspace),
      ));
    member.tree = nameOfContents(place);
  }
}
