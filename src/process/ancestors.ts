import { existsSync, readFileSync } from 'node:fs';
import { systemCode } from '../core/model/errors.js';

interface ProcessInfo {
  parent: number;
  argv: string[];
}

function fromProc(pid: number): ProcessInfo {
  const parent = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  return { parent, argv: readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0') };
}

async function fromProgram(pid: number): Promise<ProcessInfo> {
  const { execa } = await import('execa');
  const query = `Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}' | ForEach-Object { [string]$_.ParentProcessId + ' ' + $_.CommandLine }`;
  const { stdout } =
    process.platform === 'win32'
      ? await execa('powershell', ['-NoProfile', '-NonInteractive', '-Command', query])
      : await execa('ps', ['-ww', '-o', 'ppid=', '-o', 'args=', '-p', String(pid)]);
  const [parent, ...argv] = (stdout.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/, '$1'));
  return { parent: Number(parent), argv };
}

/** The command lines of this process's ancestors, nearest first, as far as the system tells. */
export async function* ancestorCommandLines(most: number): AsyncGenerator<string[]> {
  const inspect = existsSync('/proc/self/cmdline') ? fromProc : fromProgram;
  for (let pid = process.ppid, count = 0; pid > 0 && count < most; count++) {
    let info: ProcessInfo;
    try {
      info = await inspect(pid);
    } catch {
      return;
    }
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
