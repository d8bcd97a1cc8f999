// Landlock is Linux's sandbox for unprivileged processes. The numbers are those of <linux/landlock.h>.
import { closeSync, existsSync, fstatSync, openSync } from 'node:fs';
import { endianness } from 'node:os';
import type { Libc } from './libc.js';

const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const ASK_VERSION = 1;
const PATH_BENEATH = 1;
const PR_SET_NO_NEW_PRIVS = 38;
const O_PATH = 0x200000;

const WRITE_FILE = 1n << 1n;
/** Bits 4 to 12: removing a file or a folder, and making each kind of file. */
const REMOVE_AND_MAKE = 0x1ff0n;
const MOVE_BETWEEN_FOLDERS = 1n << 13n;
const TRUNCATE = 1n << 14n;
const SIGNALS_STAY_INSIDE = 1n << 1n;

/** From here on, this thread and all that it starts can write only below some paths. Returns Landlock's version. */
export function enterLandlock({ syscall, prctl }: Libc, writable: readonly string[]): number {
  const version = syscall(CREATE_RULESET, null, 0, ASK_VERSION);
  const ofFiles = WRITE_FILE | (version >= 3 ? TRUNCATE : 0n);
  const ofFolders = ofFiles | REMOVE_AND_MAKE | (version >= 2 ? MOVE_BETWEEN_FOLDERS : 0n);
  const handled = Buffer.from(BigUint64Array.of(ofFolders, 0n, version >= 6 ? SIGNALS_STAY_INSIDE : 0n).buffer);
  const ruleset = syscall(CREATE_RULESET, handled, handled.length, 0);
  for (const path of writable.filter(existsSync)) {
    const fd = openSync(path, O_PATH);
    const rule = Buffer.alloc(12);
    rule[`writeBigUInt64${endianness()}`](fstatSync(fd).isDirectory() ? ofFolders : ofFiles);
    rule[`writeInt32${endianness()}`](fd, 8);
    syscall(ADD_RULE, ruleset, PATH_BENEATH, rule, 0);
    closeSync(fd);
  }
  prctl(PR_SET_NO_NEW_PRIVS, 1);
  syscall(RESTRICT_SELF, ruleset, 0);
  closeSync(ruleset);
  return version;
}
