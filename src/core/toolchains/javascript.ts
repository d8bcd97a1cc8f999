import * as z from 'zod/mini';
import type { CheckType } from '../model/evidence-types.js';
import { OUT_DIR } from '../model/paths.js';
import type { Found, FoundCheck, Project } from './project.js';

const strings = z.catch(z.record(z.string(), z.string()), {});
const manifestSchema = z.object({
  scripts: strings,
  dependencies: strings,
  devDependencies: strings,
  packageManager: z.catch(z.string(), ''),
});
type Manifest = z.infer<typeof manifestSchema>;

interface Manager {
  setup: string | undefined;
  exec: string;
  run: string;
}

function managerOf({ files }: Project, manifest: Manifest): Manager {
  const uses = (name: string, ...lockfiles: string[]): boolean =>
    manifest.packageManager.startsWith(`${name}@`) || lockfiles.some((file) => files.has(file));
  if (uses('pnpm', 'pnpm-lock.yaml'))
    return { setup: 'pnpm install --frozen-lockfile', exec: 'pnpm exec', run: 'pnpm run' };
  if (uses('yarn', 'yarn.lock'))
    return {
      setup: `yarn install ${files.has('.yarnrc.yml') ? '--immutable' : '--frozen-lockfile'}`,
      exec: 'yarn',
      run: 'yarn run',
    };
  if (uses('bun', 'bun.lock', 'bun.lockb'))
    return { setup: 'bun install --frozen-lockfile', exec: 'bunx --no-install', run: 'bun run' };
  const hasDependencies = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  const isLocked = files.has('package-lock.json') || files.has('npm-shrinkwrap.json');
  return {
    setup: isLocked ? 'npm ci' : hasDependencies ? 'npm install --no-package-lock' : undefined,
    exec: 'npx --no-install',
    run: 'npm run',
  };
}

const REPORT = `${OUT_DIR}/unit.json`;

interface Runner {
  name: string;
  format: string;
  /** Finds it in a script. What follows the match is the project's own arguments. */
  call: RegExp;
  /** The arguments that ours replace. */
  replaced: RegExp;
  command(exec: string, args: string, project: Project): string;
  reports?: string[];
}

const RUNNERS: Runner[] = [
  {
    name: 'vitest',
    format: 'JSON',
    call: /(?<![\w-])vitest(?:\s+(?:run|watch))?(?=\s|$)/,
    replaced: /\s(?:--(?:reporter|outputFile\S*?)[= ]\S+|--(?:watch|run|ui)(?:=\w+)?(?=\s|$)|-w(?=\s|$))/g,
    command: (exec, args) =>
      `${exec} vitest run${args} --allowOnly=false --reporter=default --reporter=json --outputFile.json=${REPORT}`,
    reports: [REPORT],
  },
  {
    name: 'jest',
    format: 'JSON',
    call: /(?<![\w-])jest(?:\.js)?(?=\s|$)/,
    replaced: /\s(?:--outputFile[= ]\S+|--(?:watch(?:All)?|json|ci)(?:=\w+)?(?=\s|$))/g,
    command: (exec, args) => `${exec} jest${args} --ci --json --outputFile=${REPORT}`,
    reports: [REPORT],
  },
  {
    name: 'mocha',
    format: 'JSON',
    call: /(?<![\w-])_?mocha(?=\s|$)/,
    replaced: /\s(?:(?:--reporter(?:-options?)?|-R|-O)[= ]\S+|(?:--watch|-w|--bail|-b)(?=\s|$))/g,
    // On standard output, because Mocha before 9.1 cannot write this report to a file.
    command: (exec, args) => `${exec} mocha${args} --forbid-only --reporter json`,
  },
  {
    name: 'node:test',
    format: 'TAP',
    call: /\b(?:node|tsx)(?=\s(?:.*\s)?--test(?:\s|$))/,
    replaced: /\s(?:--test-reporter(?:-destination)?[= ]\S+|--watch(?=\s|$))/g,
    command: (_, args) => `node --test-reporter=tap${args || ' --test'}`,
  },
  {
    name: 'tape',
    format: 'TAP',
    call: /(?<![\w-])tape(?=\s|$)/,
    replaced: /$^/g,
    command: (exec, args, { files }) => {
      const folder = ['test', 'tests'].find((name) => [...files].some((file) => file.startsWith(`${name}/`)));
      return `${exec} tape${args || (folder ? ` "${folder}/**/*.js"` : ' test.js')}`;
    },
  },
];

/** The commands of a script, and of the scripts that it calls. */
function commandsOf(scripts: Manifest['scripts'], name: string, depth = 0): string[] {
  const script = Object.hasOwn(scripts, name) ? (scripts[name] ?? '') : '';
  const commands = (script.match(/(?:"[^"]*"|'[^']*'|\d?>&\d|[^&|;])+/g) ?? []).map((command) => command.trim());
  return commands.filter(Boolean).flatMap((command) => {
    const called = /^(?:npm|pnpm|yarn|bun)(?:\s+-\S+)*(?:\s+run)?(?:\s+-\S+)*\s+([\w:.-]+)$/.exec(command)?.[1];
    return called && depth < 3 && Object.hasOwn(scripts, called) ? commandsOf(scripts, called, depth + 1) : [command];
  });
}

/** The runner is called directly, not through the script: a change can edit package.json freely, but not policy. */
function checkFor(runner: Runner, script: string, exec: string, project: Project): Omit<FoundCheck, 'name'> {
  const match = runner.call.exec(script);
  const args = match ? script.slice(match.index + match[0].length).replace(runner.replaced, '') : '';
  const variables = /^(?:cross-env\s+)?((?:\w+=(?:"[^"]*"|'[^']*'|\S*)\s+)+)/.exec(script)?.[1] ?? '';
  const modules =
    runner.name === 'jest' && /^node\s.*--experimental-vm-modules/.test(script)
      ? 'NODE_OPTIONS=--experimental-vm-modules '
      : '';
  const loader = match?.[0] === 'tsx' ? ' --import tsx' : '';
  const command = variables + modules + runner.command(exec, loader + args, project);
  return { type: 'test', command, reports: runner.reports, what: `${runner.name}, read as ${runner.format}` };
}

function testChecks(project: Project, manifest: Manifest, exec: string, notes: string[]): FoundCheck[] {
  const commands = commandsOf(manifest.scripts, 'test');
  const scripted = commands.flatMap((script) =>
    RUNNERS.filter(({ call }) => call.test(script))
      .slice(0, 1)
      .map((runner) => ({ runner, script })),
  );
  const usesNodeTest = (): boolean =>
    [...project.files]
      .filter((file) => /(?:^|[/._-])tests?[/._-].*[cm]?js$/.test(file))
      .slice(0, 200)
      .some((file) => /["']node:test["']/.test(project.read(file)));
  const isPresent = ({ name }: Runner): boolean =>
    name === 'node:test' ? usesNodeTest() : name in { ...manifest.dependencies, ...manifest.devDependencies };
  const found =
    scripted.length > 0
      ? scripted
      : RUNNERS.filter(isPresent)
          .slice(0, 1)
          .map((runner) => ({ runner, script: '' }));
  if (found.length > 0 && (commands.length > scripted.length || manifest.scripts.pretest)) {
    notes.push(
      'Your test script does more than run the tests. If they need the rest, such as a build, add it to the command.',
    );
  }
  return found.map(({ runner, script }, index) => ({
    name: index === 0 ? 'unit' : `suite-${index + 1}`,
    ...checkFor(runner, script, exec, project),
  }));
}

const SCRIPTS: [CheckType, string[]][] = [
  ['lint', ['lint']],
  ['build', ['build']],
  ['typecheck', ['typecheck', 'type-check', 'check-types', 'check:types', 'tsc']],
];

export function detectJavaScript(project: Project): Found {
  const notes: string[] = [];
  let value: unknown = {};
  try {
    value = JSON.parse(project.read('package.json') || '{}');
  } catch {
    notes.push('package.json is not valid JSON, so nothing was read from it.');
  }
  const manifest = manifestSchema.safeParse(value).data ?? manifestSchema.parse({});
  const { setup, exec, run } = managerOf(project, manifest);
  const tests = testChecks(project, manifest, exec, notes);
  const others = SCRIPTS.flatMap(([type, names]): FoundCheck[] => {
    const script = names.find((name) => Object.hasOwn(manifest.scripts, name));
    return script ? [{ name: type, type, command: `${run} ${script}`, what: `the ${script} script` }] : [];
  });
  return { setup, checks: [...tests, ...others], notes };
}
