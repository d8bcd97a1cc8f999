import { oneLine, programOutput } from '../../core/render/plain-text.js';
import { plural } from '../../core/util/phrases.js';
import type { PushResult } from '../../workflows/share/push-fetch.js';
import { define, type FableCommand } from '../command.js';
import { EXIT, type JsonFlag, present, warn } from '../terminal.js';

const workflows = () => import('../../workflows/share/push-fetch.js');

function describePush(
  { pushed, branch, pushed_records, remote, evidence_remote }: PushResult,
  evidenceOnly = false,
): string {
  const records = plural(pushed_records, 'new record');
  if (!pushed)
    return evidence_remote ? 'The branch was not pushed: a hook refused.' : 'Nothing was pushed: a hook refused.';
  if (branch)
    return `Pushed ${branch}${evidence_remote ? ` to ${remote},` : ''} and ${records} to ${evidence_remote ?? remote}.`;
  return `Pushed ${records} to ${evidence_remote ?? remote}.${evidenceOnly ? ' The evidence of commits that it does not have goes when they do.' : ' No commit was pushed, because HEAD is on no branch that has one. To push a branch, name it.'}`;
}

export function addShareCommands(program: FableCommand): void {
  define(program, 'push [remote] [branch]')
    .description('Push a branch and its evidence together, atomically. Never forces.')
    .examples('git fable push', 'git fable push origin --evidence-only')
    .option('--evidence-only', 'push no branch, only the evidence of commits that the remote has')
    .option('--notes', "also export the tip's verdict, and publish the notes")
    .action(
      async (remote: string | undefined, branch: string | undefined, flags: JsonFlag & { evidenceOnly?: boolean }) => {
        const result = await (await workflows()).push({ ...flags, remote, branch });
        if (result.messages.trim() !== '') warn(programOutput(result.messages).trimEnd());
        present(flags, result, () => oneLine(describePush(result, flags.evidenceOnly)));
        process.exitCode = result.pushed ? EXIT.pass : EXIT.notVerified;
      },
    );

  define(program, 'fetch [remote]')
    .description("Add a remote's evidence to this clone's.")
    .examples('git fable fetch')
    .option('--notes', 'also merge its notes')
    .option('--archived <id>', "also fetch the archive that has this record's old output and files")
    .action(async (remote: string | undefined, flags: JsonFlag) => {
      const result = await (await workflows()).fetch({ ...flags, remote });
      const [from, damaged] = [oneLine(result.remote), result.damaged_on_remote.length];
      present(flags, result, () => [
        result.remote_has_evidence
          ? `Fetched ${plural(result.fetched_records, 'new record')} from ${from}.`
          : `${from} has no evidence yet. To record some: git fable verify`,
        result.fetched_archives !== undefined &&
          (result.fetched_archives > 0
            ? `Fetched ${plural(result.fetched_archives, 'archive')}.`
            : 'No archive has anything of that record.'),
        result.holds_purged && `${from} still holds artifacts that have been purged here: git fable purge --push`,
        damaged > 0 &&
          `${from} has ${plural(damaged, 'altered file')}; this clone's copies were kept. Fix it with: git fable push --evidence-only`,
      ]);
    });
}
