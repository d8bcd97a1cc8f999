import { rmSync } from 'node:fs';
import { openCase, verdictOf, withStepScope } from '../../change/case.js';
import { FableFiles } from '../../change/fable-files.js';
import type { Verdict } from '../../core/model/verdict.js';
import { using } from '../../git/repo.js';
import { makeTemporaryFolder } from '../../process/temporary-folders.js';
import { EVIDENCE_REF } from '../../store/layout.js';
import { openMirror } from '../../sync/mirror.js';

export interface RemoteScope {
  /** A repository that is served over HTTP(S). */
  url: string;
  /** A branch, a tag, a whole ref or a commit. Default: the remote's HEAD. */
  commit?: string | undefined;
  base?: string | undefined;
  /** Default: GIT_FABLE_TOKEN, else what the URL holds. */
  token?: string | undefined;
}

/** Judges a commit of a remote as a fresh clone would, with no git program and no checkout. */
export async function checkRemote({
  url,
  commit: revision = 'HEAD',
  base: askedBase,
  token,
}: RemoteScope): Promise<Verdict> {
  const folder = makeTemporaryFolder();
  try {
    const mirror = await openMirror(folder, url, token ?? process.env.GIT_FABLE_TOKEN);
    return await using(mirror.repo, async (repo) => {
      const commit = await mirror.fetchRevision(revision);
      const isBranch = mirror.refs.some(({ name }) => name === `refs/remotes/origin/${askedBase}`);
      const base = askedBase === undefined || isBranch ? askedBase : await mirror.fetchRevision(askedBase);
      // The default branch says where the evidence is. A change that could say so could hide its failures.
      const files = new FableFiles(repo);
      const policy =
        (mirror.refs[0]?.symref && (await files.pastPolicy(mirror.refs[0].oid))) || (await files.pastPolicy(commit));
      const evidence = await mirror.fetchRef((typeof policy === 'object' && policy.remoteRef) || EVIDENCE_REF);
      const store = evidence ? [{ name: EVIDENCE_REF, oid: evidence }] : [];
      const current = await openCase(repo, { commit, base, refs: [...mirror.refs, ...store] });
      return verdictOf(withStepScope(current, { commit, base: askedBase }));
    });
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
