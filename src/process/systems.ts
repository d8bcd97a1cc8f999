import { posix, win32 } from 'node:path';

// All that differs between POSIX systems and Windows. It touches no file, so both can be tested anywhere.

export interface System {
  /** Where a program of some name may be, in order. Never in the working folder, which may be a stranger's checkout. */
  programPaths(name: string, searchPath: string): string[];
  /** Where the bash that runs commands may be, given where git is. Undefined where the system's shell does that. */
  bashPaths(git: string | undefined): string[] | undefined;
  /** A command of a config, which a whole team shares, as this system needs it. */
  localCommand(command: string): string;
  /** A folder as a shell script's PATH has it. */
  shellPath(folder: string): string;
  /** A path that a runner reports, from the root and with forward slashes. Any other text stays as it is. */
  fromRoot(root: string, reported: string): string;
  hasProcessGroups: boolean;
  /** Prints the id, the parent's id and the command line of every process. */
  listProcesses: string[];
  opener: string;
}

export const POSIX: System = {
  programPaths: (name, searchPath) =>
    searchPath
      .split(':')
      .filter(Boolean)
      .map((folder) => posix.join(folder, name)),
  bashPaths: () => undefined,
  localCommand: (command) => command,
  shellPath: (folder) => folder,
  fromRoot: (root, reported) => (reported.startsWith(root) ? posix.relative(root, reported) : reported),
  hasProcessGroups: true,
  listProcesses: ['ps', '-A', '-ww', '-o', 'pid=', '-o', 'ppid=', '-o', 'args='],
  opener: 'xdg-open',
};

const forward = (path: string): string => path.replaceAll('\\', '/');

export const WINDOWS: System = {
  programPaths: (name, searchPath) =>
    searchPath
      .split(';')
      .map((folder) => folder.replaceAll('"', ''))
      .filter((folder) => win32.isAbsolute(folder))
      .flatMap((folder) => ['.exe', '.cmd', ''].map((extension) => win32.join(folder, name + extension))),
  // The bash on PATH is usually WSL's. Git for Windows has git in cmd, mingw64/bin or mingw64/libexec/git-core.
  bashPaths: (git) =>
    git ? [2, 3, 4].map((depth) => win32.join(git, ...Array<string>(depth).fill('..'), 'bin', 'bash.exe')) : [],
  localCommand: (command) =>
    command.replace(/(?<![\w-])(\.?venv)\/bin\//g, '$1/Scripts/').replace(/(?<=^|&& |\|\| |; )python3(?= )/g, 'python'),
  shellPath: (folder) => forward(folder).replace(/^(\w):/, (_, drive: string) => `/${drive.toLowerCase()}`),
  fromRoot: (root, reported) =>
    forward(reported).toLowerCase().startsWith(forward(root).toLowerCase())
      ? forward(win32.relative(root, reported))
      : reported,
  hasProcessGroups: false,
  listProcesses: [
    'powershell',
    '-NoProfile',
    '-NonInteractive',
    '-Command',
    "Get-CimInstance Win32_Process | ForEach-Object { [string]$_.ProcessId + ' ' + $_.ParentProcessId + ' ' + $_.CommandLine }",
  ],
  opener: 'explorer',
};

export const SYSTEM: System =
  process.platform === 'win32' ? WINDOWS : { ...POSIX, ...(process.platform === 'darwin' && { opener: 'open' }) };
