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
}

type Found = { path: string; oid: string }[];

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

  async scansOf(tree: string): Promise<Scan[]> {
    const files = new Map<string, Promise<Scan>>();
    for (const { path: glob, format } of this.sources.values()) {
      const folder = /^(?:\.\/)?((?:[^*?{}[\]()!/]+\/)*)/.exec(glob)?.[1] ?? '';
      const start = folder
        ? await this.repo.objects.entryAt(tree, folder.slice(0, -1))
        : { mode: MODE.tree, oid: tree };
      const found = start?.mode === MODE.tree ? await this.walk(start.oid, folder, glob, globMatcher([glob])) : [];
      for (const { path, oid } of found) if (!files.has(path)) files.set(path, this.scan(path, oid, format));
    }
    // A change's spec and the one that it is merged into can hold the same scenario. It is one promise.
    const seen = new Set<string>();
    const scans = (await Promise.all(files.values())).map(({ plan, problems }) => {
      const lines = plan.lines.filter(({ hash }) => !seen.has(hash) && seen.add(hash));
      return { plan: lines.length === plan.lines.length ? plan : { ...plan, lines }, problems };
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
          return mode.startsWith('100') && matches(prefix + name) ? [{ path: prefix + name, oid }] : [];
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
