import { ancestorCommandLines } from '../process/ancestors.js';

/** Hook managers put several processes between git and us. */
const MOST_ANCESTORS = 12;
const GIT_OPTIONS_WITH_VALUE = ['-c', '-C', '--git-dir', '--work-tree', '--namespace', '--config-env'];
const PUSH_OPTIONS_WITH_VALUE = ['--push-option', '--repo', '--receive-pack', '--exec', '--recurse-submodules'];

/** The arguments after `push`, if this is a `git push`. */
function pushArguments([program = '', ...args]: readonly string[]): string[] | undefined {
  const name = /([^\\/]*?)(?:\.exe)?$/i.exec(program)?.[1];
  if (name === 'git-push') return args;
  if (name !== 'git') return undefined;
  const verb = args.findIndex(
    (arg, at) => !arg.startsWith('-') && !GIT_OPTIONS_WITH_VALUE.includes(args[at - 1] ?? ''),
  );
  return args[verb] === 'push' ? args.slice(verb + 1) : undefined;
}

/** As git reads them: options can be bundled, abbreviated and negated, and the last one wins. */
export function asksForDryRun(args: readonly string[]): boolean {
  let dryRun = false;
  for (let at = 0; at < args.length && args[at] !== '--'; at++) {
    const arg = args[at] ?? '';
    if (arg.length >= '--dr'.length && '--dry-run'.startsWith(arg)) dryRun = true;
    else if (arg.length >= '--no-dr'.length && '--no-dry-run'.startsWith(arg)) dryRun = false;
    else if (PUSH_OPTIONS_WITH_VALUE.includes(arg)) at++;
    else if (/^-[^-]/.test(arg)) {
      const valueAt = arg.indexOf('o');
      if (arg.slice(0, valueAt < 0 ? undefined : valueAt).includes('n')) dryRun = true;
      if (valueAt === arg.length - 1) at++;
    }
  }
  return dryRun;
}

/** Whether a push may overwrite commits that this clone does not have. */
export function mayForce(args: readonly string[]): boolean {
  return args.some((arg) => /^(?:\+|--force$|--force-with-lease=.*:|--mi|-[a-np-z]*f)/.test(arg));
}

/** git tells pre-push of neither `--dry-run` nor `--mirror`; only its command line does. It is undefined where that cannot be seen. */
export async function argumentsOfPush(): Promise<string[] | undefined> {
  for await (const argv of ancestorCommandLines(MOST_ANCESTORS)) {
    const args = pushArguments(argv);
    if (args) return args;
  }
  return undefined;
}
