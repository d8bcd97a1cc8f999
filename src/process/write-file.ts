import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, lstatSync, readlinkSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { badInput } from '../core/model/errors.js';
import { shellWord } from '../core/util/phrases.js';
import { makeFolder } from './make-folder.js';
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
  const isInCheckout = (place: string): boolean =>
    isInside(realRoot, place) && !/(?:^|[\\/])\.git(?:[\\/]|$)/i.test(relative(realRoot, place));
  const link = foldersUpFrom(resolve(path)).findLast((each) => isLink(each) && isInCheckout(realPath(dirname(each))));
  if (link === undefined) return;
  const landing = landingOf(resolve(path));
  if (!anyLink && isInCheckout(landing)) return;
  const shown = relative(realRoot, join(realPath(dirname(link)), basename(link)));
  throw badInput(
    `${shown} is a link, and writing through it would change ${landing}.`,
    `remove the link: rm ${shellWord(shown)}`,
  );
}

/** Writes one of the project's own files, and makes its folder. A write that fails leaves the file as it was. */
export function writeInside(root: string | undefined, path: string, content: string | Uint8Array): void {
  refuseLinkOut(root, path);
  const file = landingOf(resolve(path));
  const staged = `${file}.${randomUUID()}`;
  makeFolder(dirname(file));
  try {
    writeFileSync(staged, content, { flag: 'wx' });
    if (existsSync(file)) chmodSync(staged, statSync(file).mode);
    renameSync(staged, file);
  } finally {
    rmSync(staged, { force: true });
  }
}

/** Writes something that we generate, perhaps to a device or a pipe. It must not replace a source file by way of a link. */
export function writeOutput(root: string | undefined, path: string, content: string | Uint8Array): void {
  refuseLinkOut(root, path, true);
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, content);
  else writeInside(root, path, content);
}
