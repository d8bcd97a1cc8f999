// How an experiment that compares behaviour gets its request, and gives its reply: through the folder of the marks.

import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import Module from 'node:module';
import { join } from 'node:path';
import { MIB } from '../../core/util/limits.js';
import { packagePath, readPackageFile } from '../../process/package-files.js';
import { entriesOf } from '../../process/paths.js';
import { removeFolder } from '../../process/remove-folder.js';
import { noEffectsFilter } from '../../process/sandbox/no-effects.js';

const SCRIPTS = ['values', 'record', 'replay'].flatMap((name) => [`${name}.js`, `${name}.py`]);
const LONGEST_REPLY = 256 * MIB;

export function leaveRequest(folder: string, request: string): void {
  const koffi = Module.createRequire(packagePath('package.json')).resolve('koffi');
  const files = {
    ...Object.fromEntries(SCRIPTS.map((name) => [name, readPackageFile(`hooks/compare/${name}`)])),
    'filter.json': JSON.stringify({ ...noEffectsFilter(), koffi }),
    request,
  };
  for (const [name, text] of Object.entries(files)) {
    // An earlier experiment may have left a link there.
    removeFolder(join(folder, name));
    writeFileSync(join(folder, name), text, { flag: 'wx' });
  }
}

/** It empties the folder. */
export function takeReply(folder: string): string {
  const stats = lstatSync(join(folder, 'reply'), { throwIfNoEntry: false });
  const reply = stats?.isFile() && stats.size <= LONGEST_REPLY ? readFileSync(join(folder, 'reply'), 'utf8') : '';
  for (const { name } of entriesOf(folder)) removeFolder(join(folder, name));
  return reply;
}
