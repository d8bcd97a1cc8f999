import { copyFileSync, existsSync, mkdirSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Environment } from '../../git/git.js';
import { entriesOf, realPath } from '../../process/paths.js';
import { removeFolder } from '../../process/remove-folder.js';
import { makeTemporaryFolder } from '../../process/temporary-folders.js';
import { IN_TEMPORARY, type ToolFolder, XDG_FOLDERS } from './tool-folders.js';

/** A server that a build tool has left running is outside the sandbox, and would run the tests there. */
const WITHOUT_SERVERS: Environment = {
  NX_DAEMON: 'false',
  DISABLE_SPRING: '1',
  MSBUILDDISABLENODEREUSE: '1',
  MVND_NO_DAEMON: 'true',
};

const JVM_FILE = /\.(?:java|kts?|scala|groovy|gradle|clj)$|(?:^|\/)pom\.xml$/;

const withOptions = (given: string | undefined, ...options: string[]): string =>
  [given ?? [], options].flat().join(' ');

/** A home folder and a temporary folder for one run. They hold nothing but the way to the user's toolchains. */
export class ThrowawayHome {
  readonly folder: string;
  private readonly home: string;
  private readonly temporary: string;

  constructor(private readonly tools: readonly ToolFolder[]) {
    // The names are short, because the path of a socket in there may have only about 100 bytes.
    this.folder = realpathSync.native(makeTemporaryFolder());
    this.home = join(this.folder, 'home');
    this.temporary = join(this.folder, 't');
    this.fill();
  }

  /** Makes it as it was at first, but for some entries of its temporary folder. False if a run has made that unsafe. */
  renew(kept: RegExp | undefined): boolean {
    if (realPath(this.temporary) !== this.temporary) return false;
    const pathsIn = (folder: string, isKept: (name: string) => boolean): string[] =>
      entriesOf(folder).flatMap(({ name }) => (isKept(name) ? [] : [join(folder, name)]));
    try {
      for (const path of pathsIn(this.folder, (name) => name === 't')) removeFolder(path);
      for (const path of pathsIn(this.temporary, (name) => kept?.test(name) === true)) removeFolder(path);
      this.fill();
      return true;
    } catch {
      return false;
    }
  }

  /** The environment of a run in it. `files` are those of the project. */
  environment(env: Environment, files: readonly string[]): Environment {
    const { home, temporary } = this;
    return {
      ...env,
      ...Object.fromEntries(this.tools.flatMap(({ variable, path }) => (variable ? [[variable, path]] : []))),
      ...Object.fromEntries(Object.entries(XDG_FOLDERS).map(([name, usual]) => [name, env[name] && join(home, usual)])),
      ...WITHOUT_SERVERS,
      HOME: home,
      TMPDIR: temporary,
      TMP: env.TMP && temporary,
      TEMP: env.TEMP && temporary,
      GOTMPDIR: undefined,
      PYTHONUSERBASE: env.PYTHONUSERBASE ?? (process.platform === 'linux' ? join(homedir(), '.local') : undefined),
      XDG_RUNTIME_DIR: env.XDG_RUNTIME_DIR && join(this.folder, 'run'),
      USERPROFILE: env.USERPROFILE && home,
      APPDATA: env.APPDATA && join(home, 'AppData', 'Roaming'),
      LOCALAPPDATA: env.LOCALAPPDATA && join(home, 'AppData', 'Local'),
      // Java reads neither HOME nor TMPDIR.
      ...(files.some((file) => JVM_FILE.test(file)) && {
        JAVA_TOOL_OPTIONS: withOptions(
          env.JAVA_TOOL_OPTIONS,
          `"-Duser.home=${home}"`,
          `"-Djava.io.tmpdir=${temporary}"`,
        ),
        GRADLE_OPTS: withOptions(env.GRADLE_OPTS, '-Dorg.gradle.daemon=false'),
      }),
    };
  }

  remove(): void {
    removeFolder(this.folder);
  }

  private fill(): void {
    for (const folder of [this.home, this.temporary, join(this.folder, 'run')])
      mkdirSync(folder, { mode: 0o700, recursive: true });
    for (const { at, path } of this.tools) if (at) this.bring(path, at);
  }

  /** A file of settings is copied, so that a test may edit it. All else is linked. */
  private bring(path: string, at: string): void {
    const place = at.startsWith(IN_TEMPORARY)
      ? join(this.temporary, at.slice(IN_TEMPORARY.length))
      : join(this.home, at);
    const stats = statSync(path, { throwIfNoEntry: false });
    // Below a link, it is the user's own folder.
    if (!stats || existsSync(place) || realPath(place) !== place) return;
    mkdirSync(dirname(place), { recursive: true });
    const isWritable = this.tools.some(({ writable }) => writable.includes(path));
    if (stats.isFile() && !isWritable) copyFileSync(path, place);
    else symlinkSync(path, place, 'junction');
  }
}
