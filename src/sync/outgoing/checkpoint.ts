// What a push has learnt about a remote, so that the next one looks only at what is new. Without it, a push looks at everything.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { sha256 } from '../../core/util/digest.js';
import type { Repo } from '../../git/repo.js';
import { writeInside } from '../../process/write-file.js';

export interface Checkpoint {
  /** The remote's store after that push. */
  theirs: string;
  /** The commit of each store of this clone, by its ref. All that was due of those had gone. */
  stores: Record<string, string>;
  /** The tips of what the remote had. */
  tips: string[];
  /** The values of tracking refs that the remote did not list. They may be from before its URL changed. */
  unconfirmed: string[];
}

const schema = (): z.ZodMiniType<Checkpoint> =>
  z.object({
    theirs: z.string(),
    stores: z.record(z.string(), z.string()),
    tips: z.array(z.string()),
    unconfirmed: z.array(z.string()),
  });

/** It is a file and no ref, because a ref would keep purged artifacts alive. */
const pathOf = ({ places }: Repo, address: string): string =>
  join(places.commonDir, 'fable', 'pushed', sha256(address).slice(0, 32));

export function readCheckpoint(repo: Repo, address: string): Checkpoint | undefined {
  try {
    return schema().parse(JSON.parse(readFileSync(pathOf(repo, address), 'utf8')));
  } catch {
    return undefined;
  }
}

export function saveCheckpoint(repo: Repo, address: string, checkpoint: Checkpoint): void {
  try {
    writeInside(undefined, pathOf(repo, address), JSON.stringify(checkpoint));
  } catch {
    // It only saves time.
  }
}
