import { PLANS_DIR } from '../core/model/paths.js';
import type { Plan } from '../core/model/plan.js';
import { idNumber } from '../core/plan/ids.js';
import { emptyPlan, numbersIn, PLAN_EXTENSION, scanPlan } from '../core/plan/parse.js';
import { memo, weaklyMemoised } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';
import { MODE, type TreeEntry } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import type { Scan } from './source-plans.js';

export const isRegular = ({ mode }: TreeEntry): boolean => mode.startsWith('100');

export type PlanChoice = (file: TreeEntry) => boolean;

export const NAMES_ONLY: PlanChoice = () => false;

/** The files of `.fable/plans/`, in any tree. A blob that several trees share is parsed once, and only if it is asked for. */
export class PlanFiles {
  private readonly scans = new Map<string, Promise<Scan>>();
  private readonly unread = new Map<string, Plan>();
  private readonly mentioned = new Map<string, number[]>();

  private constructor(private readonly repo: Repo) {}

  static readonly of = weaklyMemoised((repo: Repo) => new PlanFiles(repo));

  async list(tree: string | undefined): Promise<TreeEntry[]> {
    const entries = tree ? await this.repo.objects.folderAt(tree, PLANS_DIR) : [];
    return entries.filter((entry) => isRegular(entry) && PLAN_EXTENSION.test(entry.name));
  }

  /** The files that two trees both have, byte for byte. */
  async shared(tree: string, other: string | undefined): Promise<TreeEntry[]> {
    const folder = other ? await this.repo.objects.entryAt(other, PLANS_DIR) : undefined;
    const theirs = folder?.mode === MODE.tree ? await this.repo.objects.tree(folder.oid) : undefined;
    return (await this.list(tree)).filter(({ name, oid, mode }) => {
      const there = theirs?.get(name);
      return there?.oid === oid && there.mode === mode;
    });
  }

  /** Chooses the files in which two trees differ. */
  async differing(tree: string, other: string | undefined): Promise<PlanChoice> {
    const shared = new Set((await this.shared(tree, other)).map(({ name }) => name));
    return ({ name }) => !shared.has(name);
  }

  /** Those of some files that can have a line with one of some ids. It is much quicker than parsing them. */
  async mentioning(files: readonly TreeEntry[], ids: readonly string[]): Promise<TreeEntry[]> {
    if (ids.length === 0) return [];
    await this.repo.objects.reader.readEach(
      files.filter(({ oid }) => !this.mentioned.has(oid)).map(({ oid }) => ({ oid, maxBytes: LIMITS.planBytes })),
      (blob, { oid }) => blob && this.mentioned.set(oid, numbersIn(blob.bytes)),
    );
    const wanted = new Set(ids.map(idNumber));
    return files.filter(({ oid }) => this.mentioned.get(oid)?.some((number) => wanted.has(number)) ?? true);
  }

  scan({ name, oid }: Pick<TreeEntry, 'name' | 'oid'>): Promise<Scan> {
    return memo(this.scans, `${oid} ${name}`, async () =>
      scanPlan(name, await this.repo.objects.blob(oid, LIMITS.planBytes)),
    );
  }

  /** A file that is not chosen gives a plan with its name, and nothing else. */
  async scansOf(tree: string, isChosen: PlanChoice = () => true): Promise<Scan[]> {
    const files = await this.list(tree);
    const chosen = files.filter(isChosen);
    const scans = await Promise.all(chosen.map((file) => this.scan(file)));
    let next = 0;
    return files.map((file) =>
      file === chosen[next] ? (scans[next++] as Scan) : { plan: memo(this.unread, file.name, emptyPlan), problems: [] },
    );
  }
}
