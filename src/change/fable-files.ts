import { parseConfig } from '../core/config/config.js';
import { type Member, parseSet } from '../core/config/set.js';
import { loadTestMap } from '../core/config/test-map.js';
import { FableError, fileError } from '../core/model/errors.js';
import { CONFIG_PATH, FABLE_DIR, PLANS_DIR, SET_PATH } from '../core/model/paths.js';
import type { Plan } from '../core/model/plan.js';
import { DEFAULT_POLICY, type Policy } from '../core/model/policy.js';
import type { TestMap } from '../core/model/test-map.js';
import { planError } from '../core/plan/parse.js';
import { memo } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';
import { MODE, type TreeEntry } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { isRegular, type PlanChoice, PlanFiles } from './plan-files.js';
import { SourcePlans } from './source-plans.js';

function notRegular(path: string, expected: string): FableError {
  const message = `it must be ${expected}, or git fable cannot read it.`;
  return fileError('bad-plan', [{ path, message }], `move or replace ${path}`);
}

/** Reads `.fable/` from trees, never from disk. */
export class FableFiles {
  private readonly policies = new Map<string, Promise<Policy>>();

  readonly sources: SourcePlans;
  readonly own: PlanFiles;

  constructor(private readonly repo: Repo) {
    this.sources = new SourcePlans(repo);
    this.own = PlanFiles.of(repo);
  }

  async isAdopted(tree: string): Promise<boolean> {
    return (await this.repo.objects.entryAt(tree, FABLE_DIR)) !== undefined;
  }

  /** The plans of what is judged. Anything wrong with one is an error. */
  async plans(tree: string, isChosen?: PlanChoice): Promise<Plan[]> {
    for (const path of [FABLE_DIR, PLANS_DIR]) {
      const entry = await this.repo.objects.entryAt(tree, path);
      if (entry && entry.mode !== MODE.tree) throw notRegular(path, 'a plain folder');
    }
    const entries = await this.repo.objects.folderAt(tree, PLANS_DIR);
    const odd = entries.find((entry) => !isRegular(entry));
    if (odd) throw notRegular(`${PLANS_DIR}/${odd.name}`, 'a plain file, not a folder or a link');
    const scans = await this.own.scansOf(tree, isChosen);
    this.sources.add((await this.policy(tree))?.sources);
    scans.push(...(await this.sources.scansOf(tree)));
    const paths = new Map<string, string>();
    for (const { plan, problems } of scans) {
      if (problems.length > 0) throw planError(plan.path, problems);
      if (plan.slug === '' || paths.has(plan.slug))
        throw notRegular(plan.path, 'named differently from every other plan');
      paths.set(plan.slug, plan.path);
    }
    return scans.map(({ plan }) => plan);
  }

  /** The plans of another commit, as far as they can be read. The change may be the one that fixes them. */
  async pastPlans(tree: string, isChosen?: PlanChoice): Promise<Plan[]> {
    return [...(await this.own.scansOf(tree, isChosen)), ...(await this.sources.scansOf(tree))].map(({ plan }) => plan);
  }

  async pastPlan(name: string, oid: string): Promise<Plan> {
    return (await this.own.scan({ name, oid })).plan;
  }

  /** Undefined if there is no `.fable/`. If the folder has no config, the policy is the default one. */
  async policy(tree: string): Promise<Policy | undefined> {
    const [config, members] = await Promise.all([this.config(tree), this.set(tree)]);
    if (!config || !members) return config;
    return {
      ...config,
      set: Object.fromEntries(members.map(({ name, path, url }) => [name, [path, url].filter(Boolean).join(' ')])),
    };
  }

  async set(tree: string): Promise<Member[] | undefined> {
    const entry = await this.plainFile(tree, SET_PATH);
    return entry && parseSet(await this.repo.objects.blob(entry.oid, LIMITS.jsonFileBytes));
  }

  private async plainFile(tree: string, path: string): Promise<TreeEntry | undefined> {
    const entry = await this.repo.objects.entryAt(tree, path);
    if (entry && !isRegular(entry))
      throw fileError('bad-config', [{ path, message: 'it must be a plain file.' }], `replace ${path}`);
    return entry;
  }

  private async config(tree: string): Promise<Policy | undefined> {
    const entry = await this.plainFile(tree, CONFIG_PATH);
    if (!entry) return (await this.isAdopted(tree)) ? DEFAULT_POLICY : undefined;

    return memo(this.policies, entry.oid, (oid) => this.repo.objects.blob(oid, LIMITS.jsonFileBytes).then(parseConfig));
  }

  async map(tree: string): Promise<TestMap> {
    const names = (await this.repo.objects.folderAt(tree, PLANS_DIR)).map(({ name }) => name);
    return loadTestMap(names, async (path) => {
      const entry = await this.plainFile(tree, path);
      return entry && this.repo.objects.blob(entry.oid, LIMITS.jsonFileBytes);
    });
  }

  async pastPolicy(commit: string): Promise<Policy | 'unreadable' | undefined> {
    const { tree } = await this.repo.objects.commit(commit);
    return this.policy(tree).catch((error: unknown) => {
      if (error instanceof FableError && error.code === 'bad-config') return 'unreadable' as const;
      throw error;
    });
  }
}
