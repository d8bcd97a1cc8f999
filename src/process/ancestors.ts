import { existsSync, readFileSync } from 'node:fs';
import { systemCode } from '../core/model/errors.js';
import { findProgram } from './find-program.js';
import { SYSTEM } from './systems.js';

interface ProcessInfo {
  parent: number;
  argv: string[];
}

function fromProc(pid: number): ProcessInfo {
  const parent = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  return { parent, argv: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replace(/\0$/, '').split('\0') };
}

/** Reads a list of processes. Its command lines have lost their quotes, so a program's path may have spaces in it. */
export function parseProcesses(listing: string): Map<number, ProcessInfo> {
  const lines = listing.matchAll(/^ *(\d+) +(\d+) (.*)/gm);
  return new Map(
    Array.from(lines, ([, pid, parent, line = '']) => {
      const [, program, rest = line] = /^\s*"?(?:[^"]*?[\\/])??(git(?:-push)?)(?:\.exe)?"?(\s.*)/i.exec(line) ?? [];
      const words = (rest.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/, '$1'));
      return [Number(pid), { parent: Number(parent), argv: program ? [program.toLowerCase(), ...words] : words }];
    }),
  );
}

async function fromListing(): Promise<(pid: number) => ProcessInfo | undefined> {
  const { execa } = await import('execa');
  const [program = '', ...args] = SYSTEM.listProcesses;
  const processes = parseProcesses(
    (await execa(findProgram(program) ?? program, args, { reject: false })).stdout ?? '',
  );
  return (pid) => processes.get(pid);
}

/** The command lines of this process's ancestors, nearest first, as far as the system tells. */
export async function* ancestorCommandLines(most: number): AsyncGenerator<string[]> {
  const inspect = existsSync('/proc/self/cmdline') ? fromProc : await fromListing();
  for (let pid = process.ppid, count = 0; pid > 0 && count < most; count++) {
    let info: ProcessInfo | undefined;
    try {
      info = inspect(pid);
    } catch {
      return;
    }
    if (!info) return;
    yield info.argv;
    pid = info.parent;
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
}
