import { FABLE_DIR } from '../core/model/paths.js';
import { DEFAULT_POLICY } from '../core/model/policy.js';
import type { Head, RunRecord } from '../core/model/records.js';
import { gitFailure } from '../git/git.js';
import type { Repo } from '../git/repo.js';
import { BoundedOutput, joined } from '../process/bounded-output.js';
import { redactorFor } from '../store/recorder.js';
import { contentOf } from './target.js';

const PLAIN = [
  '-r',
  '-p',
  '--find-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--ignore-submodules=none',
];
const MOST_COMMITS = 1000;

/** Writes the diff between two trees, outside `.fable/`. */
export async function writeDiff({ git }: Repo, from: string, to: string, output: BoundedOutput): Promise<void> {
  const args = ['diff-tree', ...PLAIN, from, to, '--', `:(top,exclude)${FABLE_DIR}`];
  const result = await git.attempt(args, undefined, (chunk) => output.add(chunk));
  if (!result.ok) throw gitFailure(args, result.stderr);
}

/** A commit that was made from uncommitted work has another tree if its `.fable/` was edited in between. */
async function treeOf(repo: Repo, { tree, content }: Head): Promise<string | undefined> {
  if (await repo.objects.reader.read(tree, 0)) return tree;
  const recent = [
    'rev-list',
    `--max-count=${MOST_COMMITS}`,
    '--no-commit-header',
    '--format=%T',
    '--branches',
    '--remotes',
    'HEAD',
  ];
  for (const other of (await repo.git.textIfAny(recent))?.split('\n') ?? [])
    if (other && (await contentOf(repo, other)) === content) return other;
  return undefined;
}

/** The diff that a record stands for. It is not stored, so it is undefined where this clone lacks the files. */
export async function diffOf(repo: Repo, { diffFrom, head }: RunRecord): Promise<Buffer | undefined> {
  const tree = diffFrom && (await treeOf(repo, head));
  if (!diffFrom || !tree) return undefined;
  const output = new BoundedOutput(DEFAULT_POLICY.limits);
  const isMade = await writeDiff(repo, diffFrom, tree, output).then(
    () => true,
    () => false,
  );
  return isMade ? redactorFor(repo).bytes(joined(output.result())) : undefined;
}
