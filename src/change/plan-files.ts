import { PLANS_DIR } from '../core/model/paths.js';
import { idNumber } from '../core/plan/ids.js';
import { numbersIn, PLAN_EXTENSION, scanPlan } from '../core/plan/parse.js';
import { memo, unique, weaklyMemoised } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';
import { MODE, type TreeEntry } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import type { Scan } from './source-plans.js';

export const isRegular = ({ mode }: TreeEntry): boolean => mode.startsWith('100');

export type PlanFile = Pick<TreeEntry, 'name' | 'oid'>;
export type PlanChoice = (file: TreeEntry) => boolean;

const isSame = (a: TreeEntry | undefined, b: TreeEntry | undefined): boolean =>
  a?.oid === b?.oid && a?.mode === b?.mode;

const isPlan = (entry: TreeEntry): boolean => isRegular(entry) && PLAN_EXTENSION.test(entry.name);

/** The files of `.fable/plans/`, in any tree. A blob that several trees share is parsed once, and only if it is asked for. */
export class PlanFiles {
  private readonly scans = new Map<string, Promise<Scan>>();
  private readonly mentioned = new Map<string, number[]>();

  private constructor(private readonly repo: Repo) {}

  static readonly of = weaklyMemoised((repo: Repo) => new PlanFiles(repo));

  async list(tree: string | undefined): Promise<TreeEntry[]> {
    const entries = tree ? await this.repo.objects.folderAt(tree, PLANS_DIR) : [];
    return entries.filter(isPlan);
  }

  /** The files that two trees both have, byte for byte. */
  async shared(tree: string, other: string | undefined): Promise<TreeEntry[]> {
    const theirs = await this.folderIn(other);
    return (await this.list(tree)).filter((file) => isSame(file, theirs.get(file.name)));
  }

  private async folderIn(tree: string | undefined): Promise<ReadonlyMap<string, TreeEntry>> {
    const folder = tree ? await this.repo.objects.entryAt(tree, PLANS_DIR) : undefined;
    return folder?.mode === MODE.tree ? this.repo.objects.tree(folder.oid) : new Map();
  }

  /** Chooses the files in which two trees differ. */
  async differing(tree: string, other: string | undefined): Promise<PlanChoice> {
    const [ours, theirs] = await Promise.all([this.folderIn(tree), this.folderIn(other)]);
    return ({ name }) => !isSame(ours.get(name), theirs.get(name));
  }

  /** Those of some files that can have a criterion with one of some ids. It is much quicker than parsing them. */
  async mentioning(files: readonly TreeEntry[], ids: readonly string[]): Promise<TreeEntry[]> {
    if (ids.length === 0) return [];
    await this.readMentions(files);
    const wanted = new Set(ids.map(idNumber));
    return files.filter(({ oid }) => this.mentioned.get(oid)?.some((number) => wanted.has(number)) ?? true);
  }

  /** Some files, each with the highest number that it mentions, highest first. */
  async byHighestMention(files: readonly PlanFile[]): Promise<{ file: PlanFile; most: number }[]> {
    await this.readMentions(files);
    const mostOf = ({ oid }: PlanFile): number => this.mentioned.get(oid)?.reduce((a, b) => Math.max(a, b), 0) ?? 0;
    return files.map((file) => ({ file, most: mostOf(file) })).sort((a, b) => b.most - a.most);
  }

  private readMentions(files: readonly PlanFile[]): Promise<void> {
    const oids = unique(files.map(({ oid }) => oid)).filter((oid) => !this.mentioned.has(oid));
    return this.repo.objects.reader.readEach(
      oids.map((oid) => ({ oid, maxBytes: LIMITS.planBytes })),
      (blob, { oid }) => blob && this.mentioned.set(oid, numbersIn(blob.bytes)),
    );
  }

  scan({ name, oid }: PlanFile): Promise<Scan> {
    return memo(this.scans, `${oid} ${name}`, async () =>
      scanPlan(name, await this.repo.objects.blob(oid, LIMITS.planBytes)),
    );
  }

  async scansOf(tree: string, isChosen: PlanChoice = () => true): Promise<Scan[]> {
    const files = (await this.repo.objects.folderAt(tree, PLANS_DIR)).filter((file) => isChosen(file) && isPlan(file));
    return Promise.all(files.map((file) => this.scan(file)));
  }
}
