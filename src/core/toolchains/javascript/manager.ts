import * as z from 'zod/mini';
import { jsonIfAny } from '../../util/text.js';
import type { Project } from '../project.js';
import type { Launcher } from '../toolchain.js';

const strings = z.catch(z.record(z.string(), z.string()), {});
const globs = z.array(z.string());
const manifestSchema = z.object({
  name: z.catch(z.string(), ''),
  scripts: strings,
  dependencies: strings,
  devDependencies: strings,
  packageManager: z.catch(z.string(), ''),
  workspaces: z.catch(z.union([globs, z.object({ packages: globs })]), []),
});
export type PackageJson = z.infer<typeof manifestSchema>;

export function packageJsonOf({ read }: Pick<Project, 'read'>, folder = ''): PackageJson {
  return manifestSchema.safeParse(jsonIfAny(read(`${folder}package.json`))).data ?? manifestSchema.parse({});
}

export interface Manager {
  setup: string | undefined;
  /** Starts a program of a dependency. */
  exec: string;
  run: string;
  /** Runs the build script of every package of a workspace. */
  buildAll: string;
  /** Under Plug'n'Play, only a Node that Yarn starts finds the dependencies. */
  node: string;
}

export function managerOf({ files }: Project, manifest: PackageJson): Manager {
  const uses = (name: string, ...marks: string[]): boolean =>
    manifest.packageManager.startsWith(`${name}@`) || marks.some((file) => files.has(file));
  const frozen = (lockfile: string, flag: string): string => (files.has(lockfile) ? ` ${flag}` : '');
  if (uses('pnpm', 'pnpm-lock.yaml', 'pnpm-workspace.yaml')) {
    const setup = `pnpm install${frozen('pnpm-lock.yaml', '--frozen-lockfile') || ' --no-lockfile'}`;
    return { setup, exec: 'pnpm exec', run: 'pnpm run', buildAll: 'pnpm --recursive run build', node: 'node' };
  }
  if (uses('yarn', 'yarn.lock')) {
    const isModern = files.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(manifest.packageManager);
    const setup = `yarn install ${isModern ? '--immutable' : '--frozen-lockfile'}`;
    // Yarn 1 prints a banner, and takes a script before a program of the same name.
    return isModern
      ? {
          setup,
          exec: 'yarn run -B',
          run: 'yarn run',
          buildAll: 'yarn workspaces foreach -At run build',
          node: 'yarn node',
        }
      : { setup, exec: 'yarn', run: 'yarn run', buildAll: 'yarn workspaces run build', node: 'node' };
  }
  if (uses('bun', 'bun.lock', 'bun.lockb'))
    return {
      setup: 'bun install --frozen-lockfile',
      exec: 'bunx --no-install',
      run: 'bun run',
      buildAll: 'bun run --filter "*" build',
      node: 'node',
    };
  const { dependencies, devDependencies, workspaces } = manifest;
  const hasWork = Object.keys({ ...dependencies, ...devDependencies, ...workspaces }).length > 0;
  const isLocked = files.has('package-lock.json') || files.has('npm-shrinkwrap.json');
  return {
    setup: isLocked ? 'npm ci' : hasWork ? 'npm install --no-package-lock' : undefined,
    exec: 'npx --no-install',
    run: 'npm run',
    buildAll: 'npm run build --workspaces --if-present',
    node: 'node',
  };
}

export const LAUNCHERS: Launcher[] = [
  { call: /(?:npx|bunx)(?: --no(?:-install)?)?|pnpm exec|yarn run -B/, programs: 'node_modules/.bin' },
  {
    call: /yarn|pnpm/,
    programs: 'node_modules/.bin',
    meansOther: (name, read) => Object.hasOwn(packageJsonOf({ read }).scripts, name),
  },
];

/** Programs that no package supplies. */
const OF_THE_SYSTEM =
  /\/|^(?:npm|npx|pnpm|pnpx|yarn|bunx?|deno|(?:ba|z)?sh|env|cd|export|set|echo|printf|true|false|exit|test|\[|rm|cp|mv|mkdir|ln|cat|touch|sleep|find|grep|sed|diff|git|make|docker(?:-compose)?|python3?|cargo|go|time|timeout|xvfb-run)$/;

/** One step of a script as a command that works outside the script, where the packages' programs are not on PATH. */
export function standalone(words: readonly string[], { exec, node }: Manager): string {
  const isWrapper = (word: string, index: number): boolean =>
    /^(?:\w+=|(?:env|time|timeout)$)/.test(word) || (words[index - 1] === 'timeout' && /^\d/.test(word));
  const at = words.findIndex((word, index) => !isWrapper(word, index));
  const name = words[at] ?? '';
  const start =
    name === 'node' ? node : at < 0 || /^-/.test(name) || OF_THE_SYSTEM.test(name) ? name : `${exec} ${name}`;
  // A shell script finds the packages' programs only as npm would show them to it.
  if (/^(?:(?:ba|z)?sh|make|xvfb-run|\S+\.sh)$/.test(name))
    return ['PATH="$PWD/node_modules/.bin:$PATH"', ...words].join(' ');
  return words.map((word, index) => (index === at ? start : word)).join(' ');
}
