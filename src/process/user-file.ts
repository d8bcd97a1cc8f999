import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { badInput, FableError, systemCode } from '../core/model/errors.js';
import { MIB } from '../core/util/limits.js';
import { byteSize, clip } from '../core/util/phrases.js';
import { cwdOf, type Where } from './paths.js';

export interface FileRules {
  mostBytes: number;
  /** How messages name it. Default: by its path. */
  subject?: string;
  next?: string;
  nextIfTooLarge?: string;
  /** Takes `/dev/stdin` and `<(command)` too. */
  mayBePipe?: boolean;
}

/** A pipe has no size, so it is read to just past the limit. */
function readPipe(path: string, mostBytes: number): Buffer {
  const [pipe, chunk] = [openSync(path, 'r'), Buffer.allocUnsafe(MIB)];
  const chunks: Buffer[] = [];
  try {
    for (let size = 0, got = -1; got !== 0 && size <= mostBytes; size += got) {
      got = readSync(pipe, chunk);
      chunks.push(Buffer.from(chunk.subarray(0, got)));
    }
    return Buffer.concat(chunks);
  } finally {
    closeSync(pipe);
  }
}

/** A file that the user named, refused unread if it is past a limit. */
export function readUserFile(where: Where, name: string, rules: FileRules): Buffer {
  const { mostBytes, subject = clip(name, 200), next = 'name a file that can be read' } = rules;
  const refuse = (problem: string): FableError => badInput(`${subject} ${problem}.`, next);
  const path = resolve(cwdOf(where), name);
  let bytes: Buffer | undefined;
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw refuse('is a directory, not a file');
    if (stats.isFile()) bytes = stats.size <= mostBytes ? readFileSync(path) : undefined;
    else if (rules.mayBePipe) bytes = readPipe(path, mostBytes);
    else throw refuse('is not a regular file');
  } catch (error) {
    if (error instanceof FableError) throw error;
    const code = systemCode(error);
    throw refuse(code === 'ENOENT' || code === 'ENOTDIR' ? 'does not exist' : `cannot be read (${code})`);
  }
  if (bytes && bytes.length <= mostBytes) return bytes;
  throw new FableError(
    'too-large',
    `${subject} is larger than the limit of ${byteSize(mostBytes)}.`,
    rules.nextIfTooLarge ?? 'give a smaller file',
  );
}
