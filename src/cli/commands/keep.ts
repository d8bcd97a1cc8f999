import { InvalidArgumentError } from 'commander';
import { oneLine } from '../../core/render/plain-text.js';
import { listSome, plural } from '../../core/util/phrases.js';
import { spanOf, startsWithDay } from '../../core/util/time-span.js';
import type { PurgeOptions } from '../../workflows/keep/purge.js';
import { define, type FableCommand } from '../command.js';
import { withSigning } from '../options.js';
import { EXIT, type JsonFlag, nextLine, present } from '../terminal.js';

const MOST_PROBLEMS = 50;

function timeAgo(value: string): Date {
  // Not m, which could as well mean months.
  const age = spanOf(value, ['s', 'h', 'd', 'w'], 'd');
  const time = new Date(age !== undefined ? Date.now() - age : startsWithDay(value) ? value : Number.NaN);
  if (Number.isNaN(time.getTime()))
    throw new InvalidArgumentError('It must be an age such as 90d, 12w or 48h, or a date such as 2026-01-31.');
  return time;
}

export function addKeepCommands(program: FableCommand): void {
  define(program, 'purge [artifact...]', [withSigning])
    .description("Remove artifacts, named by SHA-256 or by a record's id, from the store and its history.")
    .examples(
      'git fable purge 53c234e5e8 --reason "It holds a password" --push',
      'git fable purge --older-than 90d --archive',
    )
    .option('--reason <text>', 'why')
    .option('--older-than <age>', 'drop the output, files and reports of records older than this', timeAgo)
    .option('--push [remote]', "also replace a remote's store, with a lease")
    .option('--archive', 'with --older-than: push, and keep them on the remote for clones that ask')
    .action(async (artifacts: string[], flags: PurgeOptions & JsonFlag) => {
      const result = await (await import('../../workflows/keep/purge.js')).purge({ ...flags, artifacts });
      const { id, purged, pushed_to: remote } = result;
      present(flags, result, (style) => [
        id
          ? `${flags.archive ? 'Archived' : 'Purged'} ${plural(purged.length, 'artifact')} (${id}): ${listSome(purged.map((hash) => hash.slice(0, 10)))}.`
          : 'There was nothing new to purge.',
        remote && `${oneLine(remote)} has the purged store. Other clones drop them at their next git fable fetch.`,
        id && flags.archive === true && 'To read one again: git fable fetch --archived <id of its record>',
        id && flags.olderThan !== undefined && 'git gc frees their room on disk.',
        artifacts.length > 0 &&
          'Purged bytes stay on disk until git gc --prune=now, here and wherever they were fetched. Run that while nothing else writes to the repository. Revoke any secret that was pushed.',
        id &&
          artifacts.some((asked) => /^EV-/i.test(asked)) &&
          'A command line or test names that other runs have too are kept, and so is that of an ad hoc run: git fable show gives the hash of its details.',
        id && artifacts.length > 0 && 'Other runs may have printed the same: git fable log lists them.',
        id &&
          !remote &&
          nextLine(
            style,
            `if they were ever pushed: git fable purge --push${flags.olderThan ? ' (or, to keep them on the remote, run this command again with --archive)' : ''}`,
          ),
      ]);
    });

  define(program, 'fsck')
    .description('Verify every path, hash, record and signature of the store.')
    .examples('git fable fsck')
    .option('--repair', 'first take back what the reflog or a remote has, and drop stray files')
    .action(async (flags: JsonFlag & { repair?: boolean }) => {
      const result = await (await import('../../workflows/keep/fsck.js')).fsck(flags);
      const { records, artifacts, signatures, problems } = result;
      present(flags, result, (style) => [
        ...problems.slice(0, MOST_PROBLEMS).map((problem) => `${style.red('✗')} ${oneLine(problem)}`),
        ...result.lost.slice(0, MOST_PROBLEMS).map((what) => `${style.yellow('!')} Lost: ${what}`),
        `${plural(records, 'record')}, ${plural(artifacts, 'artifact')}, ${plural(signatures, 'signature')}: ${result.ok ? style.green('ok') : style.red(plural(problems.length, 'problem'))}`,
        `Second reading, through isomorphic-git: ${oneLine(result.second_reading)}`,
        ...result.recovery.map((step) => nextLine(style, step)),
      ]);
      process.exitCode = result.ok ? EXIT.pass : EXIT.notVerified;
    });

  define(program, 'doctor')
    .description('Check versions, hooks, refspecs, config, base, unpushed evidence and old output.')
    .examples('git fable doctor')
    .action(async (flags: JsonFlag) => {
      const result = await (await import('../../workflows/keep/doctor.js')).doctor();
      present(flags, result, (style) => {
        const marks = { ok: style.green('✓'), warning: style.yellow('!'), problem: style.red('✗') };
        return result.checks.flatMap(({ name, status, message, next }) => [
          `${marks[status]} ${name}: ${oneLine(message)}`,
          next && `  ${nextLine(style, next)}`,
        ]);
      });
      process.exitCode = result.ok ? EXIT.pass : EXIT.notVerified;
    });
}
