import { getSystemErrorName } from 'node:util';

type Argument = number | bigint | Buffer | null;

/** The calls of Linux's C library that Node does not offer. */
export interface Libc {
  /** These three throw an error that has the system's code. */
  syscall(number: number, ...args: Argument[]): number;
  prctl(option: number, value: number): number;
  ioctl(fd: number, request: number, data: Buffer): number;
  /** Collects a child process that has ended. */
  reap(pid: number): void;
  addressOf(buffer: Buffer): bigint;
  onReadable(fd: number, listener: () => void): void;
}

const WNOHANG = 1;

/** koffi stops a poll when its handle is collected. */
const polls: unknown[] = [];

export async function loadLibc(): Promise<Libc> {
  const koffi = await import('koffi');
  const library = koffi.load(null);
  const checked = (declaration: string) => {
    const call = library.func(declaration);
    return (first: number, ...rest: Argument[]): number => {
      // The three take any number of arguments, which koffi wants each after its type.
      const padded = [...rest, 0, 0, 0, 0].slice(0, 4);
      const typed = padded.flatMap((value) => [typeof value === 'object' ? 'void *' : 'long', value]);
      const result = Number(call(first, ...typed));
      if (result >= 0) return result;
      const code = getSystemErrorName(-koffi.errno());
      throw Object.assign(new Error(code), { code });
    };
  };
  const waitpid = library.func('int waitpid(int, void *, int)');
  return {
    syscall: checked('long syscall(long, ...)'),
    prctl: checked('int prctl(int, ...)'),
    ioctl: checked('int ioctl(int, ...)'),
    reap: (pid) => waitpid(pid, null, WNOHANG),
    addressOf: (buffer) => koffi.address(buffer),
    onReadable: (fd, listener) => void polls.push(koffi.node.poll(fd, { readable: true }, listener)),
  };
}
