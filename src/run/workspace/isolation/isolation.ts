import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { unique } from '../../../core/util/collections.js';
import { listSome, shellWord } from '../../../core/util/phrases.js';
import type { Environment } from '../../../git/git.js';
import { realPath } from '../../../process/paths.js';
import { isolateCargo } from './cargo.js';
import { redirectedEnvironment } from './environment.js';
import { isolateGo } from './go.js';
import { isolateSearchPaths, linksIn, repoint } from './links.js';
import { checkManifests, textIfAny } from './manifests.js';
import { isolateNode } from './node.js';
import { isolatePrograms } from './programs.js';
import { isolatePython } from './python.js';
import type { Isolator, Measures, Site } from './site.js';
import type { WaysBack } from './ways-back.js';

/** Each sees the environment as those before it left it. */
const ISOLATORS: Isolator[] = [
  isolatePython,
  isolateSearchPaths,
  isolatePrograms,
  isolateNode,
  isolateCargo,
  isolateGo,
  checkManifests,
];

/** By the kind that a line of the escape log starts with. */
const ESCAPES: Record<string, (paths: string) => string> = {
  checkout: (paths) =>
    `loaded ${paths} from your checkout, not from the copy under test. Remove the link or absolute path that leads there`,
  copy: (paths) =>
    `loaded ${paths}, which is an installed copy of this project and not the copy under test. Install the project with pip install -e`,
  unwatched: (command) =>
    `started ${command}, which would import your checkout and not the copy under test. Let the check find python on PATH`,
};

/** Keeps the commands of one workspace away from the user's checkouts, and from what those share with other copies. */
export class Isolation {
  private constructor(
    private readonly site: Site,
    private readonly measures: readonly Measures[],
  ) {}

  static async of(
    ways: WaysBack,
    { setup, commands, installed }: Pick<Site, 'setup' | 'commands' | 'installed'>,
    { withheld = [], keepsInstalled }: { withheld?: readonly string[] | undefined; keepsInstalled: boolean },
  ): Promise<Isolation> {
    const scratch = join(ways.ownFolder, 'isolation');
    for (const folder of keepsInstalled ? [scratch] : [scratch, installed])
      rmSync(folder, { recursive: true, force: true });
    for (const folder of [scratch, installed]) mkdirSync(folder, { recursive: true });
    const env = redirectedEnvironment(ways, withheld);
    const site = { ways, env, setup, commands, scratch, installed, escapeLog: join(scratch, 'escapes') };
    const measures: Measures[] = [];
    for (const isolate of ISOLATORS) {
      measures.push(await isolate(site));
      Object.assign(env, measures.at(-1)?.env);
    }
    return new Isolation(site, measures);
  }

  get env(): Environment {
    return this.site.env;
  }

  /** What commands write to beside the workspace. */
  get ownFolders(): string[] {
    return [this.site.scratch, this.site.installed];
  }

  get scratch(): string {
    return this.site.scratch;
  }

  get checkouts(): readonly string[] {
    return this.site.ways.roots;
  }

  command(command: string): string {
    const { ways } = this.site;
    // Whether a path of the command is quoted is not known, so the new one must need no quotes.
    const canMove = shellWord(ways.workspace) === ways.workspace;
    const moved = canMove ? ways.movedInText(command, (within) => ways.isTracked(within)) : command;
    return this.measures.reduce((text, each) => each.command?.(text) ?? text, moved);
  }

  hasInstalled(): boolean {
    return this.measures.some((each) => each.hasInstalled?.());
  }

  /** Points the tree's links, and the links among its packages, at the workspace. Returns those of the tree that changed. */
  repointLinks(links: readonly string[]): string[] {
    const { ways } = this.site;
    for (const manifest of ways.files.filter((file) => basename(file) === 'package.json')) {
      const packages = join(ways.workspace, manifest, '../node_modules');
      // A folder that is itself a link is someone else's, and is never written to.
      if (realPath(packages) !== packages) continue;
      for (const link of linksIn(packages)) repoint(ways, join(packages, link));
    }
    return links.filter((link) => repoint(ways, join(ways.workspace, link)));
  }

  /** Why what ran since the last call proves nothing, as the rest of a sentence that starts with "it". */
  takeEscape(): string | undefined {
    const { escapeLog, ways } = this.site;
    const loads = this.measures.flatMap((each) => each.takeLoads?.() ?? []).map((path) => `checkout\t${path}`);
    const lines = unique([...textIfAny(escapeLog).split('\n'), ...loads]).map((line) => line.split('\t'));
    rmSync(escapeLog, { force: true });
    const logged = Object.entries(ESCAPES).flatMap(([kind, explain]) => {
      const paths = lines
        .filter((line) => line[0] === kind)
        .map(([, path = '']) => (kind === 'checkout' && ways.withinCheckout(path)) || path);
      return paths.length > 0 ? [explain(listSome(paths))] : [];
    });
    return [...this.measures.flatMap((each) => each.escape ?? []), ...logged][0];
  }
}
