import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { shellWord } from '../../../core/util/phrases.js';
import { entriesOf } from '../../../process/paths.js';
import { foldersOf } from './environment.js';
import type { Measures, Site } from './site.js';
import type { WaysBack } from './ways-back.js';

/** The links in a folder of programs or packages, by their path from it. */
export function linksIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    if (entry.isSymbolicLink()) return [entry.name];
    const isGroup = entry.isDirectory() && /^(?:@|\.bin$)/.test(entry.name);
    return isGroup ? linksIn(join(folder, entry.name)).map((name) => join(entry.name, name)) : [];
  });
}

/** Points a link of the workspace at the workspace, if it leads into a checkout. Returns whether it did. */
export function repoint(ways: WaysBack, link: string): boolean {
  const target = ways.movedTargetOf(link);
  if (target === undefined) return false;
  rmSync(link);
  symlinkSync(target, link, 'junction');
  return true;
}

/** `npm link` and the like leave links to the checkout on a search path. Each gets a stand-in, which is found first. */
export function isolateSearchPaths({ ways, env, scratch }: Site): Measures {
  const shadowed = (name: string, write: (standIn: string, target: string) => void): string | undefined =>
    env[name] &&
    foldersOf(env[name])
      .flatMap((folder, at) => {
        const standIns = join(scratch, `${name}-${at}`);
        let isNeeded = false;
        for (const link of isAbsolute(folder) ? linksIn(folder) : []) {
          const target = ways.movedTargetOf(join(folder, link));
          if (target === undefined) continue;
          mkdirSync(dirname(join(standIns, link)), { recursive: true });
          write(join(standIns, link), target);
          isNeeded = true;
        }
        return isNeeded ? [standIns, folder] : [folder];
      })
      .join(delimiter);
  return {
    env: {
      // It is a script, because a shell would skip a link to a program that this tree lacks, and find the checkout's.
      PATH: shadowed('PATH', (standIn, target) =>
        writeFileSync(standIn, `#!/bin/sh\nexec ${shellWord(target)} "$@"\n`, { mode: 0o755 }),
      ),
      NODE_PATH: shadowed('NODE_PATH', (standIn, target) => symlinkSync(target, standIn, 'junction')),
    },
  };
}
