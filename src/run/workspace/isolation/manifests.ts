import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeLoosely } from '../../../core/util/text.js';
import type { Measures, Site } from './site.js';

/** The text of a file, or nothing if there is no such file. */
export function textIfAny(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? decodeLoosely(readFileSync(path)) : '';
}

/** A compiler follows a path in one of these, and cannot be watched as an interpreter can. */
const COMPILED_MANIFEST = /(?:^|\/)(?:go\.(?:mod|work)|Cargo\.toml|\.cargo\/config(?:\.toml)?)$/;

export function checkManifests({ ways }: Site): Measures {
  const leadsBack = (file: string): boolean => {
    const text = textIfAny(join(ways.workspace, file)).replace(/^\s*(?:#|\/\/).*/gm, '');
    return ways.movedInText(text, (within) => ways.isTracked(within)) !== text;
  };
  const file = ways.files.find((each) => COMPILED_MANIFEST.test(each) && leadsBack(each));
  return {
    escape: file && `would build your checkout, because ${file} has its absolute path. Make that path relative`,
  };
}
