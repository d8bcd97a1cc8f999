// Landlock does not cover a file's mode, owner, times or attributes, nor truncation before Linux 6.2, so `chmod -R` would
// get through. A seccomp filter stops each such call until this process has looked at its path.
import { closeSync, openSync, readSync, realpathSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../paths.js';
import type { Libc } from './libc.js';

/** Which arguments of a call name its file, by position. */
interface Shape {
  fd?: number;
  path?: number;
  flags?: number;
  isOfLink?: boolean;
}

const BY_PATH: Shape = { path: 0 };
const OF_LINK: Shape = { path: 0, isOfLink: true };
const BY_FD: Shape = { fd: 0 };
const at = (flags?: number): Shape => ({ fd: 0, path: 1, flags });

/** Each call's shape, and its number on x64 and on arm64. */
const CALLS: Record<string, [Shape, number, number?]> = {
  chmod: [BY_PATH, 90],
  fchmod: [BY_FD, 91, 52],
  fchmodat: [at(), 268, 53],
  fchmodat2: [at(3), 452, 452],
  chown: [BY_PATH, 92],
  fchown: [BY_FD, 93, 55],
  lchown: [OF_LINK, 94],
  fchownat: [at(4), 260, 54],
  utime: [BY_PATH, 132],
  utimes: [BY_PATH, 235],
  futimesat: [at(), 261],
  utimensat: [at(3), 280, 88],
  truncate: [BY_PATH, 76, 45],
  setxattr: [BY_PATH, 188, 5],
  lsetxattr: [OF_LINK, 189, 6],
  fsetxattr: [BY_FD, 190, 7],
  removexattr: [BY_PATH, 197, 14],
  lremovexattr: [OF_LINK, 198, 15],
  fremovexattr: [BY_FD, 199, 16],
};
const MACHINES: Record<string, { id: number; seccomp: number; column: 1 | 2 }> = {
  x64: { id: 0xc000003e, seccomp: 317, column: 1 },
  arm64: { id: 0xc00000b7, seccomp: 277, column: 2 },
};

const [LOAD, JUMP_IF_EQUAL, RETURN] = [0x20, 0x15, 0x06];
const [ALLOW, ASK] = [0x7fff0000, 0x7fc00000];
const SET_FILTER = 1;
/** The filter gets a descriptor to listen on, and switches on no mitigation that would slow the tests. */
const FILTER_FLAGS = 8 | 4;
/** From Linux 5.19, a signal need not interrupt a call that is being looked at. */
const UNINTERRUPTED = 32;
const [RECEIVE, ANSWER, CONTINUE] = [0xc0502100, 0xc0182101, 1];
const [AT_FDCWD, AT_SYMLINK_NOFOLLOW, PATH_MAX] = [-100, 0x100n, 4096];

function filterFor(machine: number, numbers: readonly number[]): Buffer {
  const program: [code: number, value: number, skipIfSo?: number, skipIfNot?: number][] = [
    [LOAD, 4],
    [JUMP_IF_EQUAL, machine, 0, numbers.length + 1],
    [LOAD, 0],
    ...numbers.map((number, index): [number, number, number] => [JUMP_IF_EQUAL, number, numbers.length - index]),
    [RETURN, ALLOW],
    [RETURN, ASK],
  ];
  const words = program.flatMap(([code, value, ifSo = 0, ifNot = 0]) => [code | (ifSo << 16) | (ifNot << 24), value]);
  return Buffer.from(Uint32Array.from(words).buffer);
}

/** Paths are held as latin1, so that a name in any encoding stays what it is. */
function textAt(pid: number, address: bigint): string {
  const fd = openSync(`/proc/${pid}/mem`, 'r');
  try {
    const bytes = Buffer.alloc(PATH_MAX + 1);
    readSync(fd, bytes, 0, PATH_MAX, address);
    return bytes.toString('latin1', 0, bytes.indexOf(0));
  } finally {
    closeSync(fd);
  }
}

/** The real path of the file that a call is about. Undefined if it has none, so that the call can do no harm. */
function fileOf(pid: number, shape: Shape, argument: (index: number | undefined) => bigint): string | undefined {
  const fd = shape.fd === undefined ? AT_FDCWD : Number(BigInt.asIntN(32, argument(shape.fd)));
  const start = `/proc/${pid}/${fd === AT_FDCWD ? 'cwd' : `fd/${fd}`}`;
  const given = argument(shape.path) === 0n ? '' : textAt(pid, argument(shape.path));
  const path = given.startsWith('/')
    ? given.replace(/^\/(?:proc\/(?:thread-)?self|dev(?=\/fd\/))/, `/proc/${pid}`)
    : [start, given].filter(Boolean).join('/');
  const isOfLink = /[^/]$/.test(given) && (shape.isOfLink || (argument(shape.flags) & AT_SYMLINK_NOFOLLOW) !== 0n);
  const real = (text: string): string => realpathSync.native(Buffer.from(text, 'latin1'), 'latin1');
  try {
    return isOfLink ? join(real(dirname(path)), basename(path)) : real(path);
  } catch {
    return undefined;
  }
}

/** Guards all that this thread starts from now on. False where Linux refuses, as when another program listens already. */
export function guardAttributes(libc: Libc, writable: readonly string[]): boolean {
  const machine = MACHINES[process.arch];
  if (!machine) return false;
  const shapes = new Map(
    Object.values(CALLS).flatMap((call) => {
      const number = call[machine.column];
      return number === undefined ? [] : [[number, call[0]] as const];
    }),
  );
  const filter = filterFor(machine.id, [...shapes.keys()]);
  const program = Buffer.from(BigUint64Array.of(BigInt(filter.length / 8), libc.addressOf(filter)).buffer);
  const listenWith = (flags: number): number | undefined => {
    try {
      return libc.syscall(machine.seccomp, SET_FILTER, flags, program);
    } catch {
      return undefined;
    }
  };
  const listener = listenWith(FILTER_FLAGS | UNINTERRUPTED) ?? listenWith(FILTER_FLAGS);
  if (listener === undefined) return false;
  const allowed = writable.map((path) => Buffer.from(path).toString('latin1'));
  const isAllowed = (request: Buffer): boolean => {
    const argument = (index: number | undefined): bigint =>
      index === undefined ? 0n : request.readBigUInt64LE(32 + 8 * index);
    try {
      const file = fileOf(request.readUInt32LE(8), shapes.get(request.readInt32LE(16)) ?? {}, argument);
      return file === undefined || allowed.some((path) => isInside(path, file));
    } catch {
      // The caller's memory cannot be read, so the file could be any.
      return false;
    }
  };
  libc.onReadable(listener, () => {
    const [request, answer] = [Buffer.alloc(80), Buffer.alloc(24)];
    try {
      libc.ioctl(listener, RECEIVE, request);
      request.copy(answer, 0, 0, 8);
      if (isAllowed(request)) answer.writeUInt32LE(CONTINUE, 20);
      else answer.writeInt32LE(-constants.errno.EACCES, 16);
      libc.ioctl(listener, ANSWER, answer);
    } catch {
      // The caller was killed or interrupted meanwhile, and needs no answer.
    }
  });
  return true;
}
