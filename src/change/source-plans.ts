import type { SourceGaps } from '../core/model/change.js';
import type { Plan } from '../core/model/plan.js';
import type { Source } from '../core/model/policy.js';
import type { PlanProblem } from '../core/plan/parse.js';
import { memo } from '../core/util/collections.js';
import { canonicalJson } from '../core/util/digest.js';
import { globMatcher } from '../core/util/globs.js';
import { LIMITS } from '../core/util/limits.js';
import { MODE } from '../git/objects.js';
import type { Repo } from '../git/repo.js';

export interface Scan {
  plan: Plan;
  problems: PlanProblem[];
  /** The lines that look like part of a scenario, and are in none. */
  unread?: number[];
}

/** A link has no `oid`, because it is not followed. */
type Found = { path: string; oid?: string }[];

/** Finds and reads the files that `sources` names. What two trees share is walked and parsed once. */
export class SourcePlans {
  private readonly sources = new Map<string, Source>();
  private readonly walks = new Map<string, Promise<Found>>();
  private readonly scans = new Map<string, Promise<Scan>>();

  constructor(private readonly repo: Repo) {}

  get isEmpty(): boolean {
    return this.sources.size === 0;
  }

  /** The sources apply to every tree, so that naming a spec that has landed opens none of its scenarios. */
  add(sources: readonly Source[] = []): void {
    for (const source of sources) this.sources.set(canonicalJson(source), source);
  }

  covers(path: string): boolean {
    return globMatcher([...this.sources.values()].map((source) => source.path))(path);
  }

  /** What the sources name in a tree and was not read. Files that differ from the base's come first. */
  async gapsOf(tree: string, baseTree: string | undefined): Promise<SourceGaps> {
    const [{ files, links, idleGlobs }, atBase] = await Promise.all([
      this.find(tree),
      baseTree ? this.find(baseTree) : undefined,
    ]);
    const isOld = (path: string): number => Number(atBase?.files.get(path) === files.get(path));
    const scans = (await Promise.all(files.values())).sort((a, b) => isOld(a.plan.path) - isOld(b.plan.path));
    return {
      idleGlobs,
      links,
      emptyFiles: scans.filter(({ plan }) => plan.lines.length === 0).map(({ plan }) => plan.path),
      unreadText: scans.flatMap(({ plan, unread = [] }) =>
        plan.lines.length > 0 && unread.length > 0 ? [{ path: plan.path, lines: unread }] : [],
      ),
    };
  }

  private async find(
    tree: string,
  ): Promise<{ files: Map<string, Promise<Scan>>; links: string[]; idleGlobs: string[] }> {
    const files = new Map<string, Promise<Scan>>();
    const [links, idleGlobs] = [new Set<string>(), new Set<string>()];
    for (const { path: glob, format } of this.sources.values()) {
      const folder = /^(?:\.\/)?((?:[^*?{}[\]()!/]+\/)*)/.exec(glob)?.[1] ?? '';
      const start = folder
        ? await this.repo.objects.entryAt(tree, folder.slice(0, -1))
        : { mode: MODE.tree, oid: tree };
      const found = start?.mode === MODE.tree ? await this.walk(start.oid, folder, glob, globMatcher([glob])) : [];
      if (found.length === 0) idleGlobs.add(glob);
      for (const { path, oid } of found) {
        if (oid === undefined) links.add(path);
        else if (!files.has(path)) files.set(path, this.scan(path, oid, format));
      }
    }
    return { files, links: [...links], idleGlobs: [...idleGlobs] };
  }

  async scansOf(tree: string): Promise<Scan[]> {
    const { files } = await this.find(tree);
    // A change's spec and the one that it is merged into can hold the same scenario. It is one promise.
    const seen = new Set<string>();
    const scans = (await Promise.all(files.values())).map(({ plan, problems }) => {
      const criteria = plan.lines.filter(({ hash }) => !seen.has(hash) && seen.add(hash));
      return { plan: criteria.length === plan.lines.length ? plan : { ...plan, lines: criteria }, problems };
    });
    return scans.filter(({ plan, problems }) => plan.lines.length + problems.length > 0);
  }

  private walk(tree: string, prefix: string, glob: string, matches: (path: string) => boolean): Promise<Found> {
    const read = async (): Promise<Found> => {
      const goesDeeper = /\*\*|\/$/.test(glob) || prefix.split('/').length < glob.split('/').length;
      const found = [...(await this.repo.objects.tree(tree)).values()].map(
        ({ mode, name, oid }): Found | Promise<Found> => {
          if (mode === MODE.tree)
            return goesDeeper && name !== 'node_modules' ? this.walk(oid, `${prefix}${name}/`, glob, matches) : [];
          const path = prefix + name;
          if (mode.startsWith('100')) return matches(path) ? [{ path, oid }] : [];
          // A link or a submodule inside a folder of specs may well be a folder of them.
          const mayHoldSpecs = goesDeeper && !glob.startsWith('*') && prefix !== '' && !name.includes('.');
          return matches(path) || mayHoldSpecs ? [{ path }] : [];
        },
      );
      return (await Promise.all(found)).flat();
    };
    return memo(this.walks, `${tree} ${prefix} ${glob}`, read);
  }

  private scan(path: string, oid: string, format: Source['format']): Promise<Scan> {
    return memo(this.scans, `${oid} ${path}`, async () =>
      (await import('../core/specs/read.js')).scanSource(
        path,
        await this.repo.objects.blob(oid, LIMITS.planBytes),
        format,
      ),
    );
  }
}
