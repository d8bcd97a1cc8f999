import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { foldersUpFrom, isInside } from '../../../process/paths.js';
import { textIfAny } from './manifests.js';
import type { Measures, Site } from './site.js';

const FOLDER = /(?<=^|\s)(?:"((?:[./]|\w:)[^"]*)"|((?:\.\.?(?=[/\\\s]|$)|\/|\w:\\)\S*))/g;

/** A go.work of the user's lists the checkout's modules. Go gets a copy that lists the workspace's in their place. */
export function isolateGo({ ways, scratch }: Site): Measures {
  const { workspace, files } = ways;
  if (!files.some((file) => /(?:^|\/)go\.mod$/.test(file))) return {};
  const source =
    process.env.GOWORK ||
    foldersUpFrom(workspace)
      .map((up) => join(up, 'go.work'))
      .find(existsSync);
  if (!source || !existsSync(source) || isInside(workspace, source)) return {};
  const within = ways.withinCheckout(source);
  if (within !== undefined && ways.isTracked(within)) return {};

  const lines = textIfAny(source)
    .split('\n')
    .flatMap((line) => {
      let isAbsent = false;
      const moved = line.replace(/(?:^|\s)\/\/.*/, '').replace(FOLDER, (_, quoted?: string, bare = '') => {
        const folder = ways.moved(resolve(dirname(source), quoted?.replaceAll('\\\\', '\\') ?? bare));
        // The base may not have a module yet.
        isAbsent ||= isInside(workspace, folder) && !existsSync(join(folder, 'go.mod'));
        return JSON.stringify(folder);
      });
      return isAbsent ? [] : [moved];
    });
  const copy = join(scratch, 'go.work');
  writeFileSync(copy, lines.join('\n'));
  writeFileSync(`${copy}.sum`, textIfAny(`${source}.sum`));
  return { env: { GOWORK: copy } };
}
