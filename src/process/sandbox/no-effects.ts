// A seccomp filter under which a process can compute and read, and is ended at any other call: a write, a connection or
// a new process. Made-up input runs under it. The process installs it itself, once it has loaded the code.

/** A call's number on x64, and on arm64 if it has one there. */
type Numbers = [number, number?];

// biome-ignore format: a table
const HARMLESS: Record<string, Numbers> = {
  read: [0, 63], readv: [19, 65], pread64: [17, 67], preadv: [295, 69], close: [3, 57], lseek: [8, 62],
  stat: [4], lstat: [6], fstat: [5, 80], newfstatat: [262, 79], statx: [332, 291], statfs: [137, 43], fstatfs: [138, 44],
  access: [21], faccessat: [269, 48], faccessat2: [439, 439], readlink: [89], readlinkat: [267, 78],
  fsync: [74, 82], getdents64: [217, 61], getcwd: [79, 17], ioctl: [16, 29],
  mmap: [9, 222], munmap: [11, 215], mprotect: [10, 226], pkey_mprotect: [329, 288], mremap: [25, 216],
  madvise: [28, 233], brk: [12, 214], membarrier: [324, 283],
  futex: [202, 98], set_robust_list: [273, 99], rseq: [334, 293], prctl: [157, 167], getcpu: [309, 168],
  sched_yield: [24, 124], sched_getaffinity: [204, 123], sched_getparam: [143, 121], sched_getscheduler: [145, 120],
  nanosleep: [35, 101], clock_nanosleep: [230, 115], clock_gettime: [228, 113], clock_getres: [229, 114],
  gettimeofday: [96, 169], time: [201], times: [100, 153], setitimer: [38, 103], getrandom: [318, 278],
  getpid: [39, 172], getppid: [110, 173], gettid: [186, 178], getuid: [102, 174], geteuid: [107, 175],
  getgid: [104, 176], getegid: [108, 177], capget: [125, 90], getpriority: [140, 141],
  uname: [63, 160], sysinfo: [99, 179], getrusage: [98, 165], prlimit64: [302, 261], getrlimit: [97, 163],
  rt_sigaction: [13, 134], rt_sigprocmask: [14, 135], rt_sigreturn: [15, 139], sigaltstack: [131, 132],
  restart_syscall: [219, 128], poll: [7], ppoll: [271, 73], select: [23], pselect6: [270, 72],
  epoll_wait: [232], epoll_pwait: [281, 22], epoll_ctl: [233, 21], recvmsg: [47, 212], recvfrom: [45, 207],
  epoll_create1: [291, 20], eventfd2: [290, 19], pipe2: [293, 59],
  // Only for the ring through which Node waits for events. No other can be set up.
  io_uring_enter: [426, 426], exit: [60, 93], exit_group: [231, 94],
};
/** The filter cannot see their arguments. The C library and Node then use older calls. */
const ABSENT: Record<string, Numbers> = { clone3: [435, 435], openat2: [437, 437], io_uring_setup: [425, 425] };
const WRITING: Record<string, Numbers> = { write: [1, 64], writev: [20, 66], sendto: [44, 206], sendmsg: [46, 211] };
const [OPEN, OPENAT, CLONE, FCNTL]: Numbers[] = [[2], [257, 56], [56, 220], [72, 25]];
/** A copy of an open file's descriptor could get a number that may be written to. */
const COPYING = [0, 1030];
const [WRITE_FLAGS, AS_THREAD] = [0x243, 0x10000];

const MACHINES: Record<string, { id: number; seccomp: number; column: 0 | 1 }> = {
  x64: { id: 0xc000003e, seccomp: 317, column: 0 },
  arm64: { id: 0xc00000b7, seccomp: 277, column: 1 },
};
const [LOAD, JUMP_IF_EQUAL, JUMP_IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x45, 0x06];
const [ALLOW, KILL, NO_SUCH_CALL] = [0x7fff0000, 0x80000000, 0x50000 + 38];

/** Each instruction is two words. Between `start` and `end`, `allowing` is repeated with a descriptor in place of its null. */
export interface NoEffects {
  seccomp: number;
  start: number[];
  allowing: (number | null)[];
  end: number[];
}

export const canDenyEffects = process.platform === 'linux' && Object.hasOwn(MACHINES, process.arch);

export function noEffectsFilter(): NoEffects {
  const { id = 0, seccomp = 0, column = 0 } = MACHINES[process.arch] ?? {};
  const step = (code: number, value: number, skipIfSo = 0, skipIfNot = 0): number[] => [
    (code | (skipIfSo << 16) | (skipIfNot << 24)) >>> 0,
    value,
  ];
  const numbersOf = (calls: readonly (Numbers | undefined)[]): number[] =>
    calls.flatMap((each) => each?.[column] ?? []);
  const argument = (at: number): number[] => step(LOAD, 16 + 8 * at);
  const answering = (calls: Record<string, Numbers>, answer: number): number[] =>
    numbersOf(Object.values(calls)).flatMap((number) => [
      ...step(JUMP_IF_EQUAL, number, 0, 1),
      ...step(RETURN, answer),
    ]);
  const byFlags = (call: Numbers | undefined, at: number, flags: number, [ifAny, ifNone]: [number, number]): number[] =>
    numbersOf([call]).flatMap((number) => [
      ...step(JUMP_IF_EQUAL, number, 0, 4),
      ...argument(at),
      ...step(JUMP_IF_ANY_BIT, flags, 0, 1),
      ...step(RETURN, ifAny),
      ...step(RETURN, ifNone),
    ]);
  const writing = numbersOf(Object.values(WRITING));
  const start = [
    ...[step(LOAD, 4), step(JUMP_IF_EQUAL, id, 1), step(RETURN, KILL), step(LOAD, 0)].flat(),
    ...answering(HARMLESS, ALLOW),
    ...answering(ABSENT, NO_SUCH_CALL),
    ...byFlags(OPEN, 1, WRITE_FLAGS, [KILL, ALLOW]),
    ...byFlags(OPENAT, 2, WRITE_FLAGS, [KILL, ALLOW]),
    ...byFlags(CLONE, 0, AS_THREAD, [ALLOW, KILL]),
    ...numbersOf([FCNTL]).flatMap((number) => [
      ...step(JUMP_IF_EQUAL, number, 0, COPYING.length + 3),
      ...argument(1),
      ...COPYING.flatMap((command, at) => step(JUMP_IF_EQUAL, command, COPYING.length - at)),
      ...step(RETURN, ALLOW),
      ...step(RETURN, KILL),
    ]),
    ...writing.flatMap((number, at) => step(JUMP_IF_EQUAL, number, writing.length - at)),
    ...step(RETURN, KILL),
    ...argument(0),
  ];
  return {
    seccomp,
    start,
    allowing: [step(JUMP_IF_EQUAL, 0, 0, 1)[0] ?? 0, null, ...step(RETURN, ALLOW)],
    end: step(RETURN, KILL),
  };
}
