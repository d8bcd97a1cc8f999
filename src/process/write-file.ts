import { lstatSync, mkdirSync, readlinkSync, type WriteFileOptions, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { badInput } from '../core/model/errors.js';
import { shellWord } from '../core/util/phrases.js';
import { foldersUpFrom, isInside, realPath } from './paths.js';

const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;

/** Where a write to a path would land, also through a link to something that does not exist yet. */
function landingOf(path: string, hops = 0): string {
  if (dirname(path) === path || hops > 40) return path;
  const here = join(landingOf(dirname(path), hops), basename(path));
  return isLink(here) ? landingOf(resolve(dirname(here), readlinkSync(here)), hops + 1) : here;
}

/**
 * A commit can hold a link to any file of the machine. So a path in a checkout may lead only to another place in that
 * checkout, and never into .git. With `anyLink`, it may not lead elsewhere at all. A path outside it is the user's own choice.
 */
export function refuseLinkOut(root: string | undefined, path: string, anyLink = false): void {
  if (root === undefined) return;
  const realRoot = realPath(root);
  const link = foldersUpFrom(resolve(path)).findLast(
    (each) => isLink(each) && isInside(realRoot, realPath(dirname(each))),
  );
  if (link === undefined) return;
  const landing = landingOf(resolve(path));
  if (!anyLink && isInside(realRoot, landing) && !/(?:^|[\\/])\.git(?:[\\/]|$)/i.test(relative(realRoot, landing)))
    return;
  const shown = relative(realRoot, join(realPath(dirname(link)), basename(link)));
  throw badInput(
    `${shown} is a link, and writing through it would change ${landing}.`,
    `remove the link: rm ${shellWord(shown)}`,
  );
}

/** Writes one of the project's own files, and makes its folder. */
export function writeInside(
  root: string | undefined,
  path: string,
  content: string | Uint8Array,
  options?: WriteFileOptions,
): void {
  refuseLinkOut(root, path);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, options);
}

/** The same for something that we generate. It must not replace a source file by way of a link. */
export function writeOutput(root: string | undefined, path: string, content: string | Uint8Array): void {
  refuseLinkOut(root, path, true);
  writeInside(root, path, content);
}
