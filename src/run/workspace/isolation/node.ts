import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readPackageFile } from '../../../process/package-files.js';
import type { Measures, Site } from './site.js';

const HELPERS = ['isolation/watch-loads.cjs', 'resident/resident.cjs', 'resident/vitest.cjs', 'resident/jest.cjs'];

/** Node's ways back are links, which are redirected. Every Node process reports what it loads through any other. */
export function isolateNode({ ways, env, scratch, escapeLog }: Site): Measures {
  if (!ways.files.some((file) => /\.[cm]?[jt]sx?$/.test(file))) return {};
  const watcher = join(scratch, 'watch-loads.cjs');
  for (const path of HELPERS) writeFileSync(join(scratch, basename(path)), readPackageFile(`hooks/${path}`));
  writeFileSync(
    join(scratch, 'watch-loads.json'),
    JSON.stringify({ roots: ways.roots, own: ways.ownFolder, escapeLog }),
  );
  return { env: { NODE_OPTIONS: `--require ${JSON.stringify(watcher)} ${env.NODE_OPTIONS ?? ''}`.trim() } };
}
