import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLCHAINS } from '../../core/toolchains/table.js';
import type { Toolchain } from '../../core/toolchains/toolchain.js';
import { isPresent } from '../../core/util/collections.js';
import { fileNameOf, folderOf } from '../../core/util/source-text.js';
import { realPath } from '../../process/paths.js';
import { textIfAny } from './isolation/manifests.js';

/** What compilers keep in one workspace. Only what they made of other people's packages is ever used as it is. */
export class BuildCaches {
  private readonly projects: { toolchain: Toolchain; manifests: string[] }[];

  constructor(
    private readonly root: string,
    files: readonly string[],
  ) {
    this.projects = TOOLCHAINS.filter(({ buildCache }) => buildCache).map((toolchain) => ({
      toolchain,
      manifests: files.filter((file) => toolchain.projectFile.test(fileNameOf(file))),
    }));
  }

  /** The cache folders that are there now. */
  folders(): string[] {
    return this.projects.flatMap((project) => this.foldersOf(project));
  }

  async dropOwnPackages(): Promise<void> {
    for (const project of this.projects) {
      const { packages, buildCache } = project.toolchain;
      const folders = this.foldersOf(project);
      if (folders.length === 0) continue;
      const nameIn = async (file: string): Promise<string | undefined> =>
        (await packages?.read(fileNameOf(file), textIfAny(join(this.root, file))))?.own;
      // A manifest that does not parse does not build either.
      const names = await Promise.all(project.manifests.map((file) => nameIn(file).catch(() => undefined)));
      const own = names.filter(isPresent);
      for (const path of folders.flatMap((folder) =>
        readdirSync(join(this.root, folder)).map((name) => `${folder}/${name}`),
      ))
        if (buildCache?.isOwn(path, own)) rmSync(join(this.root, path), { recursive: true, force: true });
    }
  }

  private foldersOf({ toolchain, manifests }: (typeof this.projects)[number]): string[] {
    return manifests
      .flatMap((file) => toolchain.buildCache?.folders.map((folder) => folderOf(file) + folder) ?? [])
      .filter(
        (folder) =>
          existsSync(join(this.root, folder)) && realPath(join(this.root, folder)) === join(this.root, folder),
      );
  }
}
