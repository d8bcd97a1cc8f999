import { lstatSync, readFileSync } from 'node:fs';
import { withConfig } from './git.js';
import { MODE } from './objects.js';
import type { Repo } from './repo.js';

/** What `git status` does not tell. Paths are latin1, so that names in any encoding go back to git byte for byte. */
export interface IndexScan {
  /** Entries that git has been told not to look at. */
  hidden: string[];
  submodules: Map<string, string>;
}

const ASSUME_UNCHANGED_OR_EXTENDED = 0xc000;
const LONG_NAME = 0xfff;

/**
 * Whether the index is of the everyday kind (version 2, whole) and holds nothing hidden and no submodule.
 * Seeing that here saves every check a git process. On any doubt, git is asked.
 */
function isOrdinaryIndex(path: string, oidBytes: number): boolean {
  try {
    const index = readFileSync(path);
    if (index.toString('latin1', 0, 8) !== 'DIRC\0\0\0\x02') return false;
    let at = 12;
    for (let left = index.readUInt32BE(8); left > 0; left--) {
      const flags = index.readUInt16BE(at + 40 + oidBytes);
      const nameLength = flags & LONG_NAME;
      const isSubmodule = index.readUInt32BE(at + 24) === 0o160000;
      if (flags & ASSUME_UNCHANGED_OR_EXTENDED || nameLength === LONG_NAME || isSubmodule) return false;
      at += (42 + oidBytes + nameLength + 8) & ~7;
    }
    // An extension in lower case, such as that of a split index, changes what the entries mean.
    for (; at < index.length - oidBytes; at += 8 + index.readUInt32BE(at + 4)) {
      if (!/[A-Z]/.test(index.toString('latin1', at, at + 1))) return false;
    }
    return at === index.length - oidBytes;
  } catch {
    return false;
  }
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
  if (isOrdinaryIndex(repo.places.indexPath, repo.places.oidLength / 2)) return scan;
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
