import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FableFiles } from '../change/fable-files.js';
import { parseConfig } from '../core/config/config.js';
import { FableError } from '../core/model/errors.js';
import { CONFIG_PATH } from '../core/model/paths.js';
import { type Policy, REMOTE_REF } from '../core/model/policy.js';
import { isPresent, unique } from '../core/util/collections.js';
import type { Repo } from '../git/repo.js';
import { EVIDENCE_REF } from '../store/layout.js';

export interface SharingSettings {
  /** Where remotes keep the evidence. Locally it is always `refs/fable/evidence`. */
  remoteRef: string;
  evidenceRemote: string | undefined;
  notes: boolean;
}

async function ownConfig(repo: Repo): Promise<Policy | 'unreadable' | undefined> {
  const path = repo.places.root && join(repo.places.root, CONFIG_PATH);
  if (path && existsSync(path)) return parseConfig(readFileSync(path));
  const head = await repo.objects.commitIfAny('HEAD');
  return head && new FableFiles(repo).pastPolicy(head.oid);
}

/** A branch from before that setting, or one that drops it, must not make the evidence public. */
async function baseEvidenceRemote(repo: Repo, base: string | undefined): Promise<string | undefined> {
  const branches = unique(['HEAD', base, 'main', 'master', 'trunk'].filter(isPresent));
  const ofRemote = async (remote: string): Promise<string | undefined> => {
    const tips = await Promise.all(branches.map((name) => repo.objects.commitIfAny(`refs/remotes/${remote}/${name}`)));
    const tip = tips.find(isPresent);
    const policy = tip && (await new FableFiles(repo).pastPolicy(tip.oid).catch(() => undefined));
    return typeof policy === 'object' ? policy.evidenceRemote : undefined;
  };
  return (await Promise.all(unique(['origin', ...(await repo.remoteNames())]).map(ofRemote))).find(isPresent);
}

/** These settings decide no verdict, so they come from the checkout. git's config overrides them. */
export async function sharingSettings(repo: Repo): Promise<SharingSettings> {
  const [config, ownRef] = await Promise.all([ownConfig(repo).catch(() => undefined), repo.config('fable.remoteRef')]);
  const policy = typeof config === 'object' ? config : undefined;
  const remoteRef = ownRef ?? policy?.remoteRef ?? EVIDENCE_REF;
  if (!REMOTE_REF.test(remoteRef))
    throw new FableError(
      'bad-config',
      'fable.remoteRef is not the name of a ref.',
      'git config fable.remoteRef refs/heads/fable-evidence',
    );
  const evidenceRemote =
    (await repo.config('fable.evidenceRemote')) ??
    policy?.evidenceRemote ??
    (await baseEvidenceRemote(repo, policy?.base));
  return { remoteRef, evidenceRemote, notes: policy?.notes ?? false };
}
