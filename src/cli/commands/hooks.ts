import { badInput } from '../../core/model/errors.js';
import { HOW_TO_INSTALL } from '../../core/model/hook-files.js';
import { findingLines, nextForFindings } from '../../core/render/guards.js';
import { oneLine } from '../../core/render/plain-text.js';
import { summaryOf } from '../../core/render/summary.js';
import { renderCheck } from '../../core/render/verdict.js';
import { LIMITS } from '../../core/util/limits.js';
import { plural } from '../../core/util/phrases.js';
import type { Gated } from '../../hooks/branch-gate.js';
import type { HookState } from '../../hooks/install.js';
import type { HookOptions, HooksResult, InstallOptions } from '../../workflows/share/hooks.js';
import type { PrePushResult } from '../../workflows/share/pre-push.js';
import { define, type FableCommand } from '../command.js';
import { repeatable } from '../options.js';
import { EXIT, type JsonFlag, nextLine, present, readStandardInput, renderError, styleOf, warn } from '../terminal.js';

const workflows = () => import('../../workflows/share/hooks.js');

const STATES: Record<HookState['state'], string> = {
  installed: 'installed',
  disabled: 'not running',
  foreign: 'not installed (another hook is there)',
  absent: 'not installed',
};

function hookLines({ folder, manager, hooks, snippet, program_found, cautions }: HooksResult): (string | false)[] {
  return [
    `Hooks in ${oneLine(folder)}${manager ? `, managed by ${manager}` : ''}`,
    ...hooks.map(
      ({ name, state, options, kept, problem }) =>
        `  ${name}: ${STATES[state]}${options && ` with ${oneLine(options)}`}${kept ? '; the hook that was there runs first' : ''}${problem ? ` (${oneLine(problem)})` : ''}`,
    ),
    ...cautions.map(oneLine),
    snippet !== null && `\nAdd this to lefthook.yml, then run: lefthook install\n\n${snippet}`,
    !program_found && `git-fable is not on PATH, so the hooks will refuse until it is: ${HOW_TO_INSTALL}`,
  ];
}

function describeBranch({ branch, verdict, unjudgedPlansNote, error, exempt }: Gated, isEarly: boolean): string[] {
  const name = oneLine(branch);
  if (error) return [`git fable: ${name} could not be judged.`, renderError(error)];
  if (exempt) return [`git fable: ${name} is exempt.`];
  if (!verdict) return [];
  if (!verdict.allowed && isEarly && verdict.reasons.every(({ awaits_signer }) => awaits_signer)) {
    return [
      `git fable: ${name} is untrusted until a trusted signer, such as CI or a reviewer, has signed. That can follow the push.`,
    ];
  }
  if (!verdict.allowed)
    return [`git fable: ${name} is not verified as committed.`, renderCheck(verdict, styleOf(process.stderr))];
  return [
    `git fable: ${name} PASS, ${summaryOf(verdict)}.`,
    ...(unjudgedPlansNote ? [`git fable: ${oneLine(unjudgedPlansNote)}`] : []),
  ];
}

/** The server cannot know whether evidence was never recorded or never pushed. */
function withPushStep(gated: Gated): Gated {
  const { verdict } = gated;
  return verdict?.next ? { ...gated, verdict: { ...verdict, next: `${verdict.next}, then: git fable push` } } : gated;
}

function prePushLines({
  branches,
  unverified: isUnverified,
  refused,
  publication,
  publishedRecords,
  syncError,
  lacksLfs,
  remote,
  draftPush,
}: PrePushResult): string[] {
  const draftHint = draftPush ? ` To share it as a draft: ${oneLine(draftPush)}` : '';
  const lines = [
    ...branches.flatMap((gated) => describeBranch(gated, true)),
    publishedRecords > 0 && `git fable: published ${plural(publishedRecords, 'record')} to ${oneLine(remote)}.`,
    publication === 'dry-run' && 'git fable: dry run, so no evidence was published.',
    publication === 'no-remote' &&
      `git fable: no evidence was published, because this clone has no remote "${oneLine(remote)}" for it.`,
    lacksLfs &&
      'git fable: this repository has Git LFS objects, and none was uploaded, because git-lfs is not on PATH.',
    syncError !== undefined && `git fable: the evidence was not published.\n${renderError(syncError)}`,
    refused &&
      `git fable: push refused.${isUnverified ? draftHint : ' To push the branch without its evidence: git push --no-verify'}`,
    !refused && isUnverified && 'git fable: pushing anyway (the hook is installed with --warn).',
  ];
  return lines.filter((line) => line !== false);
}

const hookInput = async (): Promise<string> => (await readStandardInput(LIMITS.hookInputBytes)).toString();

function addRunCommands(hooks: FableCommand): void {
  const run = hooks.command('run').description('What the hook scripts call.');

  run
    .command('pre-push [remote] [url]')
    .examples('git fable hooks run pre-push "$@"')
    .description('Gate the branches that git lists on standard input, then publish the evidence.')
    .option('--warn', 'never refuse')
    .action(async (named: string | undefined, url: string | undefined, flags: { warn?: boolean }) => {
      const remote = named ?? process.env.PRE_COMMIT_REMOTE_NAME;
      // As after `pre-commit run --hook-stage pre-push`.
      if (remote === undefined && process.env.PRE_COMMIT)
        return warn('git fable: nothing is being pushed, so nothing was judged.');
      if (remote === undefined)
        throw badInput('No remote is named: this command is for a hook to call.', 'git fable hooks install');
      const input = named === undefined ? undefined : await hookInput();
      const result = await (await import('../../workflows/share/pre-push.js')).runPrePush({
        ...flags,
        remote,
        url,
        input,
        onProgress: (chunk) => process.stderr.write(chunk),
      });
      for (const line of prePushLines(result)) warn(line);
      process.exitCode = result.refused ? EXIT.notVerified : EXIT.pass;
    });

  run
    .command('pre-receive')
    .examples('git fable hooks run pre-receive')
    .description('On a server: keep the evidence append-only, and gate the branches that git lists on standard input.')
    .action(async () => {
      const { branches, storeError, refused } = await (
        await import('../../workflows/share/pre-receive.js')
      ).runPreReceive({ input: await hookInput() });
      for (const line of branches.flatMap((gated) => describeBranch(withPushStep(gated), false))) warn(line);
      if (storeError) warn(renderError(storeError));
      if (refused)
        warn('git fable: push refused by the server. git fable push sends a branch together with its evidence.');
      process.exitCode = refused ? EXIT.notVerified : EXIT.pass;
    });

  run
    .command('pre-commit')
    .examples('git fable hooks run pre-commit --strict')
    .description('Check that the staged plans and config are well formed, and run the guards on what is staged.')
    .option('--strict', 'run the whole gate on what is staged')
    .action(async (flags: { strict?: boolean }) => {
      const { findings, verdict } = await (await import('../../workflows/share/pre-commit.js')).runPreCommit(flags);
      if (findings.length > 0) {
        const style = styleOf(process.stderr);
        warn(
          [
            ...findingLines(findings, style),
            'git fable: commit refused.',
            nextLine(style, nextForFindings(findings)),
          ].join('\n'),
        );
        process.exitCode = EXIT.notVerified;
      }
      if (!verdict) return;
      warn(
        `git fable: what is staged is not verified.\n${renderCheck(verdict, styleOf(process.stderr))}\ngit fable: commit refused.`,
      );
      process.exitCode = EXIT.notVerified;
    });
}

export function addHookCommands(program: FableCommand): void {
  const hooks = program.command('hooks').description('Install, remove and inspect the git hooks.');

  define(hooks, 'install')
    .description('Install pre-push and pre-commit, keeping the hooks that are there.')
    .examples('git fable hooks install', 'git fable hooks install --warn')
    .option('--warn', 'pre-push reports and publishes, and never refuses')
    .option('--strict', 'pre-commit runs the whole gate on what is staged')
    .option('--server', 'install pre-receive, in a bare repository')
    .option('--branch <glob>', 'with --server: also gate these branches (repeatable)', repeatable)
    .action(async (flags: InstallOptions & JsonFlag & { branch?: string[] }) => {
      const result = await (await workflows()).installHooks({ ...flags, branches: flags.branch });
      const remotes = oneLine(result.changed_remotes.join(', '));
      present(flags, result, () => [
        ...hookLines(result),
        remotes !== '' && `git fetch now brings evidence from ${remotes} too.`,
      ]);
    });

  define(hooks, 'uninstall')
    .description('Remove them, and put back the hooks that were there.')
    .examples('git fable hooks uninstall')
    .option('--server', 'in a bare repository')
    .action(async (flags: HookOptions & JsonFlag) => {
      const result = await (await workflows()).uninstallHooks(flags);
      present(flags, result, () =>
        result.hooks.length + result.cautions.length === 0
          ? result.manager === 'lefthook'
            ? 'Remove the git-fable commands from lefthook.yml.'
            : 'No git fable hook is installed.'
          : [
              ...result.hooks.map(
                ({ name, kept }) => `Removed ${name}${kept ? ', and put back the hook that was there' : ''}.`,
              ),
              ...result.cautions,
            ],
      );
    });

  define(hooks, 'status')
    .description('Say which hooks are installed.')
    .examples('git fable hooks status')
    .action(async (flags: JsonFlag) => {
      const result = await (await workflows()).hooksStatus();
      const isComplete = result.hooks.every(({ state, problem }) => state === 'installed' && !problem);
      present(flags, result, (style) => [
        ...hookLines(result),
        !isComplete &&
          nextLine(
            style,
            result.manager === 'lefthook'
              ? 'add what git fable hooks install prints to lefthook.yml, then: lefthook install'
              : 'git fable hooks install',
          ),
      ]);
    });

  addRunCommands(hooks);
}
