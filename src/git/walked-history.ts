import { folderChanges, type History } from './history.js';
import type { Commit, Objects } from './objects.js';

/** The same answers as git gives, from the objects alone. It reads whole histories, where git would stop early. */
export function walkedHistory(objects: Objects, resolve: History['resolve']): History {
  async function ancestorsOf(
    tips: readonly string[],
    without?: ReadonlyMap<string, Commit>,
  ): Promise<Map<string, Commit>> {
    const found = new Map<string, Commit>();
    const waiting = [...tips];
    for (let oid = waiting.pop(); oid !== undefined; oid = waiting.pop()) {
      if (found.has(oid) || without?.has(oid)) continue;
      const commit = await objects.commit(oid);
      found.set(oid, commit);
      waiting.push(...commit.parents);
    }
    return found;
  }

  /** As in git, a merge leads only into a parent that has the path as it is. */
  async function lastChange(path: string, tip: string): Promise<string | undefined> {
    const stateAt = async (oid: string): Promise<string | undefined> => {
      const entry = await objects.entryAt((await objects.commit(oid)).tree, path);
      return entry && `${entry.mode} ${entry.oid}`;
    };
    for (let oid = tip; ; ) {
      const { parents } = await objects.commit(oid);
      const [own, ...theirs] = await Promise.all([oid, ...parents].map(stateAt));
      const same = parents[theirs.indexOf(own)];
      if (!same) return own || parents.length > 0 ? oid : undefined;
      oid = same;
    }
  }

  return {
    resolve,
    async mergeBase(a, b) {
      const [ofA, ofB] = [await ancestorsOf([a]), await ancestorsOf([b])];
      const common = [...ofA.values()].filter(({ oid }) => ofB.has(oid));
      const superseded = new Set(common.flatMap(({ parents }) => parents));
      return common.filter(({ oid }) => !superseded.has(oid)).sort((x, y) => y.time - x.time)[0]?.oid;
    },
    async range(folder, base, tip) {
      const commits = await ancestorsOf([tip], await ancestorsOf(base ? [base] : []));
      const children = new Map<string, number>();
      for (const { parents } of commits.values())
        for (const oid of parents) children.set(oid, (children.get(oid) ?? 0) + 1);
      const ordered: Commit[] = [];
      const ready = [tip];
      for (let oid = ready.pop(); oid !== undefined; oid = ready.pop()) {
        const commit = commits.get(oid);
        if (commit) ordered.push(commit);
        for (const parent of commit?.parents ?? []) {
          children.set(parent, (children.get(parent) ?? 0) - 1);
          if (children.get(parent) === 0) ready.push(parent);
        }
      }

      return Promise.all(
        ordered.map(async (commit) => ({ oid: commit.oid, files: await folderChanges(objects, folder, commit) })),
      );
    },
    lastChange,
  };
}
