import { lstatSync } from 'node:fs';
import { withConfig } from './git.js';
import { MODE } from './objects.js';
import type { Repo } from './repo.js';

/** What `git status` does not tell. Paths are latin1, so that names in any encoding go back to git byte for byte. */
export interface IndexScan {
  /** Entries that git has been told not to look at. */
  hidden: string[];
  submodules: Map<string, string>;
}

function isOnDisk(root: string, path: string): boolean {
  try {
    return Boolean(lstatSync(Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')])));
  } catch {
    return false;
  }
}

export async function scanIndex(repo: Repo): Promise<IndexScan> {
  const scan: IndexScan = { hidden: [], submodules: new Map() };
  const listing = await repo.git.bytes(withConfig({ 'core.fsmonitor': 'false' }, 'ls-files', '-z', '-v', '--stage'));
  const unusual = /(?:^|\0)(?=[a-zS] |. 160000)(.) (\d+) (\w+) \d\t([^\0]*)/g;
  const absent: string[] = [];
  for (const [, tag = '', mode, oid = '', path = ''] of listing.toString('latin1').matchAll(unusual)) {
    if (mode === MODE.submodule) scan.submodules.set(path, oid);
    else (/s/i.test(tag) && !isOnDisk(repo.root, path) ? absent : scan.hidden).push(path);
  }
  // In a sparse checkout an absent file is as committed. Anywhere else it has been deleted.
  if (absent.length > 0 && (await repo.git.textIfAny(['config', '--bool', 'core.sparseCheckout'])) !== 'true') {
    scan.hidden = scan.hidden.concat(absent);
  }
  return scan;
}
