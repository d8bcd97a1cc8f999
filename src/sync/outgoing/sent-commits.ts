import { contentOf } from '../../change/target.js';
import { memo, unique } from '../../core/util/collections.js';
import type { Repo } from '../../git/repo.js';

/** Uncommitted work is compared with this many commits that were sent before. Any older one counts by its id alone. */
const RECENT = 200;

interface Listed {
  oid: string;
  tree: string;
  parents: string[];
}

/** Those of some ids that are commits of this clone, or tags of such. A partial clone does not ask its remote for them. */
export async function knownCommits({ git }: Repo, oids: readonly string[]): Promise<string[]> {
  if (oids.length === 0) return [];
  const names = unique(oids).map((oid) => `${oid}^{commit}\n`);
  const answers = await git.with({ GIT_NO_LAZY_FETCH: '1' }).text(['cat-file', '--batch-check=%(objectname)'], names);
  return answers.match(/^[0-9a-f]+$/gm) ?? [];
}

/** The commits that a remote has or is being sent. Their history is read only as far as a question needs. */
export class SentCommits {
  /** Those that were not sent at the last push, newest first. Undefined if that is not known. */
  fresh: Listed[] | undefined;
  private readonly commits = new Set<string>();
  private readonly trees = new Set<string>();
  private readonly contents = new Map<string, Set<string>>();
  private readonly unsent = new Map<string, string[]>();
  private walked = 0;
  private isExhausted = false;

  private constructor(
    private readonly repo: Repo,
    private readonly tips: readonly string[],
    private readonly earlierTips: readonly string[] | undefined,
  ) {}

  static async of(
    repo: Repo,
    tips: readonly string[],
    earlierTips: readonly string[] | undefined,
  ): Promise<SentCommits> {
    const sent = new SentCommits(repo, unique(tips), earlierTips);
    if (!earlierTips) return sent;
    const earlier = new Set(earlierTips);
    sent.fresh = await sent.list(
      sent.tips.filter((tip) => !earlier.has(tip)),
      earlierTips,
    );
    await sent.add(sent.fresh);
    return sent;
  }

  /** These three answer only for what has been looked for. */
  readonly hasCommit = (oid: string): boolean => this.commits.has(oid);
  readonly hasContent = (content: string): boolean => this.contents.has(content);
  readonly hasTree = (tree: string): boolean => this.trees.has(tree);

  treesWith(content: string): string[] {
    return [...(this.contents.get(content) ?? [])];
  }

  /** Finds out which of some commits are sent. */
  async lookForCommits(oids: readonly string[]): Promise<void> {
    const parents = new Set(this.fresh?.flatMap((commit) => commit.parents));
    const asked = unique(oids).filter((oid) => !this.commits.has(oid) && !this.unsent.has(oid));
    const doubtful = await knownCommits(
      this.repo,
      asked.filter((oid) => !parents.has(oid)),
    );
    for (const commit of await this.list(doubtful, this.tips)) this.unsent.set(commit.oid, commit.parents);
    const sent = [...asked.filter((oid) => parents.has(oid)), ...doubtful.filter((oid) => !this.unsent.has(oid))];
    await this.add(await Promise.all(sent.map((oid) => this.repo.objects.commit(oid))));
  }

  /** With `isLikely`, or where nothing is known of an earlier push, it looks as far back as git fable was in use. */
  async lookForContents(contents: readonly string[], isLikely: boolean): Promise<void> {
    const most = isLikely || !this.fresh ? Number.POSITIVE_INFINITY : RECENT;
    while (this.walked < most && !this.isExhausted && !contents.every(this.hasContent)) {
      const count = Math.max(RECENT, 4 * this.walked);
      const batch = await this.list(this.tips, [], `--skip=${this.walked}`, `--max-count=${count}`);
      this.walked += count;
      this.isExhausted = (await this.add(batch)) === 0 || batch.length < count;
    }
  }

  /** A commit that has been looked for if it is sent, or else the nearest sent commit along its first parents. */
  nearest(oid: string): string | undefined {
    let at: string | undefined = oid;
    while (at !== undefined && this.unsent.has(at)) at = this.unsent.get(at)?.[0];
    return at !== oid || this.commits.has(oid) ? at : undefined;
  }

  /** The newest commits that changed a path, of those that were not sent at the last push. */
  async changing(path: string, most: number): Promise<string[]> {
    const listed = await this.list(this.tips, this.earlierTips ?? [], `--max-count=${most}`, '--', `:(top)${path}`);
    return listed.map(({ oid }) => oid);
  }

  /** Returns how many of them have `.fable/`. */
  private async add(listed: readonly Listed[]): Promise<number> {
    const adopted = listed.map(async ({ oid, tree }) => {
      const content = await contentOf(this.repo, tree);
      this.commits.add(oid);
      this.trees.add(tree);
      memo(this.contents, content, () => new Set()).add(tree);
      return content !== tree;
    });
    return (await Promise.all(adopted)).filter(Boolean).length;
  }

  private async list(from: readonly string[], without: readonly string[], ...flags: string[]): Promise<Listed[]> {
    if (from.length === 0) return [];
    const args = ['rev-list', '--ignore-missing', '--no-commit-header', '--format=%H %T %P', '--stdin', ...flags];
    const input = [...from, ...without.map((oid) => `^${oid}`)].map((line) => `${line}\n`).join('');
    return (await this.repo.git.text(args, input))
      .split('\n')
      .filter(Boolean)
      .map((line) => {
        const [oid = '', tree = '', ...parents] = line.trim().split(' ');
        return { oid, tree, parents };
      });
  }
}
